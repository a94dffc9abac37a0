// Package vmtest drives one instance of a program as an engine would, with a
// virtual clock, mock partners and a store in memory.
//
// It acts on a step's effects alone, and fails the test if they mislead it or
// break a promise of the machine. It knows no language.
package vmtest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

// Epoch returns the time at which every instance starts.
func Epoch() time.Time { return time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC) }

// maxSteps stops a test of an instance that never comes to rest.
const maxSteps = 1_000_000

// Options say how to drive an instance.
type Options struct {
	// Env is copied, and given a time and an instance. With no Budget, no step
	// is cut short; with no Addresses, every port has one.
	Env vm.Env
	// Reload has the instance loaded from the store before every step.
	Reload bool
	// Stepping has a debugger stop the instance at every point, and go on from there.
	Stepping bool
	// Partner returns what comes of a call, and how much later. If it is nil or
	// returns nil, nothing does.
	Partner func(vm.Call) (vm.Input, time.Duration)
}

// Instance is an instance and the world around it.
type Instance struct {
	Store Store
	// These are all that the instance has sent and reported.
	Replies []vm.Reply
	Calls   []vm.Call
	Events  []event.Event
	// Batches are the events as they would be stored.
	Batches [][]byte

	tb      testing.TB
	options Options
	state   *vm.State
	env     vm.Env

	wake      time.Time
	listening map[string][]string // route IDs, by key
	inbox     []*vm.Delivery
	pending   []pending // the earliest first
	requests  int
	trace     []line
}

// pending is what a partner has yet to say.
type pending struct {
	at    time.Time
	input vm.Input
}

// New returns an instance of p that has not started.
func New(tb testing.TB, p *vm.Program, o Options) *Instance {
	in := &Instance{tb: tb, options: o, state: vm.New(p), env: o.Env, listening: map[string][]string{}}
	in.env.Now, in.env.Instance = Epoch(), "test"
	in.env.Budget = cmp.Or(in.env.Budget, 1<<30)
	if in.env.Addresses == nil {
		for _, port := range p.Ports {
			in.env.Addresses = append(in.env.Addresses, "http://localhost/"+port.Link)
		}
	}
	return in
}

// State returns the instance as of its last step.
func (in *Instance) State() *vm.State { return in.state }

// Start starts the instance with no message, and runs it until it waits.
func (in *Instance) Start() { in.Apply(&vm.Start{}) }

// Send offers a message on a route. The first one starts the instance if
// nothing has; one that no activity waits for is kept until one does.
func (in *Instance) Send(routeID string, m *value.Message) {
	in.tb.Helper()
	route := in.state.Program().Route(routeID)
	if route == nil {
		in.tb.Fatalf("the program has no route %s", routeID)
	}
	var request string
	if route.Operation.Output != nil {
		in.requests++
		request = fmt.Sprint("#", in.requests)
	}
	if in.Store.Root == nil {
		in.Apply(&vm.Start{Route: route, Message: m, Request: request})
		return
	}
	match, err := route.Match(m)
	if err != nil {
		in.note("no match on %s: %v", routeID, err)
		return
	}
	d := &vm.Delivery{Message: m, Request: request, At: in.env.Now}
	for _, key := range match.Keys {
		d.To = append(d.To, vm.Address{Route: route, Key: key})
	}
	in.inbox = append(in.inbox, d)
	in.Advance(0)
}

// Apply gives the instance an input and runs it until it waits. It reports
// whether the input was taken.
func (in *Instance) Apply(input vm.Input) bool {
	in.tb.Helper()
	taken := len(in.Step(input).Refused) == 0
	in.Advance(0)
	return taken
}

// Advance moves the clock on by d, and runs all that falls due on the way.
func (in *Instance) Advance(d time.Duration) {
	in.tb.Helper()
	end := in.env.Now.Add(d)
	for steps := 0; in.next(end); steps++ {
		if steps == maxSteps {
			in.tb.Fatalf("the instance is still busy after %d steps", steps)
		}
	}
	in.env.Now = end
}

// Restart drops the instance from memory, and loads it again d later.
func (in *Instance) Restart(d time.Duration) {
	in.tb.Helper()
	in.load()
	in.env.Now = in.env.Now.Add(d)
	in.Advance(0)
}

// next takes the step that is due first, and reports false if none is by end.
func (in *Instance) next(end time.Time) bool {
	in.tb.Helper()
	now := in.env.Now
	if in.options.Stepping && in.state.Probe(0).Stop != nil {
		in.Step(vm.Proceed{Pace: vm.StepIn})
		return true
	}
	if !in.wake.IsZero() && !in.wake.After(now) {
		in.Step()
		return true
	}
	if i := slices.IndexFunc(in.inbox, in.listensFor); i >= 0 {
		d := in.inbox[i]
		in.inbox = slices.Delete(in.inbox, i, i+1)
		if len(in.Step(d).Refused) > 0 {
			in.tb.Fatalf("the instance refused a message that it listens for")
		}
		return true
	}
	at := in.wake
	if len(in.pending) > 0 {
		p := in.pending[0]
		if !p.at.After(now) {
			in.pending = in.pending[1:]
			in.Step(p.input)
			return true
		}
		if at.IsZero() || p.at.Before(at) {
			at = p.at
		}
	}
	if at.IsZero() || at.After(end) {
		return false
	}
	in.env.Now = at
	return true
}

func (in *Instance) listensFor(d *vm.Delivery) bool {
	return slices.ContainsFunc(d.To, func(to vm.Address) bool { return slices.Contains(in.listening[to.Key], to.Route.ID) })
}

// Step takes one step, commits it and acts on its effects.
func (in *Instance) Step(inputs ...vm.Input) vm.Effects {
	in.tb.Helper()
	if in.options.Reload && in.Store.Root != nil {
		in.load()
	}
	if len(inputs) > 0 && in.options.Stepping {
		if start, ok := inputs[0].(*vm.Start); ok {
			start.Debug = &vm.Debug{Step: true}
		}
	}
	effects := in.state.Step(&in.env, inputs...)
	if err := in.Store.Commit(in.state.Save()); err != nil {
		in.tb.Fatal(err)
	}
	in.wake = effects.Wake
	in.record(effects)
	in.subscribe(effects)
	for _, c := range effects.Calls {
		in.call(c)
	}
	return effects
}

func (in *Instance) load() {
	in.tb.Helper()
	state, err := in.Store.Load(in.state.Program())
	if err != nil {
		in.tb.Fatal(err)
	}
	in.state = state
}

func (in *Instance) subscribe(effects vm.Effects) {
	in.tb.Helper()
	for _, k := range effects.Keys {
		if in.listening[k.Key] = k.Listening; !k.Held && len(k.Listening) == 0 {
			delete(in.listening, k.Key)
		}
	}
	if effects.Status.Ended() && len(in.listening)+effects.Calling+effects.Parked > 0 {
		in.tb.Fatalf("the instance ended with the keys %q, %d calls out and %d parked",
			slices.Sorted(maps.Keys(in.listening)), effects.Calling, effects.Parked)
	}
}

func (in *Instance) call(c vm.Call) {
	if in.options.Partner == nil {
		return
	}
	input, after := in.options.Partner(c)
	if input == nil {
		return
	}
	at, i := in.env.Now.Add(after), len(in.pending)
	for i > 0 && in.pending[i-1].at.After(at) {
		i--
	}
	in.pending = slices.Insert(in.pending, i, pending{at, input})
}
