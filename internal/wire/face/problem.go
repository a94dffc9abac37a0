package face

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/wire/auth"
	"github.com/tutti/tutti/internal/wire/idempotency"
	"github.com/tutti/tutti/internal/wire/soap"
)

// A problem is any answer but a reply.
type problem struct {
	status int

	Error string `json:"error"`
	// Field is the place in the request that does not fit.
	Field string `json:"field,omitempty"`
	// The rest are those of a fault of the process.
	Fault     string          `json:"fault,omitempty"`
	Namespace string          `json:"namespace,omitempty"`
	Detail    json.RawMessage `json:"detail,omitempty"`
}

func refusal(status int, reason string) *problem { return &problem{status: status, Error: reason} }

// NotFound answers a JSON request for a path that has no server.
func NotFound(w http.ResponseWriter, reason string) { refusal(http.StatusNotFound, reason).write(w) }

// failure puts a handler's error into the terms of HTTP, and sets any header that
// goes with it.
func (s *Server) failure(ctx context.Context, h http.Header, op *operation, err error) *problem {
	if e, ok := errors.AsType[*auth.Refusal](err); ok {
		e.SetHeader(h)
		return refusal(e.Status, e.Error())
	}
	if status, reason := idempotency.Refusal(err); status != 0 {
		return refusal(status, reason)
	}
	if e, ok := errors.AsType[*soap.SenderError](err); ok {
		return refusal(http.StatusBadRequest, e.Error())
	}
	if e, ok := errors.AsType[*soap.UnavailableError](err); ok {
		h.Set("Retry-After", strconv.Itoa(max(1, int(e.RetryAfter.Seconds()))))
		return refusal(http.StatusServiceUnavailable, e.Error())
	}
	if e, ok := errors.AsType[*soap.TimeoutError](err); ok {
		return refusal(http.StatusGatewayTimeout, e.Error())
	}
	if e, ok := errors.AsType[*soap.ServerError](err); ok {
		return refusal(http.StatusInternalServerError, e.Error())
	}
	if f, ok := errors.AsType[*value.Fault](err); ok {
		return op.fault(f)
	}
	if ctx.Err() == nil { // A caller may always hang up.
		s.options.Logger.ErrorContext(ctx, "cannot answer a JSON request", "path", s.path, "operation", op.key, "error", err)
	}
	return refusal(http.StatusInternalServerError, "the server failed; its log says why")
}

// fault tells one that is part of the operation's contract from any other.
func (op *operation) fault(f *value.Fault) *problem {
	p := &problem{status: http.StatusInternalServerError, Error: f.Error(), Fault: f.Name.Local, Namespace: f.Name.Space}
	message := op.Port.Definitions().Message(f.Type)
	if declared := op.Fault(f.Name); declared != nil {
		p.status, message = http.StatusUnprocessableEntity, cmp.Or(message, declared.Message)
	}
	switch m := f.Data.Message(); {
	case m != nil && message != nil:
		p.Detail = op.codec.AppendMessage(nil, m, message)
	case m == nil && f.Data.IsSet():
		p.Detail = op.codec.Append(nil, f.Data, nil)
	}
	return p
}

func (p *problem) write(w http.ResponseWriter) {
	body, _ := json.Marshal(p) // It holds only strings, and JSON of our own.
	writeJSON(w, p.status, body)
}

func writeJSON(w http.ResponseWriter, status int, body []byte) {
	write(w, status, "application/json", append(body, '\n'))
}

func write(w http.ResponseWriter, status int, contentType string, body []byte) {
	h := w.Header()
	h.Set("Content-Type", contentType)
	h.Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // It fails only if the caller has gone.
}
