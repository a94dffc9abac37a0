package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/trace"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

// ErrHostLost says that a host was lost before it had answered.
var ErrHostLost = errors.New("the host was lost")

// Hosts are the machines over which an engine spreads the branches of its
// instances. Only Call may block.
type Hosts interface {
	// List is as vm.Env.Hosts. A host whose loss has been reported is Lost in it.
	List() []vm.Host
	// Call is [Binding.Call] on a host. Its error may be [ErrHostLost].
	Call(ctx context.Context, host string, p *Process, call vm.Call, id string) (*value.Message, error)
	// Ship has a host run a shipment of the instance with a public id. It gives
	// back each *[vm.Report], and a *[vm.Lost] if there will be no more.
	Ship(p *Process, instance string, s vm.Shipment, back func(vm.Input)) Trip
	// CloseSession is Process.CloseSession on every host.
	CloseSession(hold string)
}

// Trip is a shipment that is on a host.
type Trip interface {
	Order(vm.Order)
	// Acknowledge says that the last report is committed, so that the calls of its
	// step may leave.
	Acknowledge()
	// Close has the host drop the work.
	Close()
}

// Spread gives the engine hosts. It must be called before Start. With volatile,
// no instance is worth checkpoints, as the store does not outlast the engine.
func (e *Engine) Spread(h Hosts, volatile bool) { e.hosts, e.volatile = h, volatile }

// place tells a step where it is, and where its branches may go.
func (e *Engine) place(env *vm.Env, in *instance) {
	// An engine with no hosts may yet load what an earlier one shipped.
	env.Host, env.Durable = e.options.Host, e.outlastsHosts(in.deployment)
	if e.hosts != nil {
		env.Hosts = e.hosts.List()
	}
}

// outlastsHosts reports whether the work of a lost host goes on elsewhere.
func (e *Engine) outlastsHosts(d *deployment) bool { return d.backend.durable && !e.volatile }

// callPartner makes a call from wherever it belongs.
func (e *Engine) callPartner(ctx context.Context, c *call) (*value.Message, error) {
	if e.remote(c) {
		return e.callFromHost(ctx, c)
	}
	return e.callBinding(ctx, c)
}

// remote reports whether a call is to be made from a host.
func (e *Engine) remote(c *call) bool {
	switch {
	case e.hosts == nil || c.deployment.atHome(c.Port):
		return false
	case c.Session != nil:
		return c.Session.Host != ""
	}
	return c.Host != ""
}

func (p *Process) atHome(port *vm.Port) bool { return p.AtHome != nil && p.AtHome[port.Index] }

// callFromHost makes a call from its host or, if that is lost and the call may be
// repeated, from another.
func (e *Engine) callFromHost(ctx context.Context, c *call) (*value.Message, error) {
	for {
		host := vm.StandIn(e.hosts.List(), c.Host)
		if c.Session != nil {
			host = c.Session.Host
		}
		if host == "" {
			return e.callBinding(ctx, c)
		}
		m, err := e.hosts.Call(ctx, host, c.deployment.Process, c.Call, c.uri())
		switch {
		case !errors.Is(err, ErrHostLost) || ctx.Err() != nil:
			return m, err
		case c.Session != nil:
			return nil, SessionOnLostHost(c.Call)
		case !e.outlastsHosts(c.deployment):
			return nil, value.Faultf(vm.HostLost(), "host %s was lost during a call to partner %s", host, c.Port.Link)
		case c.recovery().AtMostOnce:
			return nil, fmt.Errorf("host %s: %w", host, err)
		}
	}
}

// SessionOnLostHost returns the fault for a call that is pinned to a lost host.
func SessionOnLostHost(c vm.Call) error {
	return value.Faultf(vm.HostLost(), "host %s was lost, with the session of partner %s", c.Session.Host, c.Port.Link)
}

// Relay makes here, once, a call that an instance of p made on another machine.
// It is otherwise [Binding.Call].
func (e *Engine) Relay(ctx context.Context, p *Process, made vm.Call, id string) (*value.Message, error) {
	if !e.enter() {
		return nil, ErrShutdown
	}
	defer e.leave()
	made.Moved = true // Its branch may yet move, and make it again.
	c := &call{Call: made, deployment: &deployment{Process: p}, name: InstanceOfCall(id), trace: trace.From(ctx)}
	if c.routes = e.local(c); c.routes == nil {
		return e.callBinding(ctx, c)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	replies := make(chan reply, 2) // callLocal may report an error after the reply
	e.callLocal(ctx, c, func(r reply) { replies <- r })
	select {
	case r := <-replies:
		return r.message, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-e.ctx.Done():
		return nil, ErrShutdown
	}
}

// dispatchTrips is dispatch for shipments, which are among the instance's calls.
// Those that a loaded state has and that are not under way are given up, if they
// are this engine's to adopt.
func (e *Engine) dispatchTrips(in *instance, answers []vm.Input, effects *vm.Effects) {
	loaded, adopts := in.loaded || in.adopting, in.backend.node == nil || in.adopting
	for _, s := range effects.Shipments {
		in.track(s.ID, e.hosts.Ship(in.deployment.Process, in.name, s, e.mailbox(in)))
	}
	orders := effects.Orders
	if loaded {
		// Those that are under way may have missed an order.
		orders = in.state.Shipments()
		for id, c := range in.calls {
			if _, out := slices.BinarySearchFunc(orders, id, func(o vm.Order, id uint64) int { return cmp.Compare(o.ID, id) }); c.trip != nil && !out {
				in.withdraw(id)
			}
		}
	}
	for _, o := range orders {
		if c := in.calls[o.ID]; c != nil {
			c.trip.Order(o)
		} else if loaded && adopts {
			in.track(o.ID, NoTrip{})
			e.mailbox(in)(&vm.Lost{Shipment: o.ID, Reason: "the engine that shipped the branch is gone"})
		}
	}
	for _, a := range answers {
		if r, ok := a.(*vm.Report); ok && in.calls[r.Shipment] != nil {
			in.calls[r.Shipment].trip.Acknowledge()
		}
	}
	if e.hosts != nil {
		for _, hold := range effects.Closed {
			e.hosts.CloseSession(hold)
		}
	}
}

// mailbox returns a function that gives the instance an input, which outlasts a
// failed commit as an answer does.
func (e *Engine) mailbox(in *instance) func(vm.Input) {
	return func(input vm.Input) { e.send(in.backend, in.id, mail{answers: []vm.Input{input}}) }
}

func (in *instance) track(id uint64, t Trip) {
	if in.calls == nil {
		in.calls = map[uint64]*call{}
	}
	in.calls[id] = &call{trip: t, stop: t.Close}
}

// NoTrip stands for a shipment that is on no host, until its loss is committed.
type NoTrip struct{}

// Order implements [Trip].
func (NoTrip) Order(vm.Order) {}

// Acknowledge implements [Trip].
func (NoTrip) Acknowledge() {}

// Close implements [Trip].
func (NoTrip) Close() {}
