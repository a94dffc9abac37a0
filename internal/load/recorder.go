package load

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"sync"
	"time"

	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/workbench"
	"github.com/tutti/tutti/internal/xml/tree"
)

// sampleInterval is how often a recorder hands over what it has.
const sampleInterval = 250 * time.Millisecond

// A sample is what happened on one host in one interval.
type sample struct {
	// From and To count from the start of the run.
	From, To time.Duration
	Calls    []*callTally
	// Errors are those of calls, and Faults those that ended instances.
	Errors, Faults []Problem
	Instances      Instances
	// Took times the instances that ended, and Lag how late each began.
	Took, Lag tally
	// Active is the users, or in an open model the running instances, at its end.
	Active int64
	// Queued is how long a goroutine that could run waited for a core, on average.
	Queued time.Duration
	// Waited is the sum of the times for which users were ready, but not yet started.
	Waited time.Duration
	// Overdue is how long after its time the sample was taken.
	Overdue time.Duration
	// OutOfRows says that an instance was not started for want of a data row.
	OutOfRows bool
}

type callTally struct {
	Activity, Host string
	Times          tally
	Errors         int64
}

// A recorder fills samples. It is safe for concurrent use.
type recorder struct {
	host    string
	process tree.Name
	// patience is how long a call must have been out to fail by being cut off.
	patience time.Duration

	mu             sync.Mutex
	sample         sample
	calls          map[callKey]*callTally
	errors, faults workbench.Labelled[Problem]
	queue          runQueue
}

type callKey struct {
	program  *vm.Program
	activity int
	host     string
}

// errCutOff is the failure of a call that outlasted the graceful stop.
var errCutOff = errors.New("no answer by the end of the graceful stop")

func (r *recorder) attempt(a engine.Attempt) {
	if a.Call.Port.Type.Name == workbench.PortType() || errors.Is(a.Err, errCutOff) && a.Took < r.patience {
		return
	}
	if in, ok := a.Follower.(*instance); ok {
		a.Took += time.Duration(in.unpaidLag.Swap(0))
	}
	var problem Problem
	if a.Err != nil {
		problem = describe(a.Err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	key := callKey{a.Program, a.Call.Activity, a.Call.Host}
	t := r.calls[key]
	if t == nil {
		if r.calls == nil {
			r.calls = map[callKey]*callTally{}
		}
		t = &callTally{Activity: activityName(r.process, a.Program, a.Call), Host: cmp.Or(key.host, r.host)}
		r.calls[key], r.sample.Calls = t, append(r.sample.Calls, t)
	}
	if t.Times.add(a.Took); a.Err != nil {
		t.Errors++
		problem.Activity, problem.Count = t.Activity, 1
		count(&r.errors, problem)
	}
}

// activityName is what a report calls an invoke.
func activityName(main tree.Name, p *vm.Program, c *vm.Call) string {
	if site := p.Activity(c.Activity); site != nil && site.Name != "" {
		return qualified(main, p, site.Name)
	}
	return qualified(main, p, c.Port.Link+"."+c.Operation.Name)
}

func qualified(main tree.Name, p *vm.Program, name string) string {
	if p.Name != main {
		return p.Name.Local + "/" + name
	}
	return name
}

// ownEnd is the near end of a connection in an error, which differs each time.
var ownEnd = regexp.MustCompile(`\S+:\d+->`)

func describe(err error) Problem {
	if f, ok := errors.AsType[*value.Fault](err); ok {
		return Problem{Error: "fault " + f.Name.String(), Example: f.Reason}
	}
	return Problem{Error: ownEnd.ReplaceAllString(err.Error(), "")}
}

func count(problems *workbench.Labelled[Problem], p Problem) {
	label := p.Error
	if p.Activity != "" {
		label = p.Activity + "\x00" + p.Error
	}
	label, entry := problems.Entry(label)
	if entry.Count == 0 {
		*entry = Problem{Activity: p.Activity, Error: brief(p.Error), Example: brief(p.Example)}
		if label == workbench.Others {
			*entry = Problem{Error: label}
		}
	}
	entry.Count += p.Count
}

func brief(text string) string { return fmt.Sprintf("%.300s", text) }

func (r *recorder) update(change func(*sample)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.sample)
}

// ended records an instance, which failed unless the problem is zero.
func (r *recorder) ended(took time.Duration, problem Problem) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.sample.Took.add(took); problem.Error == "" {
		r.sample.Instances.Completed++
		return
	}
	r.sample.Instances.Failed++
	problem.Count = 1
	count(&r.faults, problem)
}

// take ends the sample at a time since the start, and begins the next.
func (r *recorder) take(at time.Duration, active int64) sample {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.sample
	s.To, s.Active, s.Queued = at, active, r.queue.meanWait()
	s.Errors, s.Faults = byCount(r.errors), byCount(r.faults)
	r.sample, r.calls, r.errors, r.faults = sample{From: at}, nil, nil, nil
	return s
}
