package soap

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"path"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/wire/auth"
	"github.com/tutti/tutti/internal/wire/idempotency"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// Request is a message for an operation.
type Request struct {
	Port      *Port
	Operation *wsdl.Operation
	Message   *value.Message
	// ID is the wsa:MessageID, or else the Idempotency-Key, or "".
	ID string
	// Key is the Idempotency-Key, or "".
	Key string
	// Header is that of the HTTP request.
	Header http.Header
	// Divertible says that the handler may answer with a [*Diversion].
	Divertible bool
}

// Handler answers a request; for a one-way operation its message is ignored.
// Its error is a [*value.Fault], declared or not, or a [*SenderError],
// [*UnavailableError], [*TimeoutError], [*ServerError] or [*auth.Refusal]. Any
// other, and a panic, is logged, and the caller learns only that the server failed.
type Handler func(context.Context, Request) (*value.Message, error)

// Endpoint is a port and what answers for it.
type Endpoint struct {
	Port    *Port
	Handler Handler
	// Validate is [ServerOptions.Validate] for this port alone.
	Validate bool
	// KeepBody makes its requests divertible, at the cost of a copy of each.
	KeepBody bool
}

// ServerOptions configure a [Server]. The zero value is ready to use.
type ServerOptions struct {
	Limits
	// Validate checks each request against its schema.
	Validate bool
	// Users, unless nil, are those whom a UsernameToken can name. Its caller then
	// replaces any other in the handler's context.
	Users *auth.Users
	// PublicURL is what goes before the request's path in the WSDL's addresses.
	// The default is the scheme and Host of the request.
	PublicURL string
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
}

// Server is the [http.Handler] of one path. It answers in the SOAP version of
// the request, whichever its ports are bound to.
type Server struct {
	options   ServerOptions
	router    router
	partDepth int
	lenient   bool
	endpoints map[*Port]Endpoint
	published func() *publication
	buffers   buffers
	// partsRead says that the handler looked into the last request. It will most
	// likely look into the next, which is then built as it is checked, in one pass.
	partsRead atomic.Bool
}

// NewServer returns a server for endpoints that share a path. There must be at
// least one, and each needs a Port of its own. Where several offer the very same
// operation in the same way, the first gets its requests.
func NewServer(endpoints []Endpoint, o ServerOptions) *Server {
	o.Limits, o.Logger = o.orDefaults(), cmp.Or(o.Logger, slog.Default())
	s := &Server{options: o, endpoints: map[*Port]Endpoint{}}
	ports := make([]*Port, len(endpoints))
	for i, e := range endpoints {
		ports[i], s.endpoints[e.Port] = e.Port, e
		s.lenient = s.lenient || e.Port.manners.Lenient
	}
	s.router = newRouter(ports)
	s.partDepth = s.router.partDepth()
	s.published = sync.OnceValue(func() *publication { return publish(ports) })
	return s
}

// ServeHTTP answers a POST of a SOAP message, or a GET of ?wsdl.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodPost:
		s.servePost(w, r)
	case (r.Method == http.MethodGet || r.Method == http.MethodHead) && r.URL.RawQuery != "":
		s.serveDocument(w, r)
	default:
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "This is a SOAP endpoint: POST an envelope to it, or GET ?wsdl.", http.StatusMethodNotAllowed)
	}
}

// exchange is what is known so far of one request.
type exchange struct {
	envelope
	addressing addressing
	operation  *operation
	caller     *auth.Caller
	// kept is the body of a request that is divertible.
	kept []byte
}

func (s *Server) servePost(w http.ResponseWriter, r *http.Request) {
	nextStage()
	var x exchange
	x.mayBeBare = s.lenient
	request, err := s.read(r, &x)
	if err != nil {
		s.refuse(w, &x, err)
		return
	}
	ctx := r.Context()
	if x.caller != nil {
		ctx = x.caller.Context(ctx)
	}
	reply, err := s.handle(ctx, request)
	nextStage()
	if read := !slices.ContainsFunc(request.Message.Parts, isUnread); read != s.partsRead.Load() {
		s.partsRead.Store(read)
	}
	if err != nil {
		if d, ok := errors.AsType[*Diversion](err); ok && request.Divertible {
			r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(x.kept)), int64(len(x.kept)), nil
			d.To.ServeHTTP(w, r)
		} else {
			s.fail(r.Context(), w, &x, err)
		}
		return
	}
	op := x.operation
	if op.output == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	b := s.buffers.get()
	defer s.buffers.put(b)
	if x.bare {
		b.data, err = x.appendBare(b.data, reply)
	} else {
		b.data, err = op.port.appendEnvelope(b.data, x.version, op.output, reply, x.addressing.reply(op.outputAction))
	}
	if err != nil {
		s.fail(r.Context(), w, &x, &ServerError{err})
		return
	}
	write(w, http.StatusOK, x.version.contentType(), b.data)
}

