// Package worker is what a worker process runs, given a transport: every kind of
// job that a coordinator may ask of a host.
package worker

import (
	"context"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/host"
	"github.com/tutti/tutti/internal/host/transport"
)

// Options configure a worker.
type Options struct {
	// Name is the host's.
	Name string
	// App has what is compiled into the program, such as its Go bindings and
	// extensions, and the logger. Its store is not used.
	App app.Options
}

// Run works for a coordinator, joining it again whenever it is lost. It returns
// nil once ctx has ended, or else the reason why it cannot join.
func Run(ctx context.Context, t transport.Worker, o Options) error {
	return host.Serve(ctx, t, o.Name, map[string]host.Job{})
}
