// Package face serves the operations of a SOAP endpoint as JSON too:
//
//	POST path/operation         a request
//	POST path                   the same, where the request tells the operation
//	GET  path?openapi           the description of those
//	GET  path/operation?sample  a request to edit; ?sample=xml is its envelope
//
// A request reaches the same [soap.Handler] as one in SOAP would, under the same
// limits, so a process cannot tell the two apart. The package keeps no state.
package face

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/wire/idempotency"
	"github.com/tutti/tutti/internal/wire/jsonmap"
	"github.com/tutti/tutti/internal/wire/soap"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// Operation is one that is served, and what answers it.
type Operation struct {
	soap.Endpoint
	*wsdl.Operation
}

// Options configure a [Server].
type Options struct {
	soap.Limits
	// PublicURL is as in [soap.ServerOptions].
	PublicURL string
	// Secured says that callers need credentials.
	Secured bool
	Logger  *slog.Logger
}

// Server is the [http.Handler] of one path, and of its operations under it.
type Server struct {
	options    Options
	path       string
	operations []*operation
	soap       http.Handler
}

type operation struct {
	Operation
	// key is the last segment of its path.
	key      string
	codec    *jsonmap.Codec
	optional []*wsdl.Part
}

// NewServer returns a server that leaves whatever is not its own to next. Of
// operations with one name and port type, the first is served.
func NewServer(path string, operations []Operation, next http.Handler, o Options) *Server {
	o.MaxDepth, o.Logger = cmp.Or(o.MaxDepth, config.MaxDepth), cmp.Or(o.Logger, slog.Default())
	s := &Server{options: o, path: path, soap: next}
	codecs := map[*wsdl.Definitions]*jsonmap.Codec{}
	for _, op := range operations {
		key, defs, portType := op.Name, op.Port.Definitions(), op.Port.PortType().Name
		if namesake := s.named(key); namesake != nil && namesake.Port.PortType().Name != portType {
			key = portType.Local + "." + key
		}
		if codecs[defs] == nil {
			codecs[defs] = jsonmap.New(defs.Schemas)
		}
		if s.named(key) == nil {
			s.operations = append(s.operations, &operation{op, key, codecs[defs], op.Port.OptionalParts(op.Operation)})
		}
	}
	return s
}

func (s *Server) named(key string) *operation {
	if i := slices.IndexFunc(s.operations, func(op *operation) bool { return op.key == key }); i >= 0 {
		return s.operations[i]
	}
	return nil
}

// IsJSON reports whether a request says that it is JSON.
func IsJSON(r *http.Request) bool {
	types := r.Header["Content-Type"]
	return len(types) > 0 && jsonmap.IsMediaType(types[0])
}

// ServeHTTP takes the requests for the server's path, and for paths one below it.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	below := len(strings.TrimSuffix(r.URL.Path, "/")) > len(s.path)
	switch get := r.Method == http.MethodGet || r.Method == http.MethodHead; {
	case r.Method == http.MethodPost && IsJSON(r):
		name := r.URL.Query().Get("operation")
		if below {
			name = path.Base(r.URL.Path)
		}
		s.post(w, r, name)
	case get && !below && r.URL.Query().Has("openapi"):
		s.describe(w, r)
	case !below:
		s.soap.ServeHTTP(w, r)
	case r.Method == http.MethodPost && s.named(path.Base(r.URL.Path)) == nil:
		soap.NotFound(w, r, fmt.Sprintf("no process is served at %.200q; GET / lists those that are", r.URL.Path))
	default:
		s.serveOperation(w, r, get)
	}
}

// serveOperation answers a request for the path of an operation that is no call.
func (s *Server) serveOperation(w http.ResponseWriter, r *http.Request, get bool) {
	switch op := s.named(path.Base(r.URL.Path)); {
	case op == nil:
		s.unknown(path.Base(r.URL.Path)).write(w)
	case get && r.URL.Query().Get("sample") == "xml":
		envelope, err := op.Port.FormatRequest(op.Operation.Operation, jsonmap.Sample(op.Input))
		if err != nil {
			s.failure(r.Context(), w.Header(), op, err).write(w)
			return
		}
		write(w, http.StatusOK, "text/xml; charset=utf-8", envelope)
	case get && r.URL.Query().Has("sample"):
		writeJSON(w, http.StatusOK, op.sample())
	case r.Method == http.MethodPost && op.Port.IsLenient():
		s.soap.ServeHTTP(w, r)
	case r.Method == http.MethodPost:
		refusal(http.StatusUnsupportedMediaType, "this path takes Content-Type: application/json; SOAP goes to "+s.path).write(w)
	default:
		w.Header().Set("Allow", http.MethodPost)
		refusal(http.StatusMethodNotAllowed, "this path takes POST; GET ?sample shows what").write(w)
	}
}

