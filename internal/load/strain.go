package load

import (
	"fmt"
	"math"
	"runtime/metrics"
	"slices"
	"strings"
	"time"
)

// A runQueue reads how long goroutines wait for a core.
type runQueue struct{ seen []uint64 }

// meanWait returns the mean of the waits since it was last called.
func (q *runQueue) meanWait() time.Duration {
	reading := []metrics.Sample{{Name: "/sched/latencies:seconds"}}
	metrics.Read(reading)
	h := reading[0].Value.Float64Histogram()
	var waits, total float64
	for i, before := range q.seen {
		if n := float64(h.Counts[i] - before); !math.IsInf(h.Buckets[i], 0) {
			waits, total = waits+n, total+n*h.Buckets[i]
		}
	}
	q.seen = h.Counts
	return time.Duration(total / max(waits, 1) * float64(time.Second))
}

const (
	// handovers is how often a call passes from one goroutine to another while it is timed.
	handovers = 4
	// Waiting for a core matters from this part of a call's time, and this long.
	queuedShare = 4
	queuedFloor = 400 * time.Microsecond
	// overdueFloor is more than an idle machine's timers are late by.
	overdueFloor = 5 * time.Millisecond
	// lateStart is a mean lag that no timer's coarseness explains.
	lateStart = 20 * time.Millisecond
	// Users' waiting to start matters from this part of their time.
	waitedShare = 4
	// A host is a bottleneck if it is strained in one of this many intervals.
	strainedShare = 4
)

// strain is the evidence that a host's generator, not the target, set the pace.
type strain struct{ intervals, queued, late, waited int }

func (s *strain) add(in sample) {
	var calls int64
	var took time.Duration
	for _, c := range in.Calls {
		calls, took = calls+c.Times.Count, took+c.Times.Sum
	}
	if calls == 0 && in.Lag.Count == 0 && in.Waited == 0 {
		return
	}
	s.intervals++
	// The runtime cannot see its threads wait for the system, but a late sample can.
	delay := handovers * in.Queued
	if in.Overdue > overdueFloor {
		delay = max(delay, in.Overdue)
	}
	if calls > 0 && delay > queuedFloor && delay > took/time.Duration(calls)/queuedShare {
		s.queued++
	}
	if in.Lag.Count > 0 && in.Lag.Sum/time.Duration(in.Lag.Count) > lateStart {
		s.late++
	}
	if in.Waited > time.Duration(in.Active)*(in.To-in.From)/waitedShare {
		s.waited++
	}
}

func (s *strain) warnings(host string) (warnings []string) {
	add := func(n int, what string) {
		if n >= 2 && n*strainedShare >= s.intervals {
			warnings = append(warnings, fmt.Sprintf("The load generator on %s was the bottleneck for %d%% of the run: %s. Add hosts or cores.",
				host, 100*n/s.intervals, what))
		}
	}
	add(s.queued, "it was short of CPU, and the latencies include its own queueing")
	add(s.late, "it started instances late, and the latencies include that")
	add(s.waited, "users waited for it to start their instances, so the target got less than the planned load")
	return warnings
}

// exhaustion returns a warning if calls failed for want of the generator's own sockets.
func exhaustion(problems []Problem) []string {
	if slices.ContainsFunc(problems, func(p Problem) bool {
		return strings.Contains(p.Error, "too many open files") || strings.Contains(p.Error, "cannot assign requested address")
	}) {
		return []string{"The load generator was the bottleneck: it ran out of sockets. Raise its limits of open files and ports, or add hosts."}
	}
	return nil
}
