package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/value"
)

// sendCall makes an attempt that a lane has admitted, and returns what this
// goroutine is to do next.
func (e *Engine) sendCall(c *call) task {
	answered, queued := e.attempt(c), e.lanes.next(c)
	if answered == nil {
		return task{call: queued}
	}
	if queued != nil {
		e.crew.start(task{call: queued})
	}
	return task{instance: answered}
}

// attempt sends a call, and returns when its lane may send another. If it returns
// the call's instance, that has the answer, and the caller must run it.
func (e *Engine) attempt(c *call) *instance {
	// A node that may have lost its lease may have lost the call with it.
	if n := c.deployment.backend.node; e.ctx.Err() != nil || n != nil && n.Leased(e.ctx) != nil {
		return nil
	}
	switch ctx := (*attemptContext)(c); {
	case !c.begin(e):
	case e.options.Simulation != nil && e.options.Simulation.intercept(c, c.limit(), c.finish):
	case c.routes != nil:
		e.callLocal(ctx, c, c.finish)
	default:
		return e.conclude(c, c.blameLimit(e.ask(ctx, c)))
	}
	return nil
}

// ask makes a call through its binding. If that ends the goroutine, as a failing
// test does, the call fails and its lane goes on.
func (e *Engine) ask(ctx context.Context, c *call) (r reply) {
	returned := false
	defer func() {
		if returned {
			return
		}
		if c.finish(reply{err: errors.New("its goroutine exited")}); c.lane != nil {
			e.crew.start(task{call: e.lanes.next(c)})
		}
	}()
	r.message, r.err = e.callPartner(ctx, c)
	if errors.Is(r.err, ErrUnread) && !c.recovery().AtMostOnce {
		r.message, r.err = e.callPartner(ctx, c)
	}
	returned = true
	return r
}

func (c *call) limit() time.Duration {
	return cmp.Or(c.recovery().Timeout, c.deployment.PartnerTimeout, config.PartnerTimeout)
}

// begin starts the clock of an attempt, and reports false if the call is over. The
// time limit holds even for a binding that ignores its context.
func (c *call) begin(e *Engine) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.over {
		return false
	}
	c.engine, c.sent = e, time.Now()
	c.deadline = deadline{at: c.sent.Add(c.limit()), owner: c}
	e.deadlines.set(&c.deadline)
	return true
}

// end reports false if the call was over already.
func (c *call) end() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.over {
		return false
	}
	c.over = true
	c.runHook()
	// The context of one that has expired ends by itself, with the right error.
	expired := c.engine != nil && !c.engine.deadlines.drop(&c.deadline)
	if c.stop != nil && !expired {
		c.stop()
	}
	return true
}

func (c *call) expire() {
	if s := c.engine.options.Simulation; s != nil {
		// The binding may return at once, and the clock must stand until the answer is in.
		s.add(1)
		defer s.add(-1)
	}
	c.engine.finish(c, reply{err: tooLate(c.limit())})
}

func (c *call) finish(r reply) { c.engine.finish(c, c.blameLimit(r)) }

// blameLimit replaces the error with which a binding gave up when its time ran out.
func (c *call) blameLimit(r reply) reply {
	if _, fault := errors.AsType[*value.Fault](r.err); r.err != nil && !fault && !time.Now().Before(c.deadline.at) {
		r.err = tooLate(c.limit())
	}
	return r
}

func tooLate(limit time.Duration) error {
	return fmt.Errorf("it did not answer within the limit of %v", limit)
}
