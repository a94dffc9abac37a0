// Package rest serves flows as JSON over HTTP:
//
//	POST /flows/{id}                            start an instance
//	GET  /flows/{id}/{instance}                 read it
//	POST /flows/{id}/{instance}/events/{event}  send it an event
//
// Every answer is a JSON object: the instance, or an error, or both. The package
// keeps no state, and leaves what a request means to its [Flows].
package rest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/wire/auth"
	"github.com/tutti/tutti/internal/wire/idempotency"
)

// Prefix begins the path of every route.
const Prefix = "/flows/"

// Flows is what the routes serve. A key, unless empty, makes a repeat of a request
// get the first one's answer. With an error, the view is zero or says where the
// instance stands.
type Flows interface {
	StartFlow(ctx context.Context, id string, data flow.Record, key string) (flow.View, error)
	ReadFlow(ctx context.Context, id, instance string) (flow.View, error)
	// SendEvent reports whether the event is only queued, and not yet handled.
	SendEvent(ctx context.Context, id, instance string, e flow.Event, key string) (v flow.View, queued bool, err error)
}

// ErrNoFlow says that no deployed flow has an id.
var ErrNoFlow = errors.New("there is no such flow")

type server struct {
	flows Flows
	Options
}

// Options configure the routes. Only Admit may be zero.
type Options struct {
	Logger *slog.Logger
	// MaxSize and MaxDepth limit the body of a request.
	MaxSize, MaxDepth int
	// Admit is asked before anything else is done with a request to a flow. Its
	// error is an [*auth.Refusal].
	Admit func(ctx context.Context, id string) error
}

// NewHandler returns the handler of the paths under [Prefix].
func NewHandler(flows Flows, o Options) http.Handler {
	s, mux := &server{flows, o}, http.NewServeMux()
	route := func(method, pattern string, h http.HandlerFunc) {
		mux.HandleFunc(method+" "+Prefix+pattern, s.guard(h))
		mux.HandleFunc(Prefix+pattern, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Allow", method)
			Refuse(w, http.StatusMethodNotAllowed, "this path takes "+method)
		})
	}
	route(http.MethodPost, "{id}", s.start)
	route(http.MethodGet, "{id}/{instance}", s.read)
	route(http.MethodPost, "{id}/{instance}/events/{event}", s.send)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		Refuse(w, http.StatusNotFound,
			"the routes are POST /flows/{id}, GET /flows/{id}/{instance} and POST /flows/{id}/{instance}/events/{event}")
	})
	return mux
}

func (s *server) guard(h http.HandlerFunc) http.HandlerFunc {
	if s.Admit == nil {
		return h
	}
	return func(w http.ResponseWriter, r *http.Request) {
		if err := s.Admit(r.Context(), r.PathValue("id")); err != nil {
			s.answer(w, 0, flow.View{}, err)
		} else {
			h(w, r)
		}
	}
}

// Refuse answers with an error alone.
func Refuse(w http.ResponseWriter, status int, reason string) {
	write(w, status, answer{Error: reason})
}

func (s *server) start(w http.ResponseWriter, r *http.Request) {
	data, key, ok := s.request(w, r)
	if !ok {
		return
	}
	v, err := s.flows.StartFlow(r.Context(), r.PathValue("id"), data, key)
	if err == nil {
		// Relative, so that it holds behind a proxy.
		w.Header().Set("Location", "./"+url.PathEscape(r.PathValue("id"))+"/"+url.PathEscape(v.ID))
	}
	s.answer(w, http.StatusCreated, v, err)
}

func (s *server) read(w http.ResponseWriter, r *http.Request) {
	v, err := s.flows.ReadFlow(r.Context(), r.PathValue("id"), r.PathValue("instance"))
	s.answer(w, http.StatusOK, v, err)
}

func (s *server) send(w http.ResponseWriter, r *http.Request) {
	data, key, ok := s.request(w, r)
	if !ok {
		return
	}
	e := flow.Event{Name: r.PathValue("event"), Data: data}
	v, queued, err := s.flows.SendEvent(r.Context(), r.PathValue("id"), r.PathValue("instance"), e, key)
	if queued {
		s.answer(w, http.StatusAccepted, v, err)
	} else {
		s.answer(w, http.StatusOK, v, err)
	}
}

// request reads the fields and the key of a request, or answers it and reports false.
func (s *server) request(w http.ResponseWriter, r *http.Request) (data flow.Record, key string, ok bool) {
	key, err := idempotency.Key(r.Header)
	if err != nil {
		s.answer(w, 0, flow.View{}, err)
		return data, "", false
	}
	data, ok = s.body(w, r)
	return data, key, ok
}

// body reads the fields of a request, or answers it and reports false.
func (s *server) body(w http.ResponseWriter, r *http.Request) (flow.Record, bool) {
	var data []byte
	var err error = &http.MaxBytesError{}
	if r.ContentLength <= int64(s.MaxSize) {
		data, err = io.ReadAll(http.MaxBytesReader(w, r.Body, int64(s.MaxSize)))
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		message := fmt.Sprintf("the body is larger than the limit of %d bytes (limits.message_size)", s.MaxSize)
		Refuse(w, http.StatusRequestEntityTooLarge, message)
		return flow.Record{}, false
	}
	var record flow.Record
	if err == nil {
		record, err = parseData("body", data, s.MaxDepth)
	}
	if err != nil {
		Refuse(w, http.StatusBadRequest, err.Error())
	}
	return record, err == nil
}

func (s *server) answer(w http.ResponseWriter, status int, v flow.View, err error) {
	var a answer
	if v.ID != "" {
		a.view = newView(v)
	}
	if refused, reason := idempotency.Refusal(err); refused != 0 {
		status, a.Error = refused, reason
	} else if err != nil {
		status, a.Error = statusOf(err), err.Error()
	}
	if refusal, ok := errors.AsType[*auth.Refusal](err); ok {
		status = refusal.Status
		refusal.SetHeader(w.Header())
	}
	switch status {
	case http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", strconv.Itoa(int(config.RetryAfter.Seconds())))
	case http.StatusInternalServerError:
		s.Logger.Error("a request to a flow failed", "error", err)
	}
	write(w, status, a)
}

func statusOf(err error) int {
	_, fault := errors.AsType[*value.Fault](err) // the instance was terminated under its caller
	switch {
	case errors.Is(err, ErrNoFlow), errors.Is(err, engine.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, flow.ErrNotTaken), errors.Is(err, engine.ErrDeadLetter), fault:
		return http.StatusConflict
	case errors.Is(err, flow.ErrBadData), errors.Is(err, engine.ErrUnroutable):
		return http.StatusBadRequest
	case errors.Is(err, engine.ErrOverloaded), errors.Is(err, engine.ErrStore), errors.Is(err, engine.ErrShutdown),
		errors.Is(err, context.Canceled):
		return http.StatusServiceUnavailable
	case errors.Is(err, engine.ErrTimeout):
		return http.StatusGatewayTimeout
	}
	return http.StatusInternalServerError
}

func write(w http.ResponseWriter, status int, a answer) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = encode(w, a) // it fails only if the client has gone
}
