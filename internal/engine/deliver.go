package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/trace"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

// Deliver hands a message to its process. For a one-way operation it returns
// nil once the message is committed. Otherwise it returns the reply, once that
// is committed, or the [*value.Fault] that the process answered with.
//
// Any other error is one of this package's, or that of ctx or Process.Admit.
// The context ends the wait for a reply; it cuts short no commit and takes back no message.
func (e *Engine) Deliver(ctx context.Context, in Inbound) (*value.Message, error) {
	if first, others := e.byProcess(in.Routes); len(others) > 0 {
		return e.deliverShared(ctx, in, append([][]*vm.Route{first}, others...))
	}
	f, m, err := e.open(in)
	// A stranger does not learn what else is wrong with the message.
	caller, refusal := f.caller(ctx)
	if refusal != nil {
		return nil, refusal
	}
	if err != nil && in.ID != "" {
		m, err = asRepeat(f, in.Message, err)
	}
	if err != nil {
		return nil, err
	}
	m.trace, m.watch = trace.From(ctx), watchOf(ctx)
	if in.ID != "" {
		e.giveReceipts(m, f, caller, in)
	}
	if in.Divert {
		if err := e.awaited(f, m); err != nil {
			return nil, err
		}
	}
	return e.deliver(ctx, f, m, in)
}

// caller returns what sets the sender's ids apart from those of others, or the
// error of Process.Admit.
func (f family) caller(ctx context.Context) (string, error) {
	if len(f.versions) == 0 || f.versions[0].Admit == nil {
		return "", nil
	}
	sender, err := f.versions[0].Admit(ctx)
	if err != nil || sender == "" {
		return "", err
	}
	return sender + "\x00", nil
}

// deliver is submit, and follows a receipt that leaves the reply to another.
func (e *Engine) deliver(ctx context.Context, f family, m *message, in Inbound) (*value.Message, error) {
	reply, err := e.submit(ctx, f, m, in)
	if first, ok := errors.AsType[repeats](err); ok {
		m.repeatOf(string(first))
		return e.submit(ctx, f, m, in)
	}
	return reply, err
}

// submit has m accepted, and waits for its reply if it is to have one.
func (e *Engine) submit(ctx context.Context, f family, m *message, in Inbound) (*value.Message, error) {
	err := e.stamp(m, in.Routes[0].Operation.Output != nil && !in.unanswered)
	if err != nil {
		return nil, err
	}
	if m.Request == "" {
		if err = e.admit(f, m); err == nil && e.options.Simulation != nil {
			err = e.options.Simulation.Sleep(0) // so that a test's next message finds this one dealt with
		}
		return nil, err
	}
	w := e.newWaiter()
	c := e.callers.add(m.Request, w.tell)
	if err = e.admit(f, m); err == nil {
		var r reply
		if r, err = e.await(ctx, w, cmp.Or(in.Wait, e.options.CallerTimeout)); err == nil {
			return r.message, r.err
		}
	}
	e.callers.remove(c)
	return nil, err
}

// open finds the process that a message is for, and the message's addresses.
func (e *Engine) open(in Inbound) (family, *message, error) {
	if e.ctx.Err() != nil {
		return family{}, nil, ErrShutdown
	}
	if len(in.Routes) == 0 {
		return family{}, nil, unroutable(nil)
	}
	f := e.catalog.familyOf(in.Routes[0])
	m, err := e.address(f, in)
	return f, m, err
}

// admit accepts a message from outside, unless there is too much to do.
func (e *Engine) admit(f family, m *message) error {
	defer e.pending.Add(-1)
	if limit := e.options.MaxPending; e.pending.Add(1) > int64(limit) {
		return fmt.Errorf("%w: it is at its limit of %d pending messages (limits.pending_messages)", ErrOverloaded, limit)
	}
	if limit := e.options.MaxQueuedCalls; m.Start != "" && e.lanes.full(f.current.name, limit) {
		return fmt.Errorf("%w: the process is at its limit of %d queued calls (limits.queued_calls)", ErrOverloaded, limit)
	}
	return e.accept(f, m)
}

// accept returns nil once m is committed: to an instance, or to the inbox.
func (e *Engine) accept(f family, m *message) error {
	if !e.enter() {
		return ErrShutdown
	}
	defer e.leave()
	switch {
	case m.alias != nil: // in an order, so that no two wait for each other
		defer e.callers.exclude(min(m.receipt.Key, m.alias.Key))()
		defer e.callers.exclude(max(m.receipt.Key, m.alias.Key))()
	case m.receipt != nil:
		defer e.callers.exclude(m.receipt.Key)()
	}
	for try := e.direct; ; try = e.post {
		if seen, err := e.repeated(f, m); seen || err != nil || m.refusal != nil {
			if !seen {
				err = cmp.Or(err, m.refusal)
			}
			return err
		}
		if err := try(f, m); !errors.Is(err, errAgain) {
			return err
		}
	}
}

// direct gives m to a listening instance or to a new one, or returns errAgain.
func (e *Engine) direct(f family, m *message) error {
	if m.toAll {
		if err := e.broadcast(f, m); err != nil {
			return err
		}
	}
	var asked *backend
	for _, d := range f.versions {
		if len(m.To) == 0 || d.backend == asked {
			continue
		}
		asked = d.backend
		listener, ready, err := asked.store.Lookup(context.Background(), d.process, m.To)
		switch {
		case err != nil:
			return asked.failed("look up a listener", err)
		case ready:
			return errAgain
		case listener != 0:
			err := e.perform(asked, listener, job{messages: []*message{m}}).err
			if errors.Is(err, ErrNoProgram) {
				return errAgain
			}
			return err
		}
	}
	if m.Start == "" {
		return errAgain
	}
	return e.perform(f.current.backend, m.ID, job{messages: []*message{m}, start: f.current}).err
}

// post puts m in the inbox. The limit is checked before the commit and not by it, so
// senders that come together may each take the last place.
func (e *Engine) post(f family, m *message) error {
	d := f.versions[0]
	waiting, err := d.backend.store.Waiting(context.Background(), d.process)
	if err != nil {
		return d.backend.failed("count the inbox", err)
	}
	if waiting >= e.options.MaxInbox {
		return fmt.Errorf("%w: the inbox is at its limit of %d messages (limits.inbox_size)", ErrOverloaded, e.options.MaxInbox)
	}
	var c store.Change
	m.post(&c, d.process)
	return d.backend.commit(&c)
}
