package spread

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/host"
	"github.com/tutti/tutti/internal/host/transport"
	"github.com/tutti/tutti/internal/pack"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

// hostHeader is the HTTP header by which a call names the host that makes it.
const hostHeader = "Tutti-Host"

// Work works for a coordinator as the named host, and joins it again whenever it is
// lost. Of the options it uses only what is compiled into the program: bindings,
// extensions, the HTTP transport and the logger. It returns nil once ctx has
// ended, or else the reason why it cannot join.
func Work(ctx context.Context, t transport.Worker, name string, o app.Options) error {
	own := app.Options{
		Host: name, Logger: o.Logger, Languages: o.Languages,
		Embedding: app.Embedding{Bindings: o.Bindings, Transport: o.Transport},
	}
	return host.Serve(ctx, t, name, func() map[string]host.Job {
		at := &site{transport: t, options: own, started: make(chan struct{}), processes: map[uint64]*installed{}}
		return map[string]host.Job{
			engineJob: at.runEngine,
			shipJob:   at.onceStarted(at.runShipment),
			taskJob:   at.onceStarted(at.runTask),
			callJob: at.onceStarted(func(ctx context.Context, s *host.Stream) error {
				return serveCall(ctx, s, at.app.Engine(), at.process)
			}),
		}
	})
}

// A site is one incarnation of a worker.
type site struct {
	transport transport.Worker
	options   app.Options

	// The engine job sets these, and then closes started.
	started chan struct{}
	err     error
	app     *app.App
	home    *host.Stream
	ctx     context.Context
	// returned says that the coordinator lost an earlier incarnation, with its sessions.
	returned bool

	mu        sync.Mutex
	processes map[uint64]*installed
}

type installed struct {
	revision uint64
	process  *engine.Process
}

func (at *site) onceStarted(job host.Job) host.Job {
	return func(ctx context.Context, s *host.Stream) error {
		select {
		case <-at.started:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if at.err != nil {
			return at.err
		}
		return job(ctx, s)
	}
}

// settingsOf returns the first message of the engine job, but for site.returned.
func settingsOf(a *app.App) []byte {
	o := a.Options()
	var w pack.Writer
	w.Bytes(o.Config.ForHost())
	w.String(o.ListenURL)
	w.String(o.PublicURL)
	w.Int(int64(o.CallerTimeout))
	w.Int(int64(o.Events))
	w.Bool(o.NeedsOutcomes)
	return w.Buf
}

func (at *site) start(ctx context.Context, s *host.Stream) error {
	r, err := next(ctx, s)
	if err != nil {
		return err
	}
	o := &at.options
	c, err := config.FromCoordinator(r.Bytes())
	o.ListenURL, o.PublicURL, o.CallerTimeout = r.String(), r.String(), time.Duration(r.Int())
	o.Events, o.NeedsOutcomes, at.returned = event.Level(r.Int()), r.Bool(), r.Bool()
	if err = errors.Join(err, r.Err()); err != nil {
		return err
	}
	c.Flags.Partners.Headers = config.Overlay(c.Flags.Partners.Headers, config.Headers{hostHeader: config.NewSecret(o.Host)})
	o.Configure(c)
	at.ctx, at.home = ctx, s
	at.app, err = app.Open(ctx, *o)
	return err
}

// runEngine is the engine job, which lasts as long as the incarnation.
func (at *site) runEngine(ctx context.Context, s *host.Stream) error {
	at.err = at.start(ctx, s)
	if close(at.started); at.err != nil {
		return at.err
	}
	for {
		hold, err := s.Receive(ctx)
		if err != nil {
			break
		}
		at.app.CloseSession(string(hold))
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), config.HostSilence)
	defer cancel()
	return at.app.Close(ctx)
}

// process returns one of the coordinator's, which it fetches and compiles the first time.
func (at *site) process(h handle) (*engine.Process, error) {
	at.mu.Lock()
	defer at.mu.Unlock()
	if have := at.processes[h.number]; have != nil && have.revision >= h.revision {
		return have.process, nil
	}
	p, err := at.install(h)
	if err == nil {
		at.processes[h.number] = &installed{h.revision, p}
	}
	return p, err
}

func (at *site) install(h handle) (*engine.Process, error) {
	s := at.home.Open(processJob)
	defer s.Close()
	var w pack.Writer
	h.write(&w)
	s.Send(w.Buf)
	r, err := next(at.ctx, s)
	if err != nil {
		return nil, err
	}
	d, err := at.fetch(r.Bytes())
	if err != nil {
		return nil, err
	}
	p, err := at.app.Guest(d)
	if err != nil {
		return nil, err
	}
	served := map[string]bool{}
	for _, address := range readStrings(r) {
		served[address] = true
	}
	for i := range p.Program.Ports {
		to := route{site: at, handle: h, address: r.String(), atHome: r.Bool(), here: p.Bindings[i]}
		to.foreign, p.Addresses[i] = to.address != p.Addresses[i], to.address
		if i >= len(p.Remote) || !p.Remote[i] {
			to.served = served
		}
		if to.here != nil {
			p.Bindings[i] = to
		}
	}
	return p, r.Err()
}

func (at *site) fetch(digest []byte) (*deploy.Definition, error) {
	if len(digest) != sha256.Size {
		return nil, errors.New("the coordinator names no artifact")
	}
	archive, err := at.transport.Fetch(at.ctx, transport.Digest(digest))
	if err != nil {
		return nil, fmt.Errorf("fetching the process: %w", err)
	}
	return at.options.Languages.Restore(archive)
}

// A route is the binding of a port on a host. It leaves to the coordinator the calls
// that are for that engine itself.
type route struct {
	*site
	handle  handle
	address string
	served  map[string]bool
	atHome  bool
	// foreign says that the address is not the one that the binding has, as when a
	// newer version's descriptor gave it.
	foreign bool
	here    engine.Binding
}

func (r route) Call(ctx context.Context, call vm.Call, id string) (*value.Message, error) {
	switch address := cmp.Or(call.Address, r.address); {
	case r.atHome, r.served[address], r.foreign && address == r.address:
		return relay(ctx, r.home.Open(callJob), r.handle, call, id)
	case call.Session != nil && call.Session.Host != r.options.Host:
		return nil, engine.SessionOnLostHost(call) // Its branch has moved.
	}
	reply, err := r.here.Call(ctx, call, id)
	if f, ok := errors.AsType[*value.Fault](err); ok && f.Name == vm.SessionLost() && call.Session != nil && r.returned {
		return nil, engine.SessionOnLostHost(call)
	}
	return reply, err
}
