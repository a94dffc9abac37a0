package engine_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// A recorder is a listener that keeps what it takes.
type recorder struct {
	// before, unless nil, may block, fail or panic.
	before func(context.Context) error

	mu     sync.Mutex
	events []event.Event
}

func (l *recorder) Handle(ctx context.Context, events []event.Event) error {
	if l.before != nil {
		if err := l.before(ctx); err != nil {
			return err
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.events = append(l.events, events...)
	return nil
}

// got gives the listener time to catch up, and returns all that it has taken.
func (l *recorder) got() []event.Event {
	pass(2 * config.EventPoll)
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.events)
}

func (r *rig) listen(name string, before func(context.Context) error) *recorder {
	l := &recorder{before: before}
	r.options.Listeners = append(r.options.Listeners, engine.Listener{Name: name, Listener: l})
	return l
}

var errDown = errors.New("down")

func failsWhile(down *atomic.Bool) func(context.Context) error {
	down.Store(true)
	return func(context.Context) error {
		if down.Load() {
			return errDown
		}
		return nil
	}
}

// echoes makes 13 events at level variables.
var echoes = asked + says("'pong'") + answers

// runWithVariables leaves out the template's initial values, which are events too.
func (r *rig) runWithVariables(body string) {
	r.Helper()
	r.template = strings.NewReplacer("<from>''</from>", "", "<from>true()</from>", "").Replace(processTemplate)
	r.adjust = func(p *engine.Process) { p.Level = event.LevelVariables }
	r.run(body)
}

// wantInOrder checks that each instance's events are there once, with no gap.
func wantInOrder(tb testing.TB, events []event.Event, total int) {
	tb.Helper()
	equal(tb, "events", len(events), total)
	last := map[string]uint64{}
	for _, e := range events {
		last[e.Instance]++
		equal(tb, "seq in "+e.Instance, e.Seq, last[e.Instance])
	}
}

// story gives each event as its type, activity and uses of variables.
func story(events []event.Event) string {
	var lines []string
	for _, e := range events {
		line := strings.TrimSpace(string(e.Type) + " " + e.ActivityKind)
		for _, use := range []event.Use{event.Input, event.Output, event.Fault, event.Old, event.New} {
			if len(e.Variables[use]) > 0 {
				line += " " + string(use)
			}
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func ofTypes(events []event.Event, types ...event.Type) []event.Event {
	f := event.Filter{Types: types}
	return slices.DeleteFunc(slices.Clone(events), func(e event.Event) bool { return !f.Match(&e) })
}

func TestE1EveryEventOfASequence(t *testing.T) {
	everywhere(t, func(r *rig) {
		l := r.listen("l", nil)
		r.runWithVariables(echoes)
		r.send("ask", "k", "ping")
		events := l.got()
		wantInOrder(r, events, 13)
		equal(r, "story", story(events), "BP-START; ACTIVITY-START sequence; "+
			"ACTIVITY-START receive; VARIABLE-CHANGED receive Input; ACTIVITY-END receive; "+
			"ACTIVITY-START assign; VARIABLE-CHANGED assign Old New; ACTIVITY-END assign; "+
			"ACTIVITY-START reply; VARIABLE-CHANGED reply Output; ACTIVITY-END reply; "+
			"ACTIVITY-END sequence; BP-COMPLETE")
		equal(r, "engine", events[0].Engine, "test")
		equal(r, "path", events[5].ActivityPath, "/process/sequence/assign")
	})
}

func TestE2OneEventForAnAssign(t *testing.T) {
	everywhere(t, func(r *rig) {
		l := r.listen("l", nil)
		r.runWithVariables(opens + `<scope><variables><variable name="x" type="xs:int"><from>1</from></variable></variables>
			<assign><copy><from>2</from><to variable="x"/></copy><copy><from>3</from><to variable="x"/></copy></assign></scope>`)
		r.send("open", "k", "")
		changes := ofTypes(l.got(), event.VariableChanged)
		equal(r, "changes", story(changes), "VARIABLE-CHANGED receive Input; VARIABLE-CHANGED scope New; VARIABLE-CHANGED assign Old New")
		equal(r, "values", fmt.Sprint(changes[2].Variables), "map[New:[{Number 3 1 x 3 false}] Old:[{Number 3 1 x 1 false}]]")
	})
}

func TestE3ABlockedListenerDelaysNoReply(t *testing.T) {
	everywhere(t, func(r *rig) {
		release := make(chan struct{})
		l := r.listen("l", func(context.Context) error { <-release; return nil })
		r.runWithVariables(echoes)
		equal(r, "reply", r.send("ask", "k", "ping"), "pong")
		pass(time.Minute)
		equal(r, "lag", r.Listeners()[0].Lag, time.Minute)
		equal(r, "reply while it is blocked", r.send("ask", "k", "ping"), "pong")
		equal(r, "events while it is blocked", len(l.got()), 0)
		close(release)
		wantInOrder(r, l.got(), 2*13)
		equal(r, "status", r.Listeners()[0], engine.ListenerStatus{Name: "l", Delivered: 2 * 13})
	})
}

func TestE4AFailingListenerDelaysNoOther(t *testing.T) {
	everywhere(t, func(r *rig) {
		r.listen("fails", func(context.Context) error { return errDown })
		r.listen("panics", func(context.Context) error { panic("oops") })
		l := r.listen("works", nil)
		r.runWithVariables(echoes)
		together(100, func(int) { r.send("ask", "k", "ping") })
		wantInOrder(r, l.got(), 1300)

		pass(10 * time.Minute)
		for i, want := range []string{"down", "panic while running listener panics: oops"} {
			s := r.Listeners()[i]
			equal(r, "error", s.Error, want)
			if s.Failures < 10 || s.Failures > 60 {
				r.Errorf("%d attempts in 10 minutes is no back-off to 30 s", s.Failures)
			}
		}
	})
}

func TestE5AFaultTerminatesItsSibling(t *testing.T) {
	everywhere(t, func(r *rig) {
		l := r.listen("l", nil)
		r.run(opens + `<flow>` + waits(time.Minute) + `<sequence>` + waits(time.Second) + `<throw faultName="t:no"/></sequence></flow>`)
		r.send("open", "k", "")
		pass(2 * time.Minute)
		events := l.got()
		equal(r, "faults", story(ofTypes(events, event.ActivityFaulted)[:1]), "ACTIVITY-FAULTED throw")
		equal(r, "terminations", story(ofTypes(events, event.ActivityTerminated)), "ACTIVITY-TERMINATED wait")
		equal(r, "the instance", story(ofTypes(events, "BP-*")), "BP-START; BP-FAULTED")
	})
}

func TestE6SuspendingTwiceIsOneEvent(t *testing.T) {
	everywhere(t, func(r *rig) {
		l := r.listen("l", nil)
		r.run(opens + waits(10*time.Second))
		began := time.Now()
		r.send("open", "k", "")
		for _, step := range []struct {
			at    time.Duration
			input vm.Input
		}{{2 * time.Second, vm.Suspend{}}, {3 * time.Second, vm.Suspend{}}, {20 * time.Second, vm.Resume{}}} {
			pass(time.Until(began.Add(step.at)))
			_, err := r.Operate(r.Context(), r.instances()[0], step.input)
			r.check(err)
		}
		events := l.got()
		equal(r, "the instance", story(ofTypes(events, "BP-*")), "BP-START; BP-SUSPEND; BP-RESUME; BP-COMPLETE")
		wait := ofTypes(events, event.ActivityEnded)[1]
		equal(r, "what ended when", fmt.Sprint(wait.ActivityKind, " ", wait.Time.Sub(began)), "wait 20s")
	})
}

func TestE7AFaultedAssignChangesNothing(t *testing.T) {
	everywhere(t, func(r *rig) {
		l := r.listen("l", nil)
		r.runWithVariables(opens + `<scope><variables><variable name="unset" type="xs:string"/></variables><assign>
			<copy><from>'a'</from><to variable="log"/></copy><copy><from variable="unset"/><to variable="log"/></copy></assign></scope>`)
		r.send("open", "k", "")
		events := l.got()
		equal(r, "the first fault", story(ofTypes(events, event.ActivityFaulted)[:1]), "ACTIVITY-FAULTED assign")
		equal(r, "changes", story(ofTypes(events, event.VariableChanged)), "VARIABLE-CHANGED receive Input")
	})
}

func TestAListenerKeepsItsPlace(t *testing.T) {
	durably(t, func(r *rig) {
		r.runWithVariables(echoes)
		r.send("ask", "k", "before there is a listener")

		var down atomic.Bool
		fast, slow := r.listen("fast", nil), r.listen("slow", failsWhile(&down))
		all := r.listen("all", nil)
		r.options.Listeners[2].FromBeginning = true
		r.start()
		r.send("ask", "k", "")
		r.start()
		r.send("ask", "k", "")
		wantInOrder(r, fast.got(), 2*13)
		wantInOrder(r, all.got(), 3*13)
		slowest, ok, err := r.SlowestListener(r.Context())
		r.check(err)
		equal(r, "the slowest", fmt.Sprint(slowest.Name, ok), "slowtrue")

		down.Store(false)
		r.start()
		wantInOrder(r, slow.got(), 2*13)
		wantInOrder(r, fast.got(), 2*13)
	})
}

func TestNothingThatWasRolledBackIsPublished(t *testing.T) {
	durably(t, func(r *rig) {
		l := r.listen("l", nil)
		r.runWithVariables(echoes)
		r.store.once(failBefore)
		_, err := r.try("ask", "k", "")
		r.is(err, engine.ErrStore)
		equal(r, "events", len(l.got()), 0)
		r.store.once(failAfter)
		_, _ = r.try("ask", "k", "")
		wantInOrder(r, l.got(), 13)
	})
}

func TestCloseLetsListenersCatchUp(t *testing.T) {
	everywhere(t, func(r *rig) {
		l := r.listen("l", nil)
		r.listen("hangs", func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() })
		r.runWithVariables(echoes)
		r.send("ask", "k", "")
		began := time.Now()
		r.stop()
		equal(r, "the time to stop", time.Since(began), config.ListenerDrain)
		wantInOrder(r, l.events, 13)
	})
}

func TestDropsInMemoryAreCounted(t *testing.T) {
	onKinds(t, func(r *rig) {
		var down atomic.Bool
		l := r.listen("l", failsWhile(&down))
		r.runWithVariables(echoes)
		const n = 40
		for range n {
			r.send("ask", "k", strings.Repeat("x", config.MemoryEventBytes/16))
			pass(time.Second)
		}
		dropped := r.Listeners()[0].Dropped
		if dropped == 0 {
			r.Fatal("nothing was dropped")
		}
		down.Store(false)
		pass(time.Minute)
		wantInOrder(r, l.got(), 13*(n-int(dropped)))
		equal(r, "dropped", r.Listeners()[0].Dropped, dropped)
	}, inMemory)
}

func TestALongStepComesInPages(t *testing.T) {
	everywhere(t, func(r *rig) {
		var pages atomic.Int64
		l := r.listen("l", func(context.Context) error { pages.Add(1); return nil })
		r.options.Listeners[0].Filter.Types = []event.Type{event.ActivityEnded}
		r.run(opens + `<forEach parallel="no" counterName="i"><startCounterValue>1</startCounterValue>
			<finalCounterValue>1200</finalCounterValue><scope><empty/></scope></forEach>`)
		r.send("open", "k", "")
		equal(r, "events", len(l.got()), 2*1200+3)
		equal(r, "pages", pages.Load(), 3)
	})
}

// countingStore counts the reads of events.
type countingStore struct {
	store.Store
	reads atomic.Int64
}

func (s *countingStore) Feed(ctx context.Context, after store.Cursor, limit int) ([]store.Batch, store.Cursor, error) {
	s.reads.Add(1)
	return s.Store.Feed(ctx, after, limit)
}

func TestIdleAndFailingListenersReadNothing(t *testing.T) {
	durably(t, func(r *rig) {
		s := &countingStore{Store: r.store}
		r.options.Store = s
		r.listen("l", func(context.Context) error { return errDown })
		r.run(echoes)
		pass(time.Hour)
		equal(r, "reads while idle", s.reads.Load(), 1)
		for range 20 {
			r.send("ask", "k", "")
			pass(time.Minute)
		}
		equal(r, "reads while it fails", s.reads.Load(), 2)
	})
}

// sharedStore is one that several engines use.
type sharedStore struct {
	store.Store
	lock chan struct{}
}

func (s *sharedStore) Exclusively(ctx context.Context, _ string, run func(context.Context)) error {
	select {
	case s.lock <- struct{}{}:
		defer func() { <-s.lock }()
		run(ctx)
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func TestAListenerRunsOnceOnASharedStore(t *testing.T) {
	durably(t, func(r *rig) {
		r.options.Store = &sharedStore{r.store, make(chan struct{}, 1)}
		l := r.listen("l", nil)
		r.runWithVariables(echoes)
		synctest.Wait()
		first := r.Engine
		r.Engine = r.newEngine(r.options)
		r.send("ask", "k", "")
		wantInOrder(r, l.got(), 13)
		equal(r, "delivered by the first", first.Listeners()[0].Delivered, 13)

		r.check(first.Close(r.Context()))
		r.send("ask", "k", "")
		wantInOrder(r, l.got(), 2*13)
	})
}

func TestSubscribe(t *testing.T) {
	everywhere(t, func(r *rig) {
		ctx := r.Context()
		r.run(echoes)
		r.send("ask", "k", "")
		next := func(s *engine.Subscription) string {
			events, err := s.Next(ctx)
			r.check(err)
			return story(events)
		}
		subscribe := func(from string) *engine.Subscription {
			s, err := r.Subscribe(ctx, from, event.Filter{Types: []event.Type{event.Completed}, Processes: []string{"P"}})
			r.check(err)
			return s
		}
		live := subscribe(engine.Present)
		p := background(func() (string, error) { return next(live), nil })
		equal(r, "finished with nothing new", p.finished(), false)
		r.send("ask", "k", "")
		r.wantReply(p, "BP-COMPLETE")

		r.send("ask", "k", "")
		equal(r, "from a cursor", next(subscribe(live.Cursor())), "BP-COMPLETE")
		equal(r, "from the beginning", next(subscribe(engine.Beginning)), "BP-COMPLETE; BP-COMPLETE; BP-COMPLETE")
		_, err := r.Subscribe(ctx, "nonsense", event.Filter{})
		r.is(err, engine.ErrCursor)

		r.stop()
		equal(r, "what was left", next(live), "BP-COMPLETE")
		_, err = live.Next(ctx)
		r.is(err, engine.ErrShutdown)
	})
}
