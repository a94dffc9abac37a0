package engine

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/tutti/tutti/internal/testenv"
)

type expiry struct{ at time.Time }

func (e *expiry) expire() { e.at = time.Now() }

func TestEachDeadlineExpiresAtItsTimeUnlessDropped(t *testing.T) {
	testenv.Bubble(t, func(t *testing.T) {
		var ds deadlines
		defer ds.close()
		seconds := []int{5, 2, 9, 2, 1, 7, 3}
		all, expiries := make([]deadline, len(seconds)), make([]expiry, len(seconds))
		for i, s := range seconds {
			all[i] = deadline{at: time.Now().Add(time.Duration(s) * time.Second), owner: &expiries[i]}
			ds.set(&all[i])
		}
		dropped := map[int]bool{1: ds.drop(&all[1]), 4: ds.drop(&all[4])} // the timer is set for the latter
		time.Sleep(time.Minute)
		synctest.Wait()
		for i := range all {
			want := all[i].at
			if dropped[i] {
				want = time.Time{}
			}
			if !expiries[i].at.Equal(want) || dropped[i] != (i == 1 || i == 4) || ds.drop(&all[i]) {
				t.Errorf("deadline %d expired at %v; want %v", i, expiries[i].at, want)
			}
		}
	})
}
