package app

import (
	"context"
	"errors"
	"fmt"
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
	services := slices.Clone(d.services)
	slices.SortStableFunc(services, func(s, t *service) int { return rank(s) - rank(t) })
	for _, s := range services {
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
			fallback := a.fallback(a.settings(s.process))
			endpoints = append(endpoints, soap.Endpoint{
				Port: s.port, Handler: a.soapHandler(services, fallback), Validate: d.validated[s.process], KeepBody: fallback != nil,
			})
		}
		d.handlers[path] = a.withJSON(path, services, endpoints, soap.NewServer(endpoints, soap.ServerOptions{
			Limits: a.options.messageLimits(), Users: a.gate.users, PublicURL: a.options.PublicURL, Logger: a.options.Logger,
		}))
	}
	a.directory.Store(d)
}

// rank puts aliases last.
func rank(s *service) int {
	if s.alias {
		return 1
	}
	return 0
}

func (a *App) soapHandler(services []*service, fallback http.Handler) soap.Handler {
	return func(ctx context.Context, r soap.Request) (*value.Message, error) {
		s, routes := routesOf(services, r.Port.PortType().Name, r.Operation.Name)
		if routes == nil {
			return nil, &soap.SenderError{Err: fmt.Errorf("no activity of the process receives operation %q", r.Operation.Name)}
		}
		divert := r.Divertible && !wasForwarded(r.Header)
		reply, err := a.engine.Deliver(ctx, engine.Inbound{Routes: routes, Message: r.Message, ID: r.ID, OtherID: r.Key, Divert: divert, Wait: s.role.Wait})
		if divert && (errors.Is(err, engine.ErrUnmatched) || errors.Is(err, engine.ErrUnroutable)) {
			return nil, &soap.Diversion{To: fallback}
		}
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
	for _, s := range a.directory.Load().services {
		if !s.alias {
			urls = append(urls, a.address(s.path))
		}
	}
	slices.Sort(urls)
	urls = slices.Compact(urls)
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
	case handler != nil && (path != "/" || r.Method == http.MethodPost || r.URL.RawQuery != ""):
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
