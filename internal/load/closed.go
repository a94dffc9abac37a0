package load

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// rampInterval is how often the number of users is brought into line with the plan.
const rampInterval = 5 * time.Millisecond

// backlog is how many users must be waiting to start for a starter to let the replies
// that have come go first. Otherwise a generator that is short of CPU would go on
// sending, and hold a connection and a stack for each reply that it has yet to read.
const backlog = 32

// A crowd is the users of a closed model on one host.
type crowd struct {
	*generator
	// wanted is how many users, from the first, may start instances now.
	wanted atomic.Int64
	// ready has those who would start an instance now. It has room for all.
	ready chan *user
	// left counts those who will never start another; gone is rung when it is all.
	left atomic.Int64
	gone chan struct{}
}

// A user runs one instance after another, and holds no goroutine between or during them.
type user struct {
	crowd      *crowd
	index      int64
	iterations int64
	// present is set from when the user is called until it steps back, as the plan
	// wants fewer. One who has left for good stays present.
	present atomic.Bool
	pause   *time.Timer
}

// keepUsers has users start instances until the plan is over or all have left.
func (g *generator) keepUsers(ctx context.Context) {
	c := &crowd{generator: g, ready: make(chan *user, g.share.Count), gone: make(chan struct{}, 1)}
	ctx, cancel := context.WithTimeout(ctx, g.plan.Duration())
	var starters sync.WaitGroup
	defer starters.Wait()
	defer cancel()
	width := runtime.GOMAXPROCS(0)
	if g.template.usesRows {
		width *= 8 // One may be waiting for a row from another host.
	}
	for range width {
		starters.Go(func() { c.start(ctx) })
	}
	users := make([]user, g.share.Count)
	for i := range users {
		users[i].crowd, users[i].index = c, int64(i)
	}
	tick := time.NewTicker(rampInterval)
	defer tick.Stop()
	for last := (queueLength{at: time.Now()}); c.left.Load() < g.share.Count && ctx.Err() == nil; {
		last = c.recordWaiting(last)
		wanted := g.share.below(g.plan.level(time.Since(g.began)))
		for i := c.wanted.Swap(wanted); i < wanted; i++ {
			users[i].call()
		}
		select {
		case <-tick.C:
		case <-c.gone:
		case <-ctx.Done():
		}
	}
}

// A queueLength is how many users were ready to start at some time.
type queueLength struct {
	users int
	at    time.Time
}

// recordWaiting records the wait of the ready users since the last look, which no
// latency includes. It goes by the shorter queue, so that a passing burst does not count.
func (c *crowd) recordWaiting(last queueLength) queueLength {
	now := queueLength{len(c.ready), time.Now()}
	if standing := min(last.users, now.users); standing > 0 {
		c.recorder.update(func(s *sample) { s.Waited += time.Duration(standing) * now.at.Sub(last.at) })
	}
	return now
}

// start starts the users who are ready. When woken, it first lets the other replies
// that have come be read, and then starts their users together: doing one kind of work
// at a time keeps its code in the processor's cache, which saves a third of the CPU.
func (c *crowd) start(ctx context.Context) {
	for ctx.Err() == nil {
		idle := len(c.ready) == 0
		select {
		case u := <-c.ready:
			if idle || len(c.ready) > backlog {
				runtime.Gosched()
			}
			u.start(ctx)
		case <-ctx.Done():
		}
	}
}

func (u *user) call() {
	if !u.present.Swap(true) {
		u.crowd.users.Add(1)
		u.crowd.ready <- u
	}
}

func (u *user) start(ctx context.Context) {
	c := u.crowd
	if u.index >= c.wanted.Load() {
		c.users.Add(-1)
		if u.present.Store(false); u.index < c.wanted.Load() { // The plan has turned just now.
			u.call()
		}
		return
	}
	u.iterations++
	b := blanks{user: c.share.First + u.index, iteration: u.iterations}
	if c.template.usesRows {
		rows := c.takeRows(ctx, 1)
		if len(rows) == 0 {
			u.leave()
			return
		}
		b.row = rows[0].Values
	}
	c.running.Add(1)
	c.launch(&instance{due: time.Now(), user: u}, b)
}

// rest follows each of the user's instances.
func (u *user) rest() {
	c := u.crowd
	if u.iterations == int64(c.plan.Iterations) {
		u.leave()
		return
	}
	think := c.plan.Think.draw()
	if think == 0 {
		c.ready <- u
		return
	}
	if u.pause == nil {
		u.pause = time.AfterFunc(Endless, func() { c.ready <- u })
	}
	u.pause.Reset(think)
}

func (u *user) leave() {
	c := u.crowd
	if c.users.Add(-1); c.left.Add(1) == c.share.Count {
		ring(c.gone)
	}
}
