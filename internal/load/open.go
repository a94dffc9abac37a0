package load

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/tutti/tutti/internal/workbench"
)

const (
	// rowLead is for how long ahead a host of an open model takes rows.
	rowLead = 50 * time.Millisecond
	// behind is the lateness from which arrivals are started on every core.
	behind = 3 * time.Millisecond
	// stallShare has slow first steps hold up the schedule for one part in so many, at most.
	stallShare = 1000
	// overtime is how long past the end of the schedule a late arrival may still start.
	overtime = time.Second
)

type arrival struct {
	due time.Time
	blanks
}

// arrive starts instances on the plan's schedule. One that is late starts as soon
// as it can, and its times still count from when it was due.
func (g *generator) arrive(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var rows <-chan workbench.Row
	if g.template.usesRows {
		rows = g.feedRows(ctx)
	}
	arrivals, stop := g.startArrivals()
	defer stop()

	limit, last := g.share.of(g.plan.MaxActive), g.began.Add(g.plan.Duration()+overtime)
	var handOverUntil time.Time
	for i := range g.share.Count {
		a := arrival{g.began.Add(g.plan.timeOf(g.share.position(i))), blanks{user: g.share.First + i, iteration: 1}}
		switch {
		case !sleepUntil(ctx, a.due):
			return
		case time.Now().After(last):
			g.drop(g.share.Count - i)
			return
		case g.running.Load() >= limit:
			g.drop(1)
			continue
		case rows != nil:
			row, ok := <-rows
			if !ok {
				return
			}
			a.row = row.Values
		}
		g.running.Add(1)
		now := time.Now()
		if now.Sub(a.due) >= behind || now.Before(handOverUntil) {
			arrivals <- a
			continue
		}
		g.launch(&instance{due: a.due}, a.blanks) // To wake another goroutine would cost more.
		if took := time.Since(now); took >= behind {
			handOverUntil = now.Add(took * stallShare)
		}
	}
	sleepUntil(ctx, g.began.Add(g.plan.Duration()))
}

// startArrivals returns a channel whose arrivals are started on every core.
func (g *generator) startArrivals() (arrivals chan<- arrival, stop func()) {
	cores := runtime.GOMAXPROCS(0)
	queue := make(chan arrival, 16*cores)
	var starters sync.WaitGroup
	for range max(cores, 2) { // Even on one core, a slow step is not to keep the next waiting.
		starters.Go(func() {
			for a := range queue {
				g.launch(&instance{due: a.due}, a.blanks)
			}
		})
	}
	return queue, func() {
		close(queue)
		starters.Wait()
	}
}

func (g *generator) drop(n int64) { g.recorder.update(func(s *sample) { s.Instances.Dropped += n }) }

// feedRows takes no more rows than the host has arrivals, so it starves no other host.
func (g *generator) feedRows(ctx context.Context) <-chan workbench.Row {
	batch := max(1, g.share.of(int(g.plan.Peak()*rowLead.Seconds())))
	feed := make(chan workbench.Row, batch)
	go func() {
		defer close(feed)
		for left := g.share.Count; left > 0; {
			rows := g.takeRows(ctx, int(min(left, batch)))
			if len(rows) == 0 {
				return
			}
			for _, row := range rows {
				select {
				case feed <- row:
					left--
				case <-ctx.Done():
					return
				}
			}
		}
	}()
	return feed
}

// sleepUntil reports false if ctx has ended.
func sleepUntil(ctx context.Context, t time.Time) bool {
	if d := time.Until(t); d < behind {
		time.Sleep(d) // It is too short to be worth interrupting.
	} else {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}
