package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

// ErrLive refuses to erase an instance that has not ended.
var ErrLive = errors.New("the instance has not ended: terminate it first")

// Erase deletes all that is stored of an instance that has ended, whether or not
// listeners have had its events. The ids of its messages are still remembered,
// and a repeat of one gets the fault tt:erased.
func (e *Engine) Erase(ctx context.Context, id string) error {
	if !e.enter() {
		return ErrShutdown
	}
	defer e.leave()
	b, row, err := e.find(ctx, id)
	if err != nil {
		return err
	}
	if !row.Status.Ended() {
		return ErrLive
	}
	fault := value.Faultf(tree.Name{Space: value.Namespace, Local: "erased"}, "the instance that answered this message has been erased")
	if err := b.store.Erase(ctx, row.ID, encodeContent(nil, fault)); err != nil {
		return b.failedUnder(ctx, "erase an instance", err)
	}
	return nil
}

// sweepAged deletes the instances whose time is over. Every node of a cluster does.
func (e *Engine) sweepAged(b *backend) {
	keep := &e.options.Retention
	period := max(min(config.Poll, keep.Completed/2, keep.Faulted/2, keep.Terminated/2), config.RetentionPause)
	for wait := config.RetentionPause; pause(e.ctx, wait); wait = period {
		for s, age := range map[vm.Status]time.Duration{vm.Completed: keep.Completed, vm.Faulted: keep.Faulted, vm.Terminated: keep.Terminated} {
			by := e.now().Add(-age)
			if err := cmp.Or(e.deleteUntil(b, s, by.Add(-keep.Listeners), true), e.deleteUntil(b, s, by, false)); err != nil {
				_ = b.failedUnder(e.ctx, "delete old instances", err) // The next pass tries again.
			}
		}
	}
}

// deleteUntil stops at the instances whose events a listener has yet to take,
// unless they are overdue.
func (e *Engine) deleteUntil(b *backend, s vm.Status, by time.Time, overdue bool) error {
	for more := true; more && e.ctx.Err() == nil; {
		ids, err := b.store.Aged(context.Background(), s, by, config.SweepBatch)
		if err != nil || len(ids) == 0 {
			return err
		}
		unread, listener, err := e.unreadOf(b, ids)
		if err != nil {
			return err
		}
		if !overdue {
			ids = slices.DeleteFunc(ids, func(id store.ID) bool { return unread[id] != 0 })
		}
		if len(ids) > 0 {
			if err := b.store.Delete(context.Background(), ids); err != nil {
				return err
			}
		}
		if more = len(ids) == config.SweepBatch; overdue && len(unread) > 0 {
			e.reportLoss(listener, len(unread))
		}
	}
	return nil
}

// unreadOf is as [store.Retention.Unread], for the slowest listener, which it names.
func (e *Engine) unreadOf(b *backend, ids []store.ID) (map[store.ID]int64, string, error) {
	place, ok, err := e.slowestListener(context.Background(), b)
	if err != nil || !ok {
		return nil, "", err
	}
	unread, err := b.store.Unread(context.Background(), ids, place.Cursor)
	return unread, place.Name, err
}

func (e *Engine) reportLoss(listener string, instances int) {
	e.log.Error("EVENTS ARE LOST: a listener is so far behind that events were deleted before it had them",
		"listener", listener, "instances", instances, "limit", e.options.Retention.Listeners, "setting", "retention.listeners")
}
