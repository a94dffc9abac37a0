package engine

import (
	"context"
	"runtime"
	"time"

	"github.com/tutti/tutti/internal/store"
)

// sweepTimers steps each instance whose wake time has come. One that spent its
// budget is due at once, and so comes behind all that were due before.
func (e *Engine) sweepTimers(b *backend) {
	s := newSweep[store.ID](e, &b.timers)
	s.run(func(now time.Time) (time.Time, error) {
		// Under a backlog, let the goroutines that are ready run before more steps are handed out.
		runtime.Gosched()
		due, next, err := b.store.Due(context.Background(), now, s.limit(), e.catalog.brokenIn(b))
		if err != nil {
			return time.Time{}, b.failed("list due instances", err)
		}
		for _, id := range due {
			if s.free(id) {
				e.send(b, id, mail{jobs: []job{{done: s.handOut(id, nil)}}})
			}
		}
		return next, nil
	})
}
