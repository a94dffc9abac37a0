package app

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/wire/auth"
	"github.com/tutti/tutti/internal/wire/rest"
	"github.com/tutti/tutti/internal/wire/soap"
)

// A gate is what a request passes on its way to a process.
type gate struct {
	// users is nil if anyone may call anything.
	users *auth.Users
	// open holds a token for each request that is being read or answered.
	open chan struct{}
}

func newGate(c *config.Config) gate {
	g := gate{open: make(chan struct{}, config.Overlay(config.Defaults().Limits, c.Limits).OpenRequests)}
	if c.GuardsCallers() {
		g.users = auth.NewUsers(c.Users)
	}
	return g
}

// recognise returns r with its caller in its context. The engine then asks the
// process, so no face of a process can forget to.
func (g *gate) recognise(r *http.Request) *http.Request {
	if g.users == nil {
		return r
	}
	return r.WithContext(g.users.Recognise(r).Context(r.Context()))
}

// serve lets h answer a request, unless too many are open. It then reads none of it.
func (g *gate) serve(h http.Handler, w http.ResponseWriter, r *http.Request) {
	select {
	case g.open <- struct{}{}:
		defer func() { <-g.open }()
		h.ServeHTTP(w, r)
	default:
		refuse(w, r, &auth.Refusal{
			Status: http.StatusServiceUnavailable,
			Reason: fmt.Sprintf("the engine is overloaded: it is at its limit of %d open requests (limits.open_requests)", cap(g.open)),
		})
	}
}

// refuse answers in the language of the request.
func refuse(w http.ResponseWriter, r *http.Request, why *auth.Refusal) {
	why.SetHeader(w.Header())
	if strings.HasPrefix(r.URL.Path, rest.Prefix) || strings.Contains(r.Header.Get("Content-Type"), "json") {
		rest.Refuse(w, why.Status, why.Reason)
	} else {
		soap.Refuse(w, r, why.Status, why.Reason)
	}
}

// admission returns the [engine.Process] Admit function for a process's settings.
func (g *gate) admission(s config.Process) func(context.Context) (string, error) {
	if g.users == nil {
		return nil
	}
	return func(ctx context.Context) (string, error) { return auth.Admit(ctx, s.Callers) }
}

// flowOptions has a caller admitted before a flow's routes do anything, since
// some of them read an instance and deliver no message.
func (a *App) flowOptions() rest.Options {
	limits := a.options.messageLimits()
	o := rest.Options{Logger: a.options.Logger, MaxSize: limits.MaxSize, MaxDepth: limits.MaxDepth}
	if a.gate.users != nil {
		o.Admit = func(ctx context.Context, id string) error {
			_, err := auth.Admit(ctx, a.options.Config.Process("", id).Callers)
			return err
		}
	}
	return o
}
