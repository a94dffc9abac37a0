package app

import (
	"context"
	"maps"
	"slices"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/engine"
)

// Spreading is what a program or a command line says of hosts.
type Spreading struct {
	// Attach, if set, is called as the App starts. Without it there are no hosts.
	Attach func(context.Context, *App) error
	// Hosts go on top of those of the configuration.
	Hosts config.Hosts
	// Token defaults to that of the environment.
	Token string
	// Volatile is as for [engine.Engine.Spread].
	Volatile bool
}

func (a *App) spread(ctx context.Context) error {
	if attach := a.options.Spreading.Attach; attach != nil && a.options.Simulation == nil {
		return attach(ctx, a)
	}
	return nil
}

// Host describes a machine that the App spreads work over, or could.
type Host struct {
	Name string
	// Joined says that its worker takes work, and Problem why it does not.
	Joined  bool
	Problem string
	// Weight is its part of what processes do not place themselves. Branches counts
	// the shipments and steered calls that are on it.
	Weight   float64
	Branches int
	// Version and Platform are those of its daemon, and empty if that is silent.
	Version, Platform string
	// Load is the machine's load average over a minute, and Workers counts the
	// daemon's, those of other engines too.
	CPUs, Workers int
	Load          float64
}

// Hosts returns the App's hosts as they were last heard of, or nil if it spreads nothing.
func (a *App) Hosts() []Host {
	if a.hosts == nil {
		return nil
	}
	return a.hosts()
}

// SetHosts is how [App.Hosts] gets its list. It must be called before the App is ready.
func (a *App) SetHosts(list func() []Host) { a.hosts = list }

// Served is what an App serves at one time. Two are equal if nothing was deployed between.
type Served struct{ directory *directory }

// Served returns what the App serves now.
func (a *App) Served() Served { return Served{a.directory.Load()} }

// Addresses returns those at which a call reaches a process with no wire between.
func (s Served) Addresses() []string { return slices.Sorted(maps.Keys(s.directory.byAddress)) }

// Guest binds a process of another engine, so that this one can make its calls and
// run its shipments. It deploys nothing.
func (a *App) Guest(d *deploy.Definition) (*engine.Process, error) {
	w, err := wire(d)
	if err != nil {
		return nil, err
	}
	return a.process(w, &directory{}), nil
}

// CloseSession ends a hold on the sessions with partners; see [engine.Process].
func (a *App) CloseSession(hold string) { a.sessions.release(hold) }
