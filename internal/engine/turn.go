package engine

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// The delays between attempts at an instance's failed work, doubling.
const (
	firstDelay = 50 * time.Millisecond
	lastDelay  = 5 * time.Second
)

// A turn gives an instance its mail: load, step, commit, and only then act.
type turn struct {
	*Engine
	in *instance
	mail

	taken   []int // for each job
	effects vm.Effects
	step    store.Step
	change  store.Change
	// read is when a node last made sure of the state, if it did in this turn.
	read time.Time

	// Room for what most turns have one of.
	room struct {
		env    vm.Env
		taken  [1]int
		inputs [1]vm.Input
		offers [1]offer
	}
}

// errInert says that an instance takes no mail, as it has ended or is stuck.
var errInert = errors.New("inert")

func (t *turn) take() {
	t.taken = append(t.room.taken[:0], make([]int, len(t.jobs))...)
	err := t.advance()
	if g := t.in.guest; g != nil {
		g.fail(err)
	} else if p, ok := errors.AsType[*panicError](err); ok {
		err = t.park(p)
	}
	in := t.in
	switch {
	case err == nil:
		in.delay = 0
	case errors.Is(err, ErrStore) && (t.start() == nil || in.doubt != nil):
		in.state = nil
		in.delay = min(max(2*in.delay, firstDelay), lastDelay)
		t.table.keep(in, t.answers)
	case errors.Is(err, errAgain):
		if in.state, in.delay = nil, 0; in.adopting {
			in.delay = firstDelay // No one else will ask for that again.
		}
		t.table.keep(in, t.answers)
	default:
		in.state, in.delay, in.adopting = nil, 0, false
		in.withdrawAll()
		if errors.Is(err, errInert) {
			err = errAgain
		}
	}
	in.tellFollower()
	for i, j := range t.jobs {
		j.done(result{t.taken[i], err})
	}
}

// start returns the message that the turn makes an instance for, or nil.
func (t *turn) start() *message {
	if len(t.jobs) == 0 || t.jobs[0].start == nil {
		return nil
	}
	return t.jobs[0].messages[0]
}

func (t *turn) advance() error {
	in := t.in
	if t.start() != nil {
		t.create(t.jobs[0].start)
	} else if err := t.load(); err != nil {
		return err
	}
	if len(t.answers) > 0 || slices.ContainsFunc(t.jobs, func(j job) bool { return !j.resend }) {
		before := in.state.Progress()
		if err := t.apply(); err != nil {
			return err
		}
		if err := t.commit(); err != nil {
			return err
		}
		t.noteGrowth(before)
		t.tellWatch()
		t.answer()
		if s := t.options.Simulation; s != nil {
			s.observe(in, t.effects.Events)
		}
	}
	t.dispatch(in, t.answers, &t.effects)
	if in.row.Status.Ended() {
		in.state.Release()
		in.state = nil
	}
	return nil
}

func (t *turn) create(d *deployment) {
	in := t.in
	in.row = store.Instance{ID: in.id, Token: newToken(), Process: d.process, Deployment: d.id}
	in.name, in.deployment, in.state = publicID(in.id, in.row.Token), d, vm.New(d.Program)
	t.step.Claims, in.follower = t.start().Claims, t.jobs[0].follower
}

func (t *turn) load() (err error) {
	in := t.in
	if n := in.backend.node; n != nil {
		if err := n.prepare(t); err != nil {
			return err
		}
	}
	if in.state != nil {
		return nil
	}
	if !in.backend.durable {
		return errInert
	}
	r, err := in.backend.store.Load(context.Background(), in.id)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return in.backend.failed("load an instance", err)
	}
	if in.doubt != nil && in.doubt.version == r.Version {
		t.callers.reply(in.doubt.replies)
	}
	// No one else sends the calls of a step that went through unseen, or those
	// that were dropped when the instance got stuck.
	in.adopting = in.adopting || r.Stuck || in.doubt != nil && in.doubt.sends && r.Version != in.row.Version
	in.doubt = nil
	if err != nil || r.Status.Ended() || r.Stuck && !slices.ContainsFunc(t.jobs, func(j job) bool { return j.operator }) {
		return errInert
	}
	in.row, in.name = r.Instance, publicID(r.ID, r.Token)
	if in.deployment, err = t.deployment(in.backend, r.Deployment); err != nil {
		return err
	}
	in.loaded, in.rootSize, in.size = true, len(r.Root), chunkBytes(r.Chunks)

	defer t.rescue(&err, "loading an instance")
	if in.state, err = vm.Load(in.deployment.Program, r.Root, r.Chunks); err != nil {
		return &panicError{err.Error()}
	}
	return nil
}

func chunkBytes(chunks []vm.Chunk) (n int) {
	for _, c := range chunks {
		n += len(c.Data)
	}
	return n
}

// An offer is an input that a job brought.
type offer struct {
	job     int
	message *message // nil for an operator's input
}

