package app

import (
	"context"
	"errors"
	"time"
)

// settlePoll is how often Settle looks at the store.
const settlePoll = 2 * time.Millisecond

// Settle waits until no instance in the App's store has work to do or a call
// out, and, with alarms, until none has an alarm set either. Those that are
// still running then wait for a message from outside.
func (a *App) Settle(ctx context.Context, alarms bool) error {
	tick := time.NewTicker(settlePoll)
	defer tick.Stop()
	// Work can pass from one kind to another between two reads, so it takes two
	// quiet looks in a row.
	for quiet := 0; ; {
		busy, err := a.busy(ctx, alarms)
		if quiet++; busy {
			quiet = 0
		}
		if err != nil || quiet == 2 {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-tick.C:
		}
	}
}

func (a *App) busy(ctx context.Context, alarms bool) (bool, error) {
	s := a.options.Store
	calling, errCalls := s.Calling(ctx, 0, 1)
	ready, errKeys := s.Ready(ctx, 1)
	due, next, errDue := s.Due(ctx, time.Now(), 1, nil)
	return len(calling)+len(ready)+len(due) > 0 || alarms && !next.IsZero(), errors.Join(errCalls, errKeys, errDue)
}
