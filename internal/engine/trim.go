package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// overgrown has the live instances whose events and past keys may be too many. It
// need not outlast the engine: one that goes on growing comes back.
type overgrown struct {
	mu    sync.Mutex
	ids   map[store.ID]bool
	alarm alarm
}

func (o *overgrown) add(id store.ID) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.ids == nil {
		o.ids = map[store.ID]bool{}
	}
	o.ids[id] = true
	o.alarm.ring()
}

func (o *overgrown) take() []store.ID {
	o.mu.Lock()
	defer o.mu.Unlock()
	defer clear(o.ids)
	return slices.Collect(maps.Keys(o.ids))
}

// noteGrowth follows a step that began at some progress. An instance past the cap
// is trimmed each time that it has grown by half as much again.
func (t *turn) noteGrowth(before uint64) {
	limit, after := uint64(t.options.Retention.Events), t.in.state.Progress()
	if stride := limit/2 + 1; after > limit && before/stride != after/stride && !t.effects.Status.Ended() {
		t.in.backend.overgrown.add(t.in.id)
	}
}

// sweepOvergrown pauses first, which lets subscribers keep up and spares the
// history of an instance that is only busy for a moment.
func (e *Engine) sweepOvergrown(b *backend) {
	for {
		select {
		case <-b.overgrown.alarm.rung:
		case <-e.ctx.Done():
		}
		if !pause(e.ctx, config.RetentionPause) {
			return
		}
		for _, id := range b.overgrown.take() {
			done, err := e.trim(b, id)
			if err != nil {
				_ = b.failedUnder(e.ctx, "trim an instance's events", err)
			}
			if !done {
				b.overgrown.add(id)
			}
		}
	}
}

// trim keeps the events of an instance's first step, the latest up to the cap, and
// those that a listener has yet to take. It reports false if it must come back.
func (e *Engine) trim(b *backend, id store.ID) (done bool, err error) {
	ctx, keep := context.Background(), &e.options.Retention
	row, err := b.store.Instance(ctx, id)
	if errors.Is(err, store.ErrNotFound) || err == nil && row.Status.Ended() {
		return true, nil
	}
	if err = cmp.Or(err, b.store.Unindex(ctx, id, keep.Events)); err != nil {
		return false, err
	}
	latest, err := b.store.History(ctx, id, math.MaxInt64, true, 1)
	if err != nil || len(latest) == 0 {
		return err == nil, err
	}
	unread, listener, err := e.unreadOf(b, []store.ID{id})
	if err != nil {
		return false, err
	}
	c := cut{unread: cmp.Or(unread[id], math.MaxInt64), overdue: e.now().Add(-keep.Listeners)}
	c.latest, _ = vm.BatchStart(latest[0].Data)
	for from := int64(0); e.ctx.Err() == nil; {
		entries, err := b.store.History(ctx, id, from, false, historyBatches)
		if err != nil {
			return false, err
		}
		gone, held := c.of(entries, uint64(keep.Events))
		if len(gone) == 0 {
			return !held, nil
		}
		last := gone[len(gone)-1].Place
		if err := b.store.Trim(ctx, id, gone[0].Place, last); err != nil {
			return false, err
		}
		if from = last + 1; last >= c.unread {
			e.reportLoss(listener, 1)
		}
	}
	return true, nil
}

// A cut says which of an instance's batches may go.
type cut struct {
	// latest is the seq at which its last batch begins.
	latest uint64
	// unread is the place from which a listener needs those that are not overdue.
	unread  int64
	overdue time.Time
}

// of returns those that may go from the front of some entries, and whether it is
// a listener that holds back the next.
func (c cut) of(entries []store.Entry, keep uint64) (gone []store.Entry, held bool) {
	for i := 1; i < len(entries); i++ {
		seq, at := vm.BatchStart(entries[i-1].Data)
		switch next, _ := vm.BatchStart(entries[i].Data); {
		case next+keep > c.latest:
			return gone, false
		case entries[i-1].Place >= c.unread && at.After(c.overdue):
			return gone, true
		case seq > 1:
			gone = append(gone, entries[i-1])
		}
	}
	return gone, false
}
