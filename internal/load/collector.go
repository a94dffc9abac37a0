package load

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/tutti/tutti/internal/workbench"
)

// A collector merges the samples of every host. It is safe for concurrent use.
type collector struct {
	mu                sync.Mutex
	all               calls
	activities, hosts map[string]*calls
	errors, faults    workbench.Labelled[Problem]
	instances         Instances
	took, lag         histogram
	timeline          timeline
	generators        map[string]*generatorState
	outOfRows         bool
}

type calls struct {
	times  histogram
	errors int64
}

type generatorState struct {
	strain
	active int64
}

func newCollector() *collector {
	return &collector{
		all: calls{times: fine()}, took: fine(), lag: fine(),
		activities: map[string]*calls{}, hosts: map[string]*calls{}, generators: map[string]*generatorState{},
	}
}

func entry(m map[string]*calls, name string) *calls {
	if m[name] == nil {
		m[name] = &calls{times: fine()}
	}
	return m[name]
}

func (c *collector) add(host string, s sample) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, t := range s.Calls {
		for _, into := range []*calls{&c.all, entry(c.activities, t.Activity), entry(c.hosts, t.Host)} {
			into.times.add(t.Times)
			into.errors += t.Errors
		}
	}
	for _, p := range s.Errors {
		count(&c.errors, p)
	}
	for _, p := range s.Faults {
		count(&c.faults, p)
	}
	n := &c.instances
	n.Started, n.Dropped = n.Started+s.Instances.Started, n.Dropped+s.Instances.Dropped
	n.Completed, n.Failed = n.Completed+s.Instances.Completed, n.Failed+s.Instances.Failed
	n.Unfinished = n.Started - n.Completed - n.Failed
	c.took.add(s.Took)
	c.lag.add(s.Lag)
	c.timeline.add(s)
	c.outOfRows = c.outOfRows || s.OutOfRows
	if c.generators[host] == nil {
		c.generators[host] = new(generatorState)
	}
	c.generators[host].add(s)
	c.generators[host].active = s.Active
}

func (c *calls) summary(elapsed time.Duration) Calls {
	rate := float64(c.times.count) / max(elapsed, time.Microsecond).Seconds()
	return Calls{Calls: c.times.count, Errors: c.errors, Rate: rate, Latency: c.times.summary()}
}

func summaries(m map[string]*calls, elapsed time.Duration) map[string]Calls {
	all := map[string]Calls{}
	for name, c := range m {
		all[name] = c.summary(elapsed)
	}
	return all
}

// Progress is how a run stands.
type Progress struct {
	Elapsed time.Duration
	// Done is from 0 to 1, or negative if the end cannot be foreseen.
	Done      float64
	Active    int64
	Instances Instances
	Calls
	Activities map[string]Calls
	// Problem is the most frequent error, if there is any.
	Problem Problem
}

func (c *collector) progress(plan Plan, elapsed time.Duration) Progress {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := Progress{Elapsed: elapsed, Done: -1, Instances: c.instances, Calls: c.all.summary(elapsed), Activities: summaries(c.activities, elapsed)}
	if d := plan.Duration(); d < Endless {
		p.Done = min(1, float64(elapsed)/float64(d))
	}
	if plan.Model == Closed && plan.Iterations > 0 {
		p.Done = max(p.Done, float64(c.took.count)/plan.Peak()/float64(plan.Iterations))
	}
	for _, g := range c.generators {
		p.Active += g.active
	}
	if problems := byCount(c.errors); len(problems) > 0 {
		p.Problem = problems[0]
	}
	return p
}

func byCount(problems workbench.Labelled[Problem]) []Problem {
	list := problems.InOrder()
	slices.SortStableFunc(list, func(p, q Problem) int { return cmp.Compare(q.Count, p.Count) })
	return list
}

// result fills in what the samples say. Every one of hosts is listed, even with no call.
func (c *collector) result(r *Result, elapsed time.Duration, hosts []string, thresholds []Threshold) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, host := range hosts {
		entry(c.hosts, host)
	}
	r.Seconds, r.Calls = elapsed.Seconds(), c.all.summary(elapsed)
	r.Activities, r.Hosts = summaries(c.activities, elapsed), summaries(c.hosts, elapsed)
	r.Problems, r.Faults = byCount(c.errors), byCount(c.faults)
	r.Instances, r.InstanceTime, r.StartLag = c.instances, c.took.summary(), c.lag.summary()
	r.Timeline, r.Distribution = c.timeline.points(elapsed, r.Calls.Calls), distribution(&c.all.times)
	r.Thresholds = []Judgement{}
	for _, t := range thresholds {
		r.Thresholds = append(r.Thresholds, t.judge(c, elapsed))
	}

	warnings := exhaustion(r.Problems)
	for _, host := range slices.Sorted(maps.Keys(c.generators)) {
		warnings = append(warnings, c.generators[host].warnings(host)...)
	}
	r.Bottleneck, r.Warnings = len(warnings) > 0, append(r.Warnings, warnings...)
	if n := c.instances.Dropped; n > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%d arrivals could not start, so the target got less than the planned rate: "+
			"the running instances were at their limit (--max-active), or the generator fell behind.", n))
	}
	if c.outOfRows {
		r.Warnings = append(r.Warnings, "The data rows ran out, and then no more instances started. --reuse-rows starts again at the first.")
	}
}

// distribution returns percentiles that come ever closer to 100, twenty for each
// further nine, for as long as there are calls enough to tell them apart.
func distribution(h *histogram) []Quantile {
	quantiles := []Quantile{}
	for i := 0; math.Pow(10, float64(i)/20) <= float64(h.count); i++ {
		p := 100 - 100*math.Pow(10, -float64(i)/20)
		quantiles = append(quantiles, Quantile{p, h.percentile(p)})
	}
	return quantiles
}
