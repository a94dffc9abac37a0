package engine

import (
	"container/list"
	"slices"
	"sync"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// An instance is what the engine holds of one that is busy, has calls out or is
// cached. Of any other it holds nothing.
type instance struct {
	id      store.ID
	backend *backend

	// Under table.mu.
	mail    mail
	running bool          // a goroutine is taking turns with it
	cached  *list.Element // its place in table.idle

	// These belong to the running goroutine, and to the table if there is none.
	row        store.Instance
	name       string // the public id
	deployment *deployment
	state      *vm.State // nil if it must be loaded
	size       int       // at least that of its chunks in the store
	rootSize   int
	calls      map[uint64]*call // from sending until the answer is committed
	loaded     bool             // calls has not been compared with the state since
	adopting   bool             // every call in the state is to be sent from here
	spent      bool             // its last step ran out of budget
	refusing   bool             // it has refused a message since it was last idle
	doubt      *doubt
	follower   Follower // or nil
	guest      *Guest   // nil at home
	onward     *call    // admitted in this turn, and not yet with a goroutine
	// delay, unless zero, is how long to wait before trying again what failed.
	delay time.Duration
	retry *time.Timer
}

// A doubt is a step whose commit failed, and may have gone through.
type doubt struct {
	version int64
	replies []vm.Reply
	sends   bool
}

// mail is what an instance has yet to be given.
type mail struct {
	jobs []job
	// answers end calls. No one else holds them, so they outlast a failed commit.
	answers []vm.Input
}

// A job is work for an instance that someone awaits, and can ask for again. One
// that holds nothing lets time pass.
type job struct {
	// messages have the same addresses, and are in order.
	messages []*message
	// start, if not nil, is the version of which the one message starts this instance.
	start *deployment
	// follower, if not nil, is for the instance that is started.
	follower Follower
	// operator says that a person asks, so that even a stuck instance is stepped.
	// input may be nil.
	operator bool
	input    vm.Input
	// resend asks for no step, but only that unanswered calls are under way.
	resend bool
	duty   duty

	// done is called once, and must not block.
	done func(result)
}

func (j job) terminates() bool {
	_, ok := j.input.(*vm.Terminate)
	return ok
}

type result struct {
	// taken counts the job's messages, or input, that the instance did not refuse.
	taken int
	err   error
}

// table has the instances in memory, and keeps the idle ones within bounds.
type table struct {
	mu        sync.Mutex
	instances map[store.ID]*instance
	idle      list.List // of durable instances with a state, the latest first
	idleBytes int
	maxIdle   int
	// wake gives an instance a turn with whatever mail it has.
	wake func(*backend, store.ID)
}

// minIdle instances stay cached whatever their size, or each answer to a very
// wide loop would load all of it.
const minIdle = 16

func (t *table) init(maxIdle int, wake func(*backend, store.ID)) {
	t.instances, t.maxIdle, t.wake = map[store.ID]*instance{}, maxIdle, wake
}

// put adds mail, and returns the instance if the caller must now run it.
func (t *table) put(b *backend, id store.ID, m mail) *instance {
	t.mu.Lock()
	defer t.mu.Unlock()
	in := t.instances[id]
	if in == nil {
		in = &instance{id: id, backend: b, mail: m, running: true}
		t.instances[id] = in
		return in
	}
	in.mail.jobs = append(in.mail.jobs, m.jobs...)
	if in.mail.answers == nil {
		in.mail.answers = slices.Clip(m.answers)
	} else {
		in.mail.answers = append(in.mail.answers, m.answers...)
	}
	if in.running {
		return nil
	}
	in.running = true
	t.uncache(in)
	return in
}

// take returns the mail for one step.
func (t *table) take(in *instance) mail {
	t.mu.Lock()
	defer t.mu.Unlock()
	m, n := in.mail, inOrder(in.mail.jobs)
	in.mail = mail{}
	if n < len(m.jobs) {
		m.jobs, in.mail.jobs = m.jobs[:n:n], m.jobs[n:]
	}
	return m
}

// inOrder says how many jobs can share a step. If two messages to one address
// had something else between them, the first might be refused and the second
// taken, so the step ends before the second.
func inOrder(jobs []job) int {
	var passed [][]store.Address
	var last []store.Address
	for i, j := range jobs {
		var to []store.Address
		if len(j.messages) > 0 {
			to = j.messages[0].To
		}
		if slices.Equal(to, last) {
			continue
		}
		if slices.ContainsFunc(passed, func(p []store.Address) bool { return slices.Equal(p, to) }) {
			return i
		}
		if last != nil {
			passed = append(passed, last)
		}
		last = to
	}
	return len(jobs)
}

// keep puts back answers that were not committed.
func (t *table) keep(in *instance, answers []vm.Input) {
	t.mu.Lock()
	defer t.mu.Unlock()
	in.mail.answers = append(answers, in.mail.answers...)
}

// rest ends a run of turns, unless there is more to do at once.
func (t *table) rest(in *instance) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(in.mail.jobs) > 0 || len(in.mail.answers) > 0 && in.delay == 0 {
		return false
	}
	if in.running, in.refusing = false, false; len(in.calls) == 0 {
		in.calls = nil // It may wait for long.
	}
	if in.retry != nil {
		in.retry.Stop()
		in.retry = nil
	}
	if in.delay > 0 {
		in.retry = time.AfterFunc(in.delay, func() { t.wake(in.backend, in.id) })
	}
	if in.state == nil || !in.backend.durable {
		t.release(in)
		return true
	}
	in.cached = t.idle.PushFront(in)
	t.idleBytes += in.size + in.rootSize
	for t.idle.Len() > t.maxIdle || t.idle.Len() > minIdle && t.idleBytes > config.CacheBytes {
		oldest := t.idle.Back().Value.(*instance)
		t.uncache(oldest)
		oldest.state = nil
		t.release(oldest)
	}
	return true
}

