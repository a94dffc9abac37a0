package spread

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/host"
	"github.com/tutti/tutti/internal/host/transport"
	"github.com/tutti/tutti/internal/pack"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

// Coordinator gives the work of an App to its hosts. It is safe for concurrent use.
type Coordinator struct {
	app       *app.App
	transport transport.Coordinator
	pool      *host.Pool
	settings  []byte
	// open says that whoever joins is a member.
	open  bool
	trips sync.WaitGroup

	mu        sync.Mutex
	members   []*member
	processes []*engine.Process // by the number in a handle
	numbers   map[*engine.Process]uint64
	served    app.Served
	revision  uint64
}

// A member is a host, through all its incarnations.
type member struct {
	config.Member
	// worker is the last incarnation that was given work, and engine its engine job.
	worker   *host.Member
	engine   *host.Stream
	branches int
}

// New spreads the branches of an App that is not yet started over the members or,
// if there are none, over whichever hosts join. Volatile is as for
// [engine.Engine.Spread]. The coordinator must be closed after the App's engine.
func New(a *app.App, t transport.Coordinator, members []config.Member, volatile bool) *Coordinator {
	c := &Coordinator{app: a, transport: t, settings: settingsOf(a), open: len(members) == 0, numbers: map[*engine.Process]uint64{}}
	for _, m := range members {
		c.members = append(c.members, &member{Member: m})
	}
	c.pool = host.NewPool(t, map[string]host.Job{
		processJob: c.describeProcess,
		callJob: func(ctx context.Context, s *host.Stream) error {
			return serveCall(ctx, s, a.Engine(), c.process)
		},
	}, a.Options().Logger)
	a.Engine().Spread(c, volatile)
	return c
}

// Close has every host drop its work. It does not close the transport.
func (c *Coordinator) Close() {
	c.pool.Close()
	c.trips.Wait()
}

// Await waits for the named hosts. If ctx ends first, the error names the missing.
func (c *Coordinator) Await(ctx context.Context, names ...string) error {
	return c.pool.Await(ctx, names...)
}

// List implements [engine.Hosts].
func (c *Coordinator) List() []vm.Host {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.admit()
	hosts := make([]vm.Host, len(c.members))
	for i, m := range c.members {
		hosts[i] = vm.Host{Name: m.Name, Weight: m.Weight, Lost: c.pool.Member(m.Name) == nil}
	}
	return hosts
}

// Hosts is List for people.
func (c *Coordinator) Hosts() []app.Host {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.admit()
	hosts := make([]app.Host, len(c.members))
	for i, m := range c.members {
		hosts[i] = app.Host{Name: m.Name, Weight: m.Weight, Joined: c.pool.Member(m.Name) != nil, Branches: m.branches}
	}
	return hosts
}

// admit makes members of those who have joined, if any may.
func (c *Coordinator) admit() {
	if !c.open {
		return
	}
	joined, _ := c.pool.Members()
	for _, j := range joined {
		if i, found := slices.BinarySearchFunc(c.members, j.Name, func(m *member, name string) int { return strings.Compare(m.Name, name) }); !found {
			c.members = slices.Insert(c.members, i, &member{Member: config.Member{Name: j.Name, Weight: 1}})
		}
	}
}

// start opens a job on a host, whose engine it starts first if need be. It returns
// nil if the host is lost. Call done when the job is over.
func (c *Coordinator) start(name, kind string) (s *host.Stream, done func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.admit()
	i, worker := slices.IndexFunc(c.members, func(m *member) bool { return m.Name == name }), c.pool.Member(name)
	if i < 0 || worker == nil {
		return nil, nil
	}
	m := c.members[i]
	if m.worker != worker {
		w := pack.Writer{Buf: slices.Clip(c.settings)}
		w.Bool(m.worker != nil)
		m.worker, m.engine = worker, worker.Open(engineJob)
		m.engine.Send(w.Buf)
	}
	m.branches++
	return worker.Open(kind), func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		m.branches--
	}
}

func (c *Coordinator) handle(p *engine.Process) handle {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now := c.app.Served(); now != c.served {
		c.served, c.revision = now, c.revision+1
	}
	number, ok := c.numbers[p]
	if !ok {
		number = uint64(len(c.processes))
		c.numbers[p], c.processes = number, append(c.processes, p)
	}
	return handle{number, c.revision}
}

func (c *Coordinator) process(h handle) (*engine.Process, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if h.number >= uint64(len(c.processes)) {
		return nil, fmt.Errorf("the coordinator has no process number %d", h.number)
	}
	return c.processes[h.number], nil
}

// describeProcess is the process job; see [site.install].
func (c *Coordinator) describeProcess(ctx context.Context, s *host.Stream) error {
	r, err := next(ctx, s)
	if err != nil {
		return err
	}
	p, err := c.process(readHandle(r))
	if err != nil {
		return err
	}
	var w pack.Writer
	if err := c.offer(ctx, &w, p.Archive); err != nil {
		return err
	}
	writeStrings(&w, c.app.Served().Addresses())
	for i := range p.Program.Ports {
		w.String(p.Addresses[i])
		w.Bool(p.AtHome != nil && p.AtHome[i])
	}
	s.Send(w.Buf)
	return nil
}

// offer lets workers fetch an archive, and writes its digest.
func (c *Coordinator) offer(ctx context.Context, w *pack.Writer, archive []byte) error {
	digest := sha256.Sum256(archive)
	w.Bytes(digest[:])
	return c.transport.Offer(ctx, archive)
}

// Call implements [engine.Hosts].
func (c *Coordinator) Call(ctx context.Context, name string, p *engine.Process, call vm.Call, id string) (*value.Message, error) {
	s, done := c.start(name, callJob)
	if s == nil {
		return nil, fmt.Errorf("%w: %w", engine.ErrNotSent, engine.ErrHostLost)
	}
	defer done()
	return relay(ctx, s, c.handle(p), call, id)
}

// CloseSession implements [engine.Hosts].
func (c *Coordinator) CloseSession(hold string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, m := range c.members {
		if m.engine != nil {
			m.engine.Send([]byte(hold))
		}
	}
}