// apply steps the state, and makes the change that records the step.
func (t *turn) apply() (err error) {
	defer t.rescue(&err, "stepping an instance")
	in, d, o := t.in, t.in.deployment, &t.options
	if in.spent {
		t.cores <- struct{}{}
		defer func() { <-t.cores }()
	}
	inputs, offers := t.inputs()
	env := &t.room.env
	*env = vm.Env{
		Now: t.now(), Instance: in.name, Budget: o.StepBudget, Level: d.Level, Masked: d.Masked, Addresses: d.Addresses,
		Stateful: d.Stateful,
		MaxWidth: o.MaxWidth, MaxValueSize: o.MaxValueSize, MaxValueDepth: o.MaxValueDepth, MaxWork: o.MaxWork,
	}
	t.place(env, in)
	if in.row.Stuck {
		env.Budget = 0 // so that an operator can end it without running what panicked
	}
	t.effects = in.state.Step(env, inputs...)
	in.spent = t.effects.Wake.Equal(env.Now)

	refused := t.effects.Refused
	for i, o := range offers {
		if len(refused) > 0 && refused[0] == i {
			refused = refused[1:]
			t.refuse(o.message)
			continue
		}
		t.taken[o.job]++
		if o.message != nil {
			o.message.consume(&t.change)
		}
	}
	t.record(env.Now)
	return nil
}

// inputs returns the step's inputs, and where each but the answers came from.
func (t *turn) inputs() (inputs []vm.Input, offers []offer) {
	program := t.in.state.Program()
	inputs, offers = t.room.inputs[:0], t.room.offers[:0]
	for i, j := range t.jobs {
		if j.input != nil {
			inputs, offers = append(inputs, j.input), append(offers, offer{job: i})
		}
		for _, m := range j.messages {
			switch {
			case j.start != nil:
				inputs = append(inputs, &vm.Start{Route: program.Route(m.Start), Message: m.content, Request: m.Request, Trace: m.trace, Debug: m.debug()})
			case t.in.refusing && !m.fromInbox():
				t.refuse(m) // It must not overtake the one that was refused.
				continue
			default:
				inputs = append(inputs, m.delivery(program))
			}
			offers = append(offers, offer{i, m})
		}
	}
	return append(inputs, t.answers...), offers
}

// refuse has a message wait in the inbox, by the commit of this very step.
func (t *turn) refuse(m *message) {
	if m != nil {
		t.in.refusing = true
		m.post(&t.change, t.in.row.Process)
	}
}

func (t *turn) record(now time.Time) {
	in, effects := t.in, &t.effects
	row := t.write(now, effects.Status)
	row.Wake, row.Calling, row.Parked = effects.Wake, effects.Calling > 0, effects.Parked
	if f := in.state.Fault(); f != nil {
		row.Fault, row.Reason = f.Name.String(), f.Reason
		if d := in.deployment; effects.Status == vm.Faulted && f.Reason != "" && d.Program.Declares(d.Masked) {
			row.Reason = vm.Mask
		}
	}
	t.step.Keys, t.step.Events = effects.Keys, effects.Events
	if in.backend.durable || in.deployment.KeepLastState && effects.Status.Ended() {
		t.step.State = in.state.Save()
		in.rootSize = len(t.step.State.Root)
		in.size += chunkBytes(t.step.State.Put)
	}
	keepReplies(&t.change, effects.Replies)
}

// write has the change write the instance, and returns the new row to fill in.
func (t *turn) write(now time.Time, status vm.Status) *store.Instance {
	old, row := &t.in.row, &t.step.New
	*row = store.Instance{
		ID: old.ID, Token: old.Token, Process: old.Process, Deployment: old.Deployment, Started: old.Started,
		Version: rand.Int64() | 1, Status: status,
	}
	if old.Version == 0 {
		row.Started = now
	} else {
		t.step.Old = *old
	}
	if status.Ended() {
		row.Ended = now
	}
	t.change.Step = &t.step
	return row
}

func (t *turn) commit() error {
	if g := t.in.guest; g != nil {
		g.commit(t)
		return nil
	}
	n := t.in.backend.node
	if n != nil {
		n.announce(t)
	}
	err := t.in.backend.commit(&t.change)
	switch {
	case err == nil:
		t.in.row = t.step.New
		t.noteStep(t.in)
	case errors.Is(err, errInDoubt):
		t.in.doubt = &doubt{t.step.New.Version, t.effects.Replies, t.step.Sends}
	case n != nil && errors.Is(err, errAgain):
		n.contend(t)
	}
	return err
}

// answer sends a committed step's replies, and notes whose requests stay open.
func (t *turn) answer() {
	t.callers.reply(t.effects.Replies)
	if t.effects.Status.Ended() {
		return
	}
	for i, j := range t.jobs {
		for _, m := range j.messages[:min(t.taken[i], len(j.messages))] {
			if m.Request != "" {
				t.callers.taken(m.Request, t.in.id)
			}
		}
	}
}