func (op *operation) sample() []byte {
	return op.codec.AppendMessage(nil, jsonmap.Sample(op.Input), op.Input)
}

func (s *Server) post(w http.ResponseWriter, r *http.Request, name string) {
	op, m, refused := s.read(r, name)
	id, err := idempotency.Key(r.Header)
	if err != nil {
		refused = refusal(idempotency.Refusal(err))
	}
	if refused != nil {
		refused.write(w)
		return
	}
	reply, err := op.Handler(r.Context(), soap.Request{Port: op.Port, Operation: op.Operation.Operation, Message: m, ID: id, Header: r.Header})
	switch {
	case err != nil:
		s.failure(r.Context(), w.Header(), op, err).write(w)
	case op.Output == nil:
		w.WriteHeader(http.StatusAccepted)
	default:
		writeJSON(w, http.StatusOK, op.codec.AppendMessage(nil, reply, op.Output))
	}
}

func (s *Server) read(r *http.Request, name string) (*operation, *value.Message, *problem) {
	op := s.named(name)
	if op == nil && name != "" {
		return nil, nil, s.unknown(name)
	}
	if coding := r.Header.Get("Content-Encoding"); coding != "" && coding != "identity" {
		return nil, nil, refusal(http.StatusUnsupportedMediaType, fmt.Sprintf("content encoding %.40q is not supported", coding))
	}
	data, err := s.options.ReadBody(r.Body, r.ContentLength)
	if soap.IsTooLarge(err) {
		return nil, nil, refusal(http.StatusRequestEntityTooLarge, err.Error())
	}
	var v *jsonmap.Value
	var m *value.Message
	if err == nil {
		v, err = jsonmap.Parse("request", data, s.options.MaxDepth)
	}
	if err == nil && op != nil {
		m, err = op.decode(v)
	} else if err == nil {
		op, m, err = s.infer(v)
	}
	if err == nil {
		return op, m, nil
	}
	p := refusal(http.StatusBadRequest, err.Error())
	if misfit, ok := errors.AsType[*jsonmap.Error](err); ok {
		p.Field = misfit.Field
	}
	return nil, nil, p
}

func (op *operation) decode(v *jsonmap.Value) (*value.Message, error) {
	return op.codec.Message(v, op.Input, jsonmap.Strict, op.optional...)
}

// infer finds the operation of a request that names none in its URL: the only one
// that it fits, or the one whose name, or element's name, is its only key.
func (s *Server) infer(v *jsonmap.Value) (op *operation, m *value.Message, err error) {
	fits := 0
	for _, candidate := range s.operations {
		if decoded, misfit := candidate.decode(v); misfit != nil {
			err = misfit
		} else if fits++; fits == 1 {
			op, m = candidate, decoded
		}
	}
	if fits == 1 {
		return op, m, nil
	}
	if i := slices.IndexFunc(s.operations, func(op *operation) bool { return op.wraps(v) }); i >= 0 {
		m, err = s.operations[i].decode(v.Items[0])
		return s.operations[i], m, err
	}
	if len(s.operations) == 1 {
		return nil, nil, err
	}
	if nearest := s.nearest(v); fits == 0 && nearest != nil {
		_, err = nearest.decode(v)
		return nil, nil, fmt.Errorf("as a request for %s: %w", nearest.key, err)
	}
	return nil, nil, fmt.Errorf("the request does not tell its operation: %s", s.choices())
}

func (op *operation) wraps(v *jsonmap.Value) bool {
	if v.Kind != jsonmap.Object || len(v.Items) != 1 {
		return false
	}
	key, parts := v.Items[0].Key, op.Input.Parts
	return key == op.key || len(parts) == 1 && key == parts[0].ElementName.Local && v.Items[0].Kind == jsonmap.Object
}

// nearest returns the operation that knows more of a request's keys than any
// other does, or nil.
func (s *Server) nearest(v *jsonmap.Value) (nearest *operation) {
	most := 0
	for _, op := range s.operations {
		if known := op.codec.KnownKeys(v, op.Input); known > most {
			nearest, most = op, known
		} else if known == most {
			nearest = nil
		}
	}
	return nearest
}

func (s *Server) unknown(name string) *problem {
	return refusal(http.StatusNotFound, fmt.Sprintf("there is no operation %.200q: %s", name, s.choices()))
}

func (s *Server) choices() string {
	paths := make([]string, len(s.operations))
	for i, op := range s.operations {
		paths[i] = path.Join(s.path, op.key)
	}
	return "POST to one of " + strings.Join(paths, ", ")
}
