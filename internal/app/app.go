// Package app puts one running tutti together: an engine, the definitions that
// are deployed on it, the addresses at which they are served, and the bindings
// by which they call their partners.
//
// The command and the public package are both thin layers over it. It opens no
// socket, and chooses no store.
package app

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/wire/partner"
	"github.com/tutti/tutti/internal/wire/rest"
)

// Options configure an App. The zero value runs everything in memory.
type Options struct {
	// Store is nil to run every process in memory. The App does not close it.
	Store  store.Store
	Logger *slog.Logger
	// ListenURL is where the App's handler is reached, and PublicURL, if set,
	// where others reach it, as through a proxy.
	ListenURL, PublicURL string
	// Config is nil for the defaults. Its Server section is for whoever opens the
	// store and the socket.
	Config *config.Config
	// CallerTimeout, unless zero, replaces that of Config.
	CallerTimeout time.Duration
	// Events is the level of processes for which Config has none.
	Events event.Level
	// NeedsOutcomes keeps the events of instances where Config turns them off.
	NeedsOutcomes bool
	// Listeners are fed besides those of Config.
	Listeners []engine.Listener
	// Languages must be those with which the definitions were read.
	Languages deploy.Options
	// Host is the name of the host that the App works on, or "" for a coordinator.
	Host string
	// Simulation is nil to run in real time.
	Simulation *engine.Simulation
	Workbench  WorkbenchOptions
	Embedding
}

// App is a running tutti. It is safe for concurrent use.
type App struct {
	options  Options
	gate     gate
	engine   *engine.Engine
	partners *partner.Pool
	sessions *sessions
	bench    bench
	flows    http.Handler
	mounts   []mount
	hosts    func() []Host // or nil

	// deploying is held to change what is served, and guards the next two fields.
	deploying sync.Mutex
	serving   []serving
	// wirings has nil for a stored version that does not compile.
	wirings   map[store.DeploymentID]*wiring
	directory atomic.Pointer[directory]
	ready     atomic.Bool
	closed    atomic.Bool

	closing sync.Mutex
	closers []func(context.Context) error
}

// New returns an App with nothing deployed. It must be closed.
func New(o Options) *App {
	o.Logger = cmp.Or(o.Logger, slog.Default())
	o.Config = cmp.Or(o.Config, &config.Config{})
	o.PublicURL = strings.TrimSuffix(cmp.Or(o.PublicURL, o.Config.PublicURL), "/")
	o.ListenURL = cmp.Or(o.ListenURL, unlistened)
	a := &App{options: o, partners: partner.NewPool(o.Transport)}
	a.sessions = newSessions(o.Logger, o.Simulation)
	a.OnClose(a.sessions.closeAll)
	a.directory.Store(&directory{})
	a.wirings = map[store.DeploymentID]*wiring{}
	a.gate = newGate(o.Config)
	a.openWorkbench()
	a.flows = rest.NewHandler(a, a.flowOptions())
	a.engine = engine.New(a.withLimits(engine.Options{
		Store: o.Store, Logger: o.Logger, Rebuild: a.rebuild, Follow: a.follow, Local: a.local, Simulation: o.Simulation,
		Name: hostname(), Host: o.Host, Listeners: o.Listeners,
	}))
	return a
}

// Engine returns the engine, for operators.
func (a *App) Engine() *engine.Engine { return a.engine }

// Start goes on with the stored instances, and makes the App ready. Call it
// once, after the first Deploy.
func (a *App) Start(ctx context.Context) error {
	if err := a.openListeners(); err != nil {
		return err
	}
	if err := a.spread(ctx); err != nil {
		return err
	}
	if err := a.runOnStart(ctx); err != nil {
		return err
	}
	a.deploying.Lock()
	defer a.deploying.Unlock()
	if err := a.serveStored(ctx); err != nil {
		return err
	}
	err := a.engine.Start(ctx)
	a.ready.Store(err == nil)
	return err
}

// Close stops the engine: steps under way finish, and callers are released.
func (a *App) Close(ctx context.Context) error {
	a.closed.Store(true)
	a.ready.Store(false)
	defer a.partners.Close()
	if err := a.engine.Close(ctx); err != nil {
		return err
	}
	return a.runOnClose(ctx)
}

// Options returns those that the App runs with.
func (a *App) Options() Options { return a.options }