func isUnread(part value.Value) bool { return part.Element() != nil && !part.Element().WasRead() }

// smallRequest is the size up to which it does no harm to build a part that is not
// read. A larger rpc request to a path that also has document operations is parsed
// again, so that its parts too stay unbuilt.
const smallRequest = 16 << 10

// errUnsupported marks a request in a packaging that is not understood.
var errUnsupported = errors.New("is not supported")

func (s *Server) read(r *http.Request, x *exchange) (Request, error) {
	t := parseContentType(header(r.Header, "Content-Type"))
	x.version = t.version
	if err := checkPackaging(t, r.Header); err != nil {
		return Request{}, err
	}
	b := s.buffers.get()
	defer s.buffers.put(b)
	if err := b.read(r.Body, r.ContentLength, s.options.MaxSize); err != nil {
		return Request{}, fmt.Errorf("reading the request: %w", err)
	}
	parsing := s.options.lazily(t.charset, s.partDepth)
	parsing.Prebuild = len(b.data) <= smallRequest && s.partsRead.Load()
	if err := x.parse("request", b.data, parsing); err != nil {
		return Request{}, err
	}
	a := readAddressing(x.headers)
	key, err := idempotency.Key(r.Header)
	if err != nil || len(a.messageID) > idempotency.MaxKey {
		return Request{}, fmt.Errorf("the message id is longer than the limit of %d bytes", idempotency.MaxKey)
	}
	id := cmp.Or(a.messageID, key)
	x.addressing = a
	action := cmp.Or(t.action, unquote(header(r.Header, "Soapaction")))
	if s.lenient && s.router.has(path.Base(r.URL.Path)) {
		action = path.Base(r.URL.Path)
	}
	op, err := s.router.find(&x.envelope, a.action, action)
	if err != nil {
		return Request{}, err
	}
	x.operation = op
	if depth := op.input.partDepth(); depth > s.partDepth && len(b.data) > smallRequest {
		if err := x.parse("request", b.data, s.options.lazily(t.charset, depth)); err != nil {
			return Request{}, err
		}
	}
	if s.options.Users != nil {
		if x.caller, err = x.takeSecurity(s.options.Users, op.input); err != nil {
			return Request{}, err
		}
	}
	m, err := op.input.decode(&x.envelope)
	if err == nil && (s.options.Validate || s.endpoints[op.port].Validate) {
		err = op.input.validate(m)
	}
	if s.endpoints[op.port].KeepBody {
		x.kept = bytes.Clone(b.data)
	}
	return Request{Port: op.port, Operation: op.Operation, Message: m, ID: id, Key: key, Header: r.Header, Divertible: x.kept != nil}, err
}

func checkPackaging(t contentType, h http.Header) error {
	if t.multipart {
		return fmt.Errorf("a multipart message (MTOM or attachments) %w", errUnsupported)
	}
	if coding := header(h, "Content-Encoding"); coding != "" && coding != "identity" {
		return fmt.Errorf("content encoding %q %w", coding, errUnsupported)
	}
	return nil
}

func (s *Server) handle(ctx context.Context, r Request) (reply *value.Message, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	return s.endpoints[r.Port].Handler(ctx, r)
}

// refuse answers a request that reached no handler.
func (s *Server) refuse(w http.ResponseWriter, x *exchange, err error) {
	f := fault{code: sender, reason: err.Error()}
	if block, ok := errors.AsType[*notUnderstoodError](err); ok {
		f.code, f.header = mustUnderstand, block.header(x.version)
	} else if errors.Is(err, errVersionMismatch) {
		f.code, f.header = versionMismatch, upgradeHeader
	}
	status := f.code.status(x.version)
	if _, ok := errors.AsType[sizeError](err); ok {
		status = http.StatusRequestEntityTooLarge
	} else if errors.Is(err, errUnsupported) {
		status = http.StatusUnsupportedMediaType
	}
	s.writeFault(w, status, x, &f)
}

