// Package admin adds to an engine's handler what its operators use: the management
// API under /api/v1/, the console under /console/, and metrics for Prometheus at
// /metrics. The tutti command always has them.
package admin

import (
	"context"
	"errors"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/internal/api"
	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/console"
	"github.com/tutti/tutti/internal/metrics"
	"github.com/tutti/tutti/internal/ode"
)

// WithToken serves the API and the console to those who have the token, which must
// not be empty. The metrics need none.
func WithToken(token string) tutti.Option {
	return tutti.Option(app.NewOption(func(o *app.Options) error {
		if token == "" {
			return errors.New("admin.WithToken: the token is empty")
		}
		if !o.Tokens.Full.IsSet() {
			o.OnStart = append(o.OnStart, mount)
		}
		o.Tokens.Full = config.NewSecret(token)
		return nil
	}))
}

// WithReadOnlyToken adds to [WithToken] a token with which one may look, but not act.
func WithReadOnlyToken(token string) tutti.Option {
	return tutti.Option(app.NewOption(func(o *app.Options) error {
		if token == "" {
			return errors.New("admin.WithReadOnlyToken: the token is empty")
		}
		o.Tokens.ReadOnly = config.NewSecret(token)
		return nil
	}))
}

func mount(_ context.Context, a *app.App) error {
	if t := a.Tokens(); t.ReadOnly.Reveal() == t.Full.Reveal() {
		return errors.New("the read-only token is the same as the one that may act")
	}
	a.Mount(api.Prefix, api.Handler(a))
	a.Mount(console.Prefix, console.Handler(a))
	a.Mount(ode.Prefix, ode.Handler(a))
	a.Mount("/metrics", metrics.Handler(a.Engine()))
	return nil
}
