package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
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
	lane     *lane
	// trip is nil unless this is a shipment, which has no other field set but stop.
	trip Trip
	// engine and deadline are set as its attempt begins.
	engine   *Engine
	deadline deadline
	// answer is the input that most calls end with, and mail a list of one.
	answer vm.Answer
	mail   [1]vm.Input

	mu   sync.Mutex
	over bool            // it was answered or withdrawn
	ctx  context.Context // of the attempt, once it is asked for
	stop func()          // ends the attempt that is under way
	// hook is the first function given to the context's AfterFunc, until it is run
	// or stopped, and hooked says that there was one.
	hook   func()
	hooked bool
}

// callPrefix begins the id that a binding is given for a call.
const callPrefix = "urn:tutti:call:"

// key is the same whenever and by whichever engine the call is sent.
func (c *call) key() string { return c.name + ":" + strconv.FormatUint(c.ID, 10) }

// InstanceOfCall returns the id of the instance that made the call with an id.
func InstanceOfCall(id string) string {
	instance, _, _ := strings.Cut(strings.TrimPrefix(id, callPrefix), ":")
	return instance
}

// uri is the key as a binding is given it.
func (c *call) uri() string {
	var id [20]byte
	return callPrefix + c.name + ":" + string(strconv.AppendUint(id[:0], c.ID, 10))
}

// dispatch brings the calls under way into line with a committed state.
func (e *Engine) dispatch(in *instance, answers []vm.Input, effects *vm.Effects) {
	for _, a := range answers {
		in.withdraw(callOf(a))
	}
	for _, id := range effects.Withdrawn {
		in.withdraw(id)
	}
	in.deployment = in.deployment.latest()
	for _, line := range effects.Log {
		e.log.Log(context.Background(), line.Level, line.Text, "process", in.deployment.Program.Name.Local, "instance", in.name)
	}
	if e.hosts != nil || in.loaded || in.adopting {
		e.dispatchTrips(in, answers, effects)
	}
	calls, doubtful := effects.Calls, map[uint64]bool(nil)
	if in.loaded || in.adopting {
		awaited := in.state.Calls()
		for id, out := range in.calls {
			if _, found := slices.BinarySearchFunc(awaited, id, func(c vm.Call, id uint64) int { return cmp.Compare(c.ID, id) }); !found && out.trip == nil {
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
	for i := range calls {
		if c := &calls[i]; in.calls[c.ID] == nil {
			out := &call{Call: *c, deployment: in.deployment, instance: in.id, name: in.name, trace: e.traceOf(in, c)}
			out.routes, out.observed = e.local(out), e.observedOf(in)
			in.calls[c.ID] = out
			if (doubtful[c.ID] || c.Moved) && out.recovery().AtMostOnce {
				e.finish(out, reply{err: errOrphan})
			} else if e.lanes.admit(out) {
				e.launch(in, out)
			}
		}
	}
	if closeSession := in.deployment.CloseSession; closeSession != nil {
		for _, hold := range effects.Closed {
			closeSession(hold)
		}
	}
}

// launch sends a call that its lane has admitted. The first of a turn is left for
// the goroutine that takes the turn.
func (e *Engine) launch(in *instance, c *call) {
	if in.onward == nil {
		in.onward = c
	} else {
		e.crew.start(task{call: c})
	}
}

// callOf returns the call or shipment that an answer ends, or 0.
func callOf(answer vm.Input) uint64 {
	switch a := answer.(type) {
	case *vm.Answer:
		return a.Call
	case *vm.Park:
		return a.Call
	case *vm.Lost:
		return a.Shipment
	}
	return 0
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

func (e *Engine) callBinding(ctx context.Context, c *call) (m *value.Message, err error) {
	bindings := c.deployment.Bindings
	if c.Port.Index >= len(bindings) || bindings[c.Port.Index] == nil {
		return nil, fmt.Errorf("%w: the partner link has no binding", ErrNotSent)
	}
	defer e.rescue(&err, "calling a partner")
	return bindings[c.Port.Index].Call(ctx, c.Call, c.uri())
}

// finish gives the instance what came of a call. If the engine is closing, the
// call stays in the state unanswered.
func (e *Engine) finish(c *call, r reply) {
	if in := e.conclude(c, r); in != nil {
		e.runAside(in)
	}
}

// conclude is finish, but returns the instance if the caller must now run it.
func (e *Engine) conclude(c *call, r reply) *instance {
	if !c.end() || e.ctx.Err() != nil {
		return nil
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
		c.answer = vm.Answer{Call: c.ID, Message: r.message}
		answer = &c.answer
	}
	c.mail[0] = answer
	in, _ := e.offer(c.deployment.backend, c.instance, mail{answers: c.mail[:]})
	return in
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
