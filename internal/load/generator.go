package load

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/workbench"
)

// A generator starts one host's share of a plan, and records what happens.
type generator struct {
	plan     Plan
	share    share
	engine   *engine.Engine
	routes   []*vm.Route
	template *template
	bench    workbench.Service
	recorder recorder

	began time.Time
	// running counts the instances that have not ended, and users those who are
	// running one or thinking.
	running, users atomic.Int64
	// idle is rung when running falls to zero.
	idle chan struct{}
}

// run hands over a sample now and then, and returns when the plan is done and the
// instances have ended, or the graceful stop has passed, or ctx has ended.
func (g *generator) run(ctx context.Context, hand func(sample)) {
	g.began, g.idle = time.Now(), make(chan struct{}, 1)
	starting, stopStarting := context.WithCancel(ctx)
	defer stopStarting()
	g.engine.Observe(func(a engine.Attempt) {
		if g.recorder.attempt(a); g.plan.Model != Once && workbench.IsOutOfRows(a.Err) {
			g.recorder.update(func(s *sample) { s.OutOfRows = true })
			stopStarting()
		}
	})
	done := make(chan struct{})
	go func() {
		defer close(done)
		if g.plan.Model == Open {
			g.arrive(starting)
		} else {
			g.keepUsers(starting)
		}
		g.drain(ctx)
	}()
	tick := time.NewTicker(sampleInterval)
	defer tick.Stop()
	for {
		select {
		case due := <-tick.C:
			s := g.sample()
			s.Overdue = time.Since(due)
			hand(s)
		case <-done:
			return
		}
	}
}

func (g *generator) sample() sample {
	active := &g.users
	if g.plan.Model == Open {
		active = &g.running
	}
	return g.recorder.take(time.Since(g.began), active.Load())
}

func (g *generator) drain(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, g.plan.GracefulStop)
	defer cancel()
	for g.running.Load() > 0 && ctx.Err() == nil {
		select {
		case <-g.idle:
		case <-ctx.Done():
		}
	}
}

// An instance is one that the generator follows.
type instance struct {
	generator *generator
	due       time.Time
	// unpaidLag is how late it started, until its first call has been charged that.
	unpaidLag atomic.Int64
	refusal   error
	user      *user // nil in an open model
}

// launch starts an instance. The caller has counted it as running.
func (g *generator) launch(in *instance, b blanks) {
	in.generator = g
	lag := time.Since(in.due)
	g.recorder.update(func(s *sample) {
		if s.Instances.Started++; in.user == nil {
			s.Lag.add(lag)
			in.unpaidLag.Store(int64(lag))
		}
	})
	if err := g.engine.Launch(engine.Inbound{Routes: g.routes, Message: g.template.fill(&b)}, in); err != nil {
		in.end(Problem{Error: "it could not start: " + err.Error()})
	}
}

// Answered implements [engine.Follower].
func (in *instance) Answered(err error) { in.refusal = err }

// Ended implements [engine.Follower].
func (in *instance) Ended(status vm.Status, fault, reason string) {
	switch {
	case status == vm.Faulted:
		in.end(Problem{Error: "fault " + fault, Example: reason})
	case in.refusal != nil:
		p := describe(in.refusal)
		p.Error = "it answered with " + p.Error
		in.end(p)
	default:
		in.end(Problem{})
	}
}

func (in *instance) end(problem Problem) {
	g := in.generator
	g.recorder.ended(time.Since(in.due), problem)
	if g.running.Add(-1) == 0 {
		ring(g.idle)
	}
	if in.user != nil {
		in.user.rest()
	}
}

func ring(bell chan<- struct{}) {
	select {
	case bell <- struct{}{}:
	default:
	}
}

// takeRows returns up to n rows. None means that the host can start no more instances.
func (g *generator) takeRows(ctx context.Context, n int) []workbench.Row {
	rows, err := workbench.TakeRows(ctx, g.bench, n)
	if err == nil && len(rows) == 0 {
		g.recorder.update(func(s *sample) { s.OutOfRows = true })
	}
	return rows
}
