package engine

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/store/memory"
)

// A backend is a store with the means to write to it, and to wake its sweeps.
type backend struct {
	store store.Store
	// durable is false for the store of in-memory processes, which gets no state.
	durable bool
	// node is nil unless other engines share the store.
	node *node
	log  *slog.Logger

	// meter is set while commits may be under way, as deploying makes some.
	meter atomic.Pointer[Meter]

	timers, inbox alarm
	events        bell
	overgrown     overgrown

	writes  chan *write
	stopped chan struct{}
	// released says that the engine is done with the store, which may now be closed.
	released atomic.Bool
}

type write struct {
	change *store.Change
	done   chan error
}

func newBackend(s store.Store, durable bool, log *slog.Logger) *backend {
	b := &backend{store: s, durable: durable, log: log}
	b.timers.init()
	b.inbox.init()
	b.overgrown.alarm.init()
	if durable {
		b.writes, b.stopped = make(chan *write, config.CommitGroup), make(chan struct{})
		go b.commitGroups()
	}
	return b
}

func (b *backend) close() {
	if b.durable {
		close(b.writes)
		<-b.stopped
	}
}

// commit returns nil once c is committed, errAgain if it conflicts, and else
// ErrStore or errInDoubt.
func (b *backend) commit(c *store.Change) error {
	if !b.durable {
		return b.settle(c, b.store.(*memory.Store).CommitOne(c))
	}
	w := &write{c, make(chan error, 1)}
	b.writes <- w
	return <-w.done
}

// gatherTime is the longest that a step waits for others to share its commit.
const gatherTime = time.Millisecond

// commitGroups writes whatever came while the last group was being written.
//
// A commit costs as much as several steps, and left alone the groups under load
// stay small. So a group waits until it has two fifths of the writers that have lately
// been seen at one time, but no longer than the last commit took, which is all that
// waiting can save. The writers then settle into two groups, one stepping while the
// other is synced; to wait for more would leave the cores idle. A lone writer never waits.
func (b *backend) commitGroups() {
	defer close(b.stopped)
	var group []*write
	var took time.Duration
	crowd, timeout := 1, time.NewTimer(gatherTime)
	defer timeout.Stop()
	for w := range b.writes {
		want := (2*crowd + 2) / 5
		timeout.Reset(min(took, gatherTime))
		if group = b.gather(append(group, w), want, timeout.C); len(group) < want {
			crowd = len(group)
		}
		began := time.Now()
		b.commitGroup(group)
		took = time.Since(began)
		if m := b.meter.Load(); m != nil {
			(*m).Committed(took)
		}
		crowd = min(max(crowd, len(group)+len(b.writes)), config.CommitGroup)
		clear(group)
		group = group[:0]
	}
}

// gather adds the writes that are queued, and waits a little for up to want.
func (b *backend) gather(group []*write, want int, timeout <-chan time.Time) []*write {
	for len(group) < config.CommitGroup {
		if len(b.writes) > 0 {
			group = append(group, <-b.writes)
			continue
		}
		if len(group) >= want {
			break
		}
		select {
		case w, open := <-b.writes:
			if !open {
				return group
			}
			group = append(group, w)
		case <-timeout:
			return group
		}
	}
	return group
}

func (b *backend) commitGroup(group []*write) {
	changes := make([]*store.Change, len(group))
	for i, w := range group {
		changes[i] = w.change
	}
	outcomes, err := b.store.Commit(context.Background(), changes)
	switch {
	case err == nil:
		for i, w := range group {
			w.done <- b.settle(w.change, outcomes[i])
		}
	case len(group) > 1 && !errors.Is(err, store.ErrUnknownOutcome):
		// One change may be to blame, and must sink no other.
		for one := range slices.Chunk(group, 1) {
			b.commitGroup(one)
		}
	default:
		failure := b.failed("commit", err)
		for _, w := range group {
			if errors.Is(err, store.ErrUnknownOutcome) {
				b.alert(w.change, store.Outcome{Ready: true})
				failure = errInDoubt
			}
			w.done <- failure
		}
	}
}

func (b *backend) settle(c *store.Change, o store.Outcome) error {
	if o.Conflict {
		return errAgain
	}
	b.alert(c, o)
	return nil
}

// alert tells the sweeps of the work that a change leaves them.
func (b *backend) alert(c *store.Change, o store.Outcome) {
	if c.Step != nil && !c.Step.New.Wake.IsZero() {
		b.timers.ringBy(c.Step.New.Wake)
	}
	if c.Step != nil && c.Step.Events != nil {
		b.events.ring()
	}
	if o.Ready {
		b.inbox.ring()
	}
	for i := range c.Post {
		b.inbox.ringBy(c.Post[i].Expires)
	}
}

// failed logs an error of the store, whose text is not for callers. A read that
// the store's closing has overtaken is no failure.
func (b *backend) failed(what string, err error) error {
	if b.released.Load() {
		return ErrShutdown
	}
	b.log.Error("the store failed", "operation", what, "error", err)
	return ErrStore
}

// failedUnder is failed for work under a context. If that has ended, whoever asked
// has given up, and the store is not to blame.
func (b *backend) failedUnder(ctx context.Context, what string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return b.failed(what, err)
}
