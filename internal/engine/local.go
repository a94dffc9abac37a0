package engine

import (
	"context"
	"errors"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// local returns the routes at which this engine serves a call, or nil.
func (e *Engine) local(c *call) []*vm.Route {
	if remote := c.deployment.Remote; e.options.Local == nil || c.Port.Index < len(remote) && remote[c.Port.Index] {
		return nil
	}
	var err error
	defer e.rescue(&err, "resolving an address") // The call is then left to its binding.
	if routes := e.options.Local(c.deployment.Address(c.Call), c.Call); len(routes) > 0 {
		return routes
	}
	return nil
}

// callLocal delivers a call to a process of this engine. It returns once the
// message is accepted, so that a process that calls itself cannot fill its lane.
func (e *Engine) callLocal(ctx context.Context, c *call, finish func(reply)) {
	routes, repeat, err := e.shareLocal(ctx, c)
	if err != nil {
		finish(reply{err: err})
		return
	}
	f, m, err := e.open(Inbound{Routes: routes, Message: c.Message})
	if err != nil {
		m, err = asRepeat(f, c.Message, err)
	}
	if err != nil {
		finish(reply{err: err})
		return
	}
	m.trace, m.repeat = c.trace, repeat
	// What is in memory is lost along with whatever could make the call repeat,
	// but for a retry or a branch that moves.
	if repeat || f.versions[0].backend.durable || c.Moved || c.recovery().mayRepeat() {
		// The receipt must outlast any outage. It is not deleted with the answer,
		// as another attempt at the call could be under way even then.
		m.receipt = &store.Receipt{Key: c.key(), Expires: e.now().Add(config.Retention)}
	}
	wantsReply := c.Operation.Output != nil
	if err = e.persist(ctx, func() error { return e.stamp(m, wantsReply) }); err == nil {
		if wantsReply {
			waiting := e.callers.add(m.Request, finish)
			context.AfterFunc(ctx, func() { e.callers.remove(waiting) })
		}
		err = e.persist(ctx, func() error { return e.acceptAnew(f, m) })
	}
	if err != nil || !wantsReply {
		finish(reply{err: err})
	}
}

// acceptAnew accepts m under a new id, as an attempt that failed may have left an
// instance with the old one.
func (e *Engine) acceptAnew(f family, m *message) (err error) {
	if m.ID, err = e.ids.take(); err != nil {
		return e.backends[0].failed("reserve ids", err)
	}
	return e.accept(f, m)
}

// persist tries until the store works or ctx ends: an outage of the engine's own
// is no failure of the partner.
func (e *Engine) persist(ctx context.Context, try func() error) error {
	for delay := firstDelay; ; delay = min(2*delay, lastDelay) {
		err := try()
		if !errors.Is(err, ErrStore) || !pause(e.ctx, delay) || ctx.Err() != nil {
			return err
		}
	}
}