func (t *table) uncache(in *instance) {
	if in.cached != nil {
		t.idle.Remove(in.cached)
		t.idleBytes -= in.size + in.rootSize
		in.cached = nil
	}
}

// release forgets an idle instance if the store knows all that there is to know.
func (t *table) release(in *instance) {
	if in.state == nil && len(in.calls) == 0 && in.delay == 0 {
		delete(t.instances, in.id)
	}
}

// send gives an instance mail. It reports false if the engine is closing.
func (e *Engine) send(b *backend, id store.ID, m mail) bool {
	in, sent := e.offer(b, id, m)
	if in != nil {
		e.runAside(in)
	}
	return sent
}

// offer is send, but returns the instance if the caller must now run it.
func (e *Engine) offer(b *backend, id store.ID, m mail) (in *instance, sent bool) {
	if !e.enter() {
		return nil, false
	}
	if in = e.table.put(b, id, m); in == nil {
		e.leave()
	}
	return in, true
}

// An errand is a job that a goroutine waits for.
type errand struct {
	job    [1]job
	result result
	done   sync.WaitGroup
}

// perform does a job and waits for it. If the instance is idle, the step runs in
// this goroutine. The caller must have entered the engine.
func (e *Engine) perform(b *backend, id store.ID, j job) result {
	r := &errand{job: [1]job{j}}
	r.done.Add(1)
	r.job[0].done = func(outcome result) {
		r.result = outcome
		r.done.Done()
	}
	if in := e.table.put(b, id, mail{jobs: r.job[:]}); in != nil {
		more, onward := e.takeTurn(in)
		if onward != nil {
			e.crew.start(task{call: onward})
		}
		if more {
			e.work.Add(1)
			e.runAside(in)
		}
	}
	r.done.Wait()
	return r.result
}

// run takes turns until the instance is idle, and then leaves the engine.
func (e *Engine) run(in *instance) {
	if onward := e.takeTurns(in); onward != nil {
		e.crew.start(task{call: onward})
	}
}

// takeTurns is run, but returns a call of the last turn for the caller to send, or nil.
func (e *Engine) takeTurns(in *instance) *call {
	defer e.leave()
	for {
		more, onward := e.takeTurn(in)
		if !more {
			return onward
		}
		if onward != nil {
			e.crew.start(task{call: onward})
		}
	}
}

// turns are large, and each is over when the next begins.
var turns = sync.Pool{New: func() any { return new(turn) }}

// takeTurn reports whether the instance needs another. The caller must see that
// the call, if there is one, is sent.
func (e *Engine) takeTurn(in *instance) (more bool, onward *call) {
	t := turns.Get().(*turn)
	t.Engine, t.in, t.mail = e, in, e.table.take(in)
	t.take()
	*t = turn{}
	turns.Put(t)
	onward, in.onward = in.onward, nil
	return !e.table.rest(in), onward
}
