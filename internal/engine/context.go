package engine

import (
	"context"
	"time"

	"github.com/tutti/tutti/internal/trace"
)

// An attemptContext is the context of a call that has begun. It ends with the call,
// with its time limit, or with the engine. It makes a real context, with a timer and
// a channel, only for a binding that asks for Done.
type attemptContext call

func (c *attemptContext) Deadline() (time.Time, bool) { return c.deadline.at, true }

func (c *attemptContext) Done() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.made().Done()
}

func (c *attemptContext) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx == nil && !c.ended() {
		return nil
	}
	return c.made().Err()
}

func (c *attemptContext) Value(key any) any {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx == nil {
		return trace.With(c.engine.ctx, c.trace).Value(key)
	}
	return c.ctx.Value(key)
}

// AfterFunc does what [context.AfterFunc] does.
func (c *attemptContext) AfterFunc(f func()) (stop func() bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.hooked || c.ctx != nil || c.ended() {
		return context.AfterFunc(c.made(), f)
	}
	c.hook, c.hooked = f, true
	return func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		stopped := c.hook != nil
		c.hook = nil
		return stopped
	}
}

// ended and made need mu to be held.
func (c *attemptContext) ended() bool {
	return c.over || c.engine.ctx.Err() != nil || time.Until(c.deadline.at) <= 0
}

func (c *attemptContext) made() context.Context {
	if c.ctx == nil {
		c.ctx, c.stop = context.WithDeadline(trace.With(c.engine.ctx, c.trace), c.deadline.at)
		if c.over {
			c.stop()
		}
	}
	return c.ctx
}

// runHook is called, under mu, when the context has ended or is about to.
func (c *call) runHook() {
	if c.hook != nil {
		context.AfterFunc((*attemptContext)(c).made(), c.hook)
		c.hook = nil
	}
}

// interruptCalls follows the end of the engine's context.
func (e *Engine) interruptCalls() {
	for _, d := range e.deadlines.all() {
		if c, ok := d.owner.(*call); ok {
			c.mu.Lock()
			c.runHook()
			c.mu.Unlock()
		}
	}
}
