package host

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/tutti/tutti/internal/host/transport"
)

// Pool is the workers that have joined a coordinator. It is safe for concurrent use.
type Pool struct {
	transport transport.Coordinator
	jobs      map[string]Job
	log       *slog.Logger
	stop      context.CancelCauseFunc
	work      sync.WaitGroup

	mu      sync.Mutex
	members []*Member // by name; replaced, never changed
	changed chan struct{}
}

// Member is one incarnation of the worker on a host.
type Member struct {
	Name string
	mux  *mux
}

// NewPool admits workers, and runs the jobs that they open, until it is closed. It
// does not close the transport.
func NewPool(t transport.Coordinator, jobs map[string]Job, log *slog.Logger) *Pool {
	ctx, stop := context.WithCancelCause(context.Background())
	p := &Pool{transport: t, jobs: jobs, log: log, stop: stop, changed: make(chan struct{})}
	p.work.Go(func() { p.admit(ctx) })
	return p
}

// Close ends every job, and returns when nothing of the pool is left running.
func (p *Pool) Close() {
	p.stop(transport.ErrClosed)
	p.work.Wait()
}

func (p *Pool) admit(ctx context.Context) {
	for {
		name, conn, err := p.transport.Accept(ctx)
		if err != nil {
			if ctx.Err() == nil {
				p.log.Error("no more hosts can join", "error", err)
			}
			return
		}
		m := &Member{Name: name, mux: newMux(ctx, conn, coordinatorEnd)}
		if old := p.Member(name); old != nil {
			old.mux.lose(fmt.Errorf("%w: the host has joined again", transport.ErrLost))
		}
		p.update(m)
		p.log.Info("a host joined", "host", name) // Whoever reads this can count on it.
		p.work.Go(func() {
			m.mux.run(p.jobs, func() {
				if p.update(); ctx.Err() == nil {
					p.log.Warn("a host was lost", "host", name, "error", context.Cause(m.mux.ctx))
				}
			})
		})
	}
}

// update drops the members that are lost, and adds those that have joined.
func (p *Pool) update(joined ...*Member) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.members = slices.DeleteFunc(slices.Concat(p.members, joined), (*Member).Lost)
	slices.SortFunc(p.members, func(a, b *Member) int { return strings.Compare(a.Name, b.Name) })
	close(p.changed)
	p.changed = make(chan struct{})
}

// Members returns the members in order of name, and a channel that is closed when
// that list is out of date. The caller must not change it.
func (p *Pool) Members() ([]*Member, <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.members, p.changed
}

// Member returns the present incarnation of a host, or nil.
func (p *Pool) Member(name string) *Member {
	members, _ := p.Members()
	for _, m := range members {
		if m.Name == name && !m.Lost() {
			return m
		}
	}
	return nil
}

// Await waits for the named hosts. If ctx ends first, the error names the missing.
func (p *Pool) Await(ctx context.Context, names ...string) error {
	for {
		_, changed := p.Members()
		missing := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return p.Member(name) != nil })
		if len(missing) == 0 {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return fmt.Errorf("host %s did not join: %w", strings.Join(missing, ", "), context.Cause(ctx))
		}
	}
}

// Open starts a job of the given kind. The stream must be closed.
func (m *Member) Open(kind string) *Stream { return m.mux.open(kind) }

// Lost reports whether the incarnation is over.
func (m *Member) Lost() bool { return m.mux.ctx.Err() != nil }