// fail answers with a handler's error.
func (s *Server) fail(ctx context.Context, w http.ResponseWriter, x *exchange, err error) {
	f := fault{code: receiver}
	status := f.code.status(x.version)
	switch e := known(err).(type) { //nolint:errorlint // known has unwrapped it.
	case *value.Fault:
		f = x.operation.newFault(x.version, e)
	case *SenderError:
		f.code, f.reason, status = sender, e.Error(), sender.status(x.version)
	case *auth.Refusal:
		f.code, f.reason, status = codeOf(e.Status), e.Reason, e.Status
		e.SetHeader(w.Header())
	case *UnavailableError:
		f.reason, status = e.Error(), http.StatusServiceUnavailable
		w.Header().Set("Retry-After", strconv.Itoa(max(1, int((e.RetryAfter+time.Second-1)/time.Second))))
	case *TimeoutError:
		f.reason = e.Error()
		x.operation.port.timedOut(&f)
	case nil:
		f.reason = "the server failed; its log says why"
		if ctx.Err() == nil || !errors.Is(err, ctx.Err()) { // A caller may always hang up.
			s.options.Logger.ErrorContext(ctx, "cannot answer a SOAP request",
				"portType", x.operation.port.portType.Name.String(), "operation", x.operation.Name, "error", err)
		}
	default:
		f.reason = e.Error()
	}
	s.writeFault(w, status, x, &f)
}

// known returns the error in err's chain that a caller may see, or nil.
func known(err error) error {
	if e, ok := errors.AsType[*auth.Refusal](err); ok {
		return e
	}
	if e, ok := errors.AsType[*SenderError](err); ok {
		return e
	}
	if e, ok := errors.AsType[*UnavailableError](err); ok {
		return e
	}
	if e, ok := errors.AsType[*TimeoutError](err); ok {
		return e
	}
	if e, ok := errors.AsType[*ServerError](err); ok {
		return e
	}
	if e, ok := errors.AsType[*value.Fault](err); ok {
		return e
	}
	return nil
}

func (s *Server) writeFault(w http.ResponseWriter, status int, x *exchange, f *fault) {
	b := s.buffers.get()
	defer s.buffers.put(b)
	if x.bare {
		b.data = f.appendBare(b.data, x.version)
	} else {
		b.data = f.appendEnvelope(b.data, x.version, x.addressing.faultReply())
	}
	write(w, status, x.version.contentType(), b.data)
}

func write(w http.ResponseWriter, status int, contentType string, body []byte) {
	values := []string{contentType, strconv.Itoa(len(body))}
	h := w.Header()
	h["Content-Type"], h["Content-Length"] = values[0:1:1], values[1:2:2]
	w.WriteHeader(status)
	_, _ = w.Write(body) // It fails only if the caller has gone.
}

// header is [http.Header.Get] for a key that is already in canonical form.
func header(h http.Header, key string) string {
	if values := h[key]; len(values) > 0 {
		return values[0]
	}
	return ""
}

// NotFound answers a SOAP request for a path that has no server, with status
// 404 and a Client fault that gives the reason.
func NotFound(w http.ResponseWriter, r *http.Request, reason string) {
	Refuse(w, r, http.StatusNotFound, reason)
}

// Refuse answers a request that has not been read, with a status and a fault
// that gives the reason.
func Refuse(w http.ResponseWriter, r *http.Request, status int, reason string) {
	writeUnread(w, r, status, fault{code: codeOf(status), reason: reason})
}

// writeUnread answers in the version that a request's Content-Type suggests.
func writeUnread(w http.ResponseWriter, r *http.Request, status int, f fault) {
	version := parseContentType(header(r.Header, "Content-Type")).version
	write(w, status, version.contentType(), f.appendEnvelope(nil, version, addressing{}.faultReply()))
}

func codeOf(status int) code {
	if status >= http.StatusInternalServerError {
		return receiver
	}
	return sender
}
