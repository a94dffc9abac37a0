package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/store/memory"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/workbench"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// Epoch is where the clock starts, unless a file says otherwise.
func Epoch() time.Time { return time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC) }

// Forever is the limit of a wait that something else will end.
const Forever = 250 * 365 * 24 * time.Hour

// patience is the real time for which Go code may hold up a test that has no limit
// of its own.
const patience = 10 * time.Second

// Rig is an engine on a virtual clock. The goroutine that opens it is a member of
// its simulation.
type Rig struct {
	App *app.App
	*engine.Simulation
	Coverage *Coverage

	stop    context.CancelCauseFunc
	stopped func()
	// online says that calls may leave, through the program's own HTTP client.
	online bool

	mu        sync.Mutex
	mocks     []*mock
	calls     []Call
	instances []*Instance
	byID      map[string]*Instance
	failure   error
	story     story
}

// Call is one attempt at a call to a partner.
type Call struct {
	vm.Call
	Caller *vm.Program
}

// Open returns a rig with the definitions and the processes of o deployed. It must
// be closed. The simulation stops, with its cause, when ctx ends. The mocked
// names are as for [Rig.Calls].
func Open(ctx context.Context, o app.Options, definitions []*deploy.Definition, start time.Time, mocked ...string) (*Rig, error) {
	r := &Rig{
		Simulation: engine.NewSimulation(start), Coverage: new(Coverage),
		online: o.Transport != nil, byID: map[string]*Instance{}, story: story{start: start},
	}
	if _, limited := ctx.Deadline(); !limited {
		r.Patience = patience
	}
	r.Mock, r.Observe = r.answer, r.observe
	r.Mocked = func(p *vm.Program, port *vm.Port) bool {
		return slices.ContainsFunc(port.Type.Operations, func(o *wsdl.Operation) bool {
			return slices.ContainsFunc(mocked, endpoint{p, port, o}.isNamed)
		})
	}
	for _, fsys := range o.Processes {
		own, findings := o.ReadFS(fsys)
		if findings.HasErrors() {
			return nil, findings.Err()
		}
		definitions = slices.Concat(definitions, own)
	}
	r.App = app.New(r.confine(o))
	findings, err := r.App.Deploy(ctx, definitions, false)
	if err = cmp.Or(err, findings.Err()); err == nil {
		err = r.App.Start(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, r.App.Close(context.WithoutCancel(ctx)))
	}
	for _, d := range definitions {
		r.Coverage.of(d.Program)
	}
	var driver sync.WaitGroup
	ctx, r.stop = context.WithCancelCause(ctx)
	r.stopped = driver.Wait
	driver.Go(func() {
		// A test that expects an error of its call must not pass on this one.
		if err := r.Run(ctx); errors.Is(err, engine.ErrStalled) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.fail(err)
		}
	})
	return r, nil
}

// confine keeps a test from touching a real store or listener. State still goes
// through its stored format, and can be read after an instance has ended.
func (r *Rig) confine(o app.Options) app.Options {
	c := *cmp.Or(o.Config, &config.Config{})
	c.Listeners, c.Flags.InMemory, c.Flags.Events.Level = nil, new(false), max(o.Events, event.LevelActivity).String()
	o.Config, o.Store, o.Simulation, o.NeedsOutcomes = &c, memory.New(), r.Simulation, true
	o.Logger = slog.New(storyHandler{r})
	return o
}

// Close stops the engine, and returns what went wrong outside any assertion, such
// as a call that nothing answers.
func (r *Rig) Close() error {
	r.stop(nil)
	r.stopped()
	ctx, cancel := context.WithTimeout(context.Background(), patience) // A session's handler may never return.
	defer cancel()
	return errors.Join(r.App.Close(ctx), r.takeFailure())
}

func (r *Rig) takeFailure() (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	err, r.failure = r.failure, nil
	return err
}

// fail notes the first of some errors. It needs r.mu.
func (r *Rig) fail(err error) { r.failure = cmp.Or(r.failure, err) }

// answer notes a call, and gives it to the first mock that takes it.
func (r *Rig) answer(c engine.MockCall) (engine.MockAnswer, bool) {
	if f := flow.Of(c.Caller); f != nil && f.Performs(c.Port) {
		return engine.MockAnswer{}, false
	}
	now := r.Now()
	r.mu.Lock()
	defer r.mu.Unlock()
	call := Call{c.Call, c.Caller}
	if r.calls = append(r.calls, call); len(r.calls) > config.MaxScenarioCalls {
		r.stop(fmt.Errorf("the processes have made more calls than the limit of %d for one test", config.MaxScenarioCalls))
	}
	r.story.add(now, "%s calls %s.%s", c.Caller.Name.Local, c.Port.Link, c.Operation.Name)
	for _, m := range r.mocks {
		if answer, taken, err := m.take(call); err != nil {
			r.fail(err)
			return engine.MockAnswer{Err: err}, true
		} else if taken {
			return answer, true
		}
	}
	if r.takeReport(call, now) {
		return engine.MockAnswer{}, true
	}
	if (c.Local || app.IsGo(c.To) || r.online) && c.Port.Type.Name != workbench.PortType() {
		return engine.MockAnswer{}, false
	}
	err := fmt.Errorf("%s: %s calls %s.%s, which no mock, binding or deployed process answers: %s",
		positionOf(c.Caller.Activity(c.Activity)), c.Caller.Name.Local, c.Port.Link, c.Operation.Name, show(bodyOf(c.Message, c.Operation.Input)))
	r.fail(err)
	return engine.MockAnswer{Err: errors.New("nothing answers it in this test")}, true
}

// Calls returns those that a name such as warehouse.perform stands for, in order.
// It is an error if no process has such a partner.
func (r *Rig) Calls(name string) ([]Call, error) {
	p, err := r.partner(name)
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.calls), func(c Call) bool { return !p.gets(c) }), err
}

// Story returns the latest things that happened, one to a line.
func (r *Rig) Story() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.story.String()
}

func (r *Rig) tell(format string, args ...any) {
	now := r.Now()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.story.add(now, format, args...)
}

func (r *Rig) observe(p *vm.Program, id string, batch []byte) {
	events, err := p.Events(id, batch)
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil {
		r.fail(err)
	}
	in := r.byID[id]
	if in == nil {
		in = &Instance{ID: id, Program: p, Status: vm.Running, runs: map[string]int{}, states: map[uint64]string{}}
		r.byID[id], r.instances = in, append(r.instances, in)
	}
	covered := r.Coverage.of(p)
	for i := range events {
		in.note(&events[i])
		covered.note(&events[i], in.states[events[i].Run])
		r.story.note(p, &events[i])
	}
}

func (r *Rig) programs() []*vm.Program {
	var programs []*vm.Program
	for _, p := range r.App.Engine().Processes() {
		programs = append(programs, p.Program)
	}
	return programs
}

func positionOf(s *vm.Site) string {
	if s == nil || s.Source == nil {
		return "?"
	}
	return s.Source.Position().String()
}
