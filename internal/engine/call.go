package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/trace"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

// A call is a committed vm.Call that is queued, is out, or has an answer that is
// not yet committed.
type call struct {
	vm.Call
	deployment *deployment
	instance   store.ID
	name       string // the instance's public id
	// routes is where this engine serves the call, or nil if it does not.
	routes []*vm.Route
	trace  trace.Context
	// sent is when its attempt began, or zero.
	sent     time.Time
	observed *observed // or nil

	mu   sync.Mutex
	over bool   // it was answered or withdrawn
	stop func() // ends the attempt that is under way
}

// key is the same whenever and by whichever engine the call is sent.
func (c *call) key() string { return c.name + ":" + strconv.FormatUint(c.ID, 10) }

// begin reports false if the call is over. Otherwise end will call stop.
func (c *call) begin(stop func()) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stop = stop
	return !c.over
}

// end reports false if the call was over already.
func (c *call) end() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.over {
		return false
	}
	if c.over = true; c.stop != nil {
		c.stop()
	}
	return true
}

// dispatch brings the calls under way into line with a committed state.
func (e *Engine) dispatch(in *instance, answers []vm.Input, effects *vm.Effects) {
	for _, a := range answers {
		in.withdraw(callOf(a))
	}
	for _, id := range effects.Withdrawn {
		in.withdraw(id)
	}
	calls, doubtful := effects.Calls, map[uint64]bool(nil)
	if in.loaded || in.adopting {
		awaited := in.state.Calls()
		for id := range in.calls {
			if _, found := slices.BinarySearchFunc(awaited, id, func(c vm.Call, id uint64) int { return cmp.Compare(c.ID, id) }); !found {
				in.withdraw(id)
			}
		}
		// In a cluster, an earlier call is with the node whose step made it.
		if in.backend.node == nil || in.adopting {
			calls, doubtful = awaited, madeEarlier(awaited, effects.Calls)
		}
		in.loaded, in.adopting = false, false
	}
	if len(calls) > 0 && in.calls == nil {
		in.calls = make(map[uint64]*call, len(calls))
	}
	for _, c := range calls {
		if in.calls[c.ID] == nil {
			out := &call{Call: c, deployment: in.deployment, instance: in.id, name: in.name, trace: e.traceOf(in, &c)}
			out.routes, out.observed = e.local(out), e.observedOf(in)
			in.calls[c.ID] = out
			if (doubtful[c.ID] || c.Moved) && out.recovery().AtMostOnce {
				e.finish(out, reply{err: errOrphan})
			} else {
				e.lanes.add(out)
			}
		}
	}
	if closeSession := in.deployment.CloseSession; closeSession != nil {
		for _, hold := range effects.Closed {
			closeSession(hold)
		}
	}
}

// callOf returns the call that an input from finish is about.
func callOf(answer vm.Input) uint64 {
	if p, ok := answer.(*vm.Park); ok {
		return p.Call
	}
	return answer.(*vm.Answer).Call
}

func (in *instance) withdraw(id uint64) {
	if c := in.calls[id]; c != nil {
		c.end()
		delete(in.calls, id)
	}
}

func (in *instance) withdrawAll() {
	for id := range in.calls {
		in.withdraw(id)
	}
}

// attempt sends a call, and returns when its lane may send another.
func (e *Engine) attempt(c *call) {
	// A node that may have lost its lease may have lost the call with it.
	if n := c.deployment.backend.node; e.ctx.Err() != nil || n != nil && n.Leased(e.ctx) != nil {
		return
	}
	timeout := cmp.Or(c.recovery().Timeout, c.deployment.PartnerTimeout, config.PartnerTimeout)
	ctx, cancel := context.WithTimeout(trace.With(e.ctx, c.trace), timeout)
	c.sent = time.Now()
	finish := func(r reply) {
		if _, fault := errors.AsType[*value.Fault](r.err); r.err != nil && !fault && ctx.Err() != nil {
			r.err = fmt.Errorf("it did not answer within the limit of %v", timeout)
		}
		e.finish(c, r)
	}
	// The time limit holds even for a binding that ignores its context.
	unwatch := context.AfterFunc(ctx, func() { finish(reply{err: ctx.Err()}) })
	stop := func() {
		unwatch()
		cancel()
	}
	switch {
	case !c.begin(stop):
		stop()
	case e.options.Simulation != nil && e.options.Simulation.intercept(c, timeout, finish):
	case c.routes != nil:
		e.callLocal(ctx, c, finish)
	default:
		m, err := e.callPartner(ctx, c)
		if errors.Is(err, ErrUnread) && !c.recovery().AtMostOnce {
			m, err = e.callPartner(ctx, c)
		}
		finish(reply{m, err})
	}
}

func (e *Engine) callPartner(ctx context.Context, c *call) (m *value.Message, err error) {
	bindings := c.deployment.Bindings
	if c.Port.Index >= len(bindings) || bindings[c.Port.Index] == nil {
		return nil, fmt.Errorf("%w: the partner link has no binding", ErrNotSent)
	}
	defer e.rescue(&err, "calling a partner")
	return bindings[c.Port.Index].Call(ctx, c.Call, "urn:tutti:call:"+c.key())
}

// finish gives the instance what came of a call. If the engine is closing, the
// call stays in the state unanswered.
func (e *Engine) finish(c *call, r reply) {
	if !c.end() || e.ctx.Err() != nil {
		return
	}
	e.noteCall(c, r.err)
	c.tellObserver(r.err)
	var answer vm.Input
	switch fault, ok := errors.AsType[*value.Fault](r.err); {
	case ok:
		answer = e.faulted(c, fault)
	case r.err != nil:
		answer = e.failure(c, r.err)
	case c.Operation.Output == nil:
		answer = &vm.Answer{Call: c.ID}
	case r.message == nil:
		answer = e.failure(c, errors.New("it gave no reply"))
	default:
		answer = &vm.Answer{Call: c.ID, Message: r.message}
	}
	e.send(c.deployment.backend, c.instance, mail{answers: []vm.Input{answer}})
}

// resendCalls sends the calls that an earlier engine left unanswered.
func (e *Engine) resendCalls(b *backend) {
	for after := store.ID(0); e.ctx.Err() == nil; {
		if e.lanes.queued.Load() >= int64(e.options.MaxQueuedCalls) {
			pause(e.ctx, failurePause)
			continue
		}
		ids, err := b.store.Calling(context.Background(), after, config.SweepBatch)
		if err != nil {
			_ = b.failed("list unanswered calls", err)
			pause(e.ctx, time.Second)
			continue
		}
		if len(ids) == 0 {
			return
		}
		for _, id := range ids {
			// An instance that cannot be loaded now tries again by itself.
			e.perform(b, id, job{resend: true})
			after = id
		}
	}
}
