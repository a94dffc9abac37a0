package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/trace"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/wire/rest"
	"github.com/tutti/tutti/internal/wire/soap"
	"github.com/tutti/tutti/internal/xml/tree"
)

// publish builds a server for each path of d, and puts d to use.
func (a *App) publish(d *directory) {
	d.handlers, d.byAddress = map[string]http.Handler{}, map[string][]*service{}
	d.validated = map[tree.Name]bool{}
	byPath := map[string][]*service{}
	for _, s := range d.services {
		d.validated[s.process] = a.settings(s.process).ValidatesRequests()
		byPath[s.path] = append(byPath[s.path], s)
		for _, address := range a.addresses(s) {
			if address != "" {
				d.byAddress[address] = append(d.byAddress[address], s)
			}
		}
	}
	for path, services := range byPath {
		var endpoints []soap.Endpoint
		for _, s := range services {
			endpoints = append(endpoints, soap.Endpoint{Port: s.port, Handler: a.soapHandler(path, services), Validate: d.validated[s.process]})
		}
		d.handlers[path] = a.withJSON(path, services, endpoints, soap.NewServer(endpoints, soap.ServerOptions{
			Limits: a.messageLimits(), Users: a.gate.users, PublicURL: a.options.PublicURL, Logger: a.options.Logger,
		}))
	}
	a.directory.Store(d)
}

func (a *App) soapHandler(path string, services []*service) soap.Handler {
	return func(ctx context.Context, r soap.Request) (*value.Message, error) {
		routes := routesOf(services, path, r.Port.PortType().Name, r.Operation.Name)
		if routes == nil {
			return nil, &soap.SenderError{Err: fmt.Errorf("no activity of the process receives operation %q", r.Operation.Name)}
		}
		reply, err := a.engine.Deliver(ctx, engine.Inbound{Routes: routes, Message: r.Message, ID: r.ID})
		if err != nil {
			return nil, forCaller(err)
		}
		return reply, nil
	}
}

// forCaller says who is to blame for an error of the engine.
func forCaller(err error) error {
	switch {
	case errors.Is(err, engine.ErrUnroutable), errors.Is(err, engine.ErrReusedID):
		return &soap.SenderError{Err: err}
	case errors.Is(err, engine.ErrOverloaded), errors.Is(err, engine.ErrStore), errors.Is(err, engine.ErrShutdown):
		return &soap.UnavailableError{Err: err, RetryAfter: config.RetryAfter}
	case errors.Is(err, engine.ErrTimeout):
		return &soap.TimeoutError{Err: err}
	case errors.Is(err, engine.ErrDeadLetter), errors.Is(err, engine.ErrStuck):
		return &soap.ServerError{Err: err}
	}
	return err
}

// URLs returns the address of everything that is served, in order.
func (a *App) URLs() []string {
	var urls []string
	for _, path := range slices.Sorted(maps.Keys(a.directory.Load().handlers)) {
		urls = append(urls, a.address(path))
	}
	for _, id := range a.flowIDs() {
		urls = append(urls, a.address(rest.Prefix+id))
	}
	return urls
}

// ServeHTTP serves the deployed processes, GET /healthz and /readyz, and what is mounted.
func (a *App) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r = a.gate.recognise(r)
	if c := trace.FromHeader(r.Header); c != "" {
		r = r.WithContext(trace.With(r.Context(), c))
	}
	path := cleanPath(r.URL.Path)
	handler := a.directory.Load().handler(path)
	switch {
	case path == "/healthz":
		fmt.Fprintln(w, "ok")
	case !a.ready.Load():
		w.Header().Set("Retry-After", "1")
		http.Error(w, "not ready", http.StatusServiceUnavailable)
	case path == "/readyz":
		fmt.Fprintln(w, "ready")
	case handler != nil:
		a.gate.serve(handler, w, r)
	case strings.HasPrefix(r.URL.Path, rest.Prefix):
		a.gate.serve(a.flows, w, r)
	case a.mounted(path) != nil:
		a.mounted(path).ServeHTTP(w, r)
	case r.Method == http.MethodPost:
		notFound(w, r, fmt.Sprintf("no process is served at %.200q; GET / lists those that are", r.URL.Path))
	case path == "/":
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		fmt.Fprintf(w, "tutti serves:\n%s\n", strings.Join(a.URLs(), "\n"))
	default:
		http.NotFound(w, r)
	}
}
