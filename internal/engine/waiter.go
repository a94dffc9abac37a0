package engine

import (
	"context"
	"fmt"
	"time"
)

// A waiter is a goroutine's means to wait for a reply. One that got its reply in
// time is used again.
type waiter struct {
	replies chan reply
	tell    func(reply)
	limit   deadline
}

func (e *Engine) newWaiter() *waiter {
	if w, ok := e.waiters.Get().(*waiter); ok {
		return w
	}
	w := &waiter{replies: make(chan reply, 2)} // for the reply, and the timeout
	w.tell, w.limit.owner = func(r reply) { w.replies <- r }, w
	return w
}

func (w *waiter) expire() { w.tell(reply{err: ErrTimeout}) }

// await returns the reply, or why it has given up. It takes w over.
func (e *Engine) await(ctx context.Context, w *waiter, limit time.Duration) (r reply, err error) {
	if s := e.options.Simulation; s != nil {
		return s.await(ctx, w, limit)
	}
	if len(w.replies) > 0 {
		defer e.waiters.Put(w)
		return <-w.replies, nil
	}
	w.limit.at = time.Now().Add(limit)
	e.deadlines.set(&w.limit)
	select {
	case r = <-w.replies:
	case <-ctx.Done():
		err = ctx.Err()
	case <-e.closed:
		err = fmt.Errorf("%w: the message was accepted, but there is no reply yet", ErrShutdown)
	}
	inTime := e.deadlines.drop(&w.limit)
	if err != nil && len(w.replies) > 0 {
		r, err = <-w.replies, nil
	}
	switch {
	case err == nil && inTime:
		e.waiters.Put(w)
	case r.err == ErrTimeout: //nolint:errorlint // It is the very one from expire.
		err = noReplyWithin(limit)
	}
	return r, err
}

func noReplyWithin(limit time.Duration) error {
	return fmt.Errorf("%w: the limit is %v (limits.caller_wait)", ErrTimeout, limit)
}
