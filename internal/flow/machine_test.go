package flow_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/vm/vmtest"
)

const waiting = `
	<state id="S" type="initial" typeIdInfo="form.html">
		<entryActions><timer id="t" for="PT10S"/></entryActions>
		<transitions>
			<transition id="t.expired" targetState="late"/>
			<transition id="u.stay"/>
			<transition id="u.again" targetState="S"/>
			<transition id="u.back" targetState="S" ignoreEntryActions="true"/>
			<transition id="u.extend"><actions><timer id="t2" for="concat('PT', n, 'S')"/></actions></transition>
			<transition id="t2.expired" targetState="end"/>
		</transitions>
	</state>
	<state id="late" type="final"/>` + end

func TestRefusedEventChangesNothing(t *testing.T) {
	r := start(t, file(`<field id="n" value="1"/>`, waiting))
	events := len(r.Events)
	for name, want := range map[string]error{"u.other": flow.ErrNotTaken, "t.expired": flow.ErrNotTaken, "u.stay": flow.ErrBadData} {
		v, err := r.send(name, "n=2", "stranger=3")
		if !errors.Is(err, want) || v.Page != "form.html" || !slices.Equal(v.Events, []string{"u.stay", "u.again", "u.back", "u.extend"}) {
			t.Errorf("%s: got %+v, %v", name, v, err)
		}
	}
	if r.wantData("n=1"); len(r.Events) != events {
		t.Errorf("there were events: %v", r.Events[events:])
	}
	r.take("u.stay", "n=2").wantData("n=2")
}

func TestTimers(t *testing.T) {
	for _, c := range []struct{ events, want string }{
		{"u.stay", "S@0s late@10s"},
		{"u.again", "S@0s S@2s late@12s"},
		{"u.back", "S@0s S@2s"},
		{"u.extend", "S@0s end@5s"},
		{"u.extend u.extend", "S@0s end@7s"},
	} {
		r := start(t, file(`<field id="n" value="3"/>`, waiting))
		for name := range strings.FieldsSeq(c.events) {
			r.Advance(2 * time.Second)
			r.take(name)
		}
		r.Advance(time.Hour)
		if got := r.Timeline(event.StateEntered); got != c.want {
			t.Errorf("after %s: %s, want %s", c.events, got, c.want)
		}
	}
	start(t, file(`<field id="n" value="x"/>`, waiting)).take("u.extend").wantAborted(`"PTxS" is not a duration`)
}

// asker is a sub-flow that waits for an answer, and inherits from its caller.
const asker = `
	<processor id="ask" context="inner">
		<state id="question" type="initial">
			<transitions>
				<transition id="u.yes" targetState="yes"><actions><set field="n" value="n + own"/></actions></transition>
				<transition id="u.quit"><actions><fire id="f" event="error"/></actions></transition>
			</transitions>
		</state>
		<state id="yes" type="final" typeIdInfo="yes"/>
	</processor>
	<context id="inner" parent="c"><kColl><field id="own"/><field id="hidden" value="inner"/></kColl></context>`

func TestSubflowThatWaits(t *testing.T) {
	source := file(`<field id="n" value="1"/><field id="hidden" value="outer"/>`, `
		<state id="S" type="initial">
			<entryActions><timer id="t" for="PT1M"/><executeSubflowAct id="sub" processor="ask"/></entryActions>
			<transitions>
				<transition id="sub.yes" targetState="end"/>
				<transition id="sub.error" targetState="failed"/>
				<transition id="t.expired" targetState="late"/>
			</transitions>
		</state>
		<state id="failed" type="final"/><state id="late" type="final"/>`+end, asker)

	start(t, source, "n=5").wantAt("question", flow.Running).wantData("n=5", "own=", "hidden=inner").
		take("u.yes", "own=2", "hidden=changed").wantAt("end", flow.Completed).wantData("n=7", "hidden=outer")

	r := start(t, source).take("u.quit").wantAt("failed", flow.Completed)
	if got := r.names(event.ActivityFaulted); got != "f ask sub" {
		t.Errorf("%q faulted", got)
	}

	r = start(t, source)
	r.Advance(time.Hour)
	r.wantAt("question", flow.Running).take("u.yes").wantAt("late", flow.Completed)
}

func TestErrors(t *testing.T) {
	const failing = `<set id="a" field="n.x" value="1"/>`
	start(t, script(`<field id="n"/>`, failing+`<check id="b"/>`)).wantActions("a").
		wantAborted(`action "a" failed: t.flow.xml:1:`, `field "n" holds text`)

	start(t, file(`<field id="n"/>`, `
		<state id="S" type="initial">
			<entryActions><timer id="t" for="PT1S"/>`+failing+`<check id="b"/></entryActions>
			<transitions>
				<transition id="a.error"><actions><set id="why" field="n" value="contains($event/@reason, 'holds text')"/></actions></transition>
				<transition id="u.go" targetState="end"/>
			</transitions>
			<exitActions>`+failing+`</exitActions>
		</state>`+end)).wantActions("t a b why").wantData("n=true").take("u.go").wantAborted(`action "a" failed`)
}

func TestRunAnswersAtTheEnd(t *testing.T) {
	for event, want := range map[string]flow.Status{"u.yes": flow.Completed, "u.quit": flow.Aborted} {
		r := newRun(t, compile(t, flow.NewTable(), `<flows>`+asker+`<context id="c"/></flows>`))
		m, _ := r.flow.StartMessage(r.flow.Run, flow.Record{})
		r.Send(r.flow.Run.ID, m)
		if len(r.Replies) > 0 {
			t.Fatal("answered at rest")
		}
		r.Send(r.flow.Post.ID, flow.EventMessage(r.flow.Post, "test", flow.Event{Name: event}))
		if v, err := r.lastAnswer(); err != nil || v.Status != want || (r.Replies[0].Fault != nil) != (want == flow.Aborted) {
			t.Errorf("after %s: %+v, %v", event, v, err)
		}
	}
}

func TestCycleYieldsAndStaysTheSameSize(t *testing.T) {
	for name, state := range map[string]string{
		"no action": `<transitions><transition id="p.start" targetState="S"/></transitions>`,
		"entry": `<entryActions><timer id="t" for="P1D"/><check id="a"/></entryActions>
			<transitions><transition id="a.ok" targetState="S"/></transitions>`,
		"internal": `<entryActions><check id="a"/></entryActions>
			<transitions><transition id="a.ok"><actions><timer id="t" for="P1D"/><check id="a"/></actions></transition></transitions>`,
		"guard": `<entryActions><check><conditions><condition test="true()" onTrue="changeState(S)"/></conditions></check></entryActions>`,
	} {
		t.Run(name, func(t *testing.T) {
			f := compile(t, flow.NewTable(), file("", `<state id="S" type="initial">`+state+`</state>`+end))
			m, _ := f.StartMessage(f.Start, flow.Record{})
			s, env := vm.New(f.Program), vm.Env{Now: vmtest.Epoch(), Budget: 600, Level: event.LevelOff}
			replies := s.Step(&env, &vm.Start{Route: f.Start, Message: m, Request: "caller"}).Replies
			first := len(s.Save().Root)
			for range 100 {
				env.Now = env.Now.Add(100 * time.Millisecond)
				effects := s.Step(&env)
				if replies = append(replies, effects.Replies...); !effects.Wake.Equal(env.Now) {
					t.Fatalf("it wakes at %v", effects.Wake)
				}
			}
			if last := s.Save(); len(last.Root) > first+24 || len(last.Put) > 0 { // counters take more bytes
				t.Errorf("it grew from %d bytes to %d and %d chunks", first, len(last.Root), len(last.Put))
			}
			if len(replies) != 1 {
				t.Errorf("its caller got %d answers", len(replies))
			}
			if s.Step(&env, &vm.Terminate{Reason: "enough"}); f.Look(s, "").Status != flow.Aborted {
				t.Error("it cannot be terminated")
			}
		})
	}
}

func TestLimits(t *testing.T) {
	loop := func(actions string) string {
		return file(`<field id="n" value="x"/>`, `<state id="S" type="initial"><entryActions><check id="a"/></entryActions>
			<transitions><transition id="a.ok"><actions>`+actions+`<check id="a"/></actions></transition></transitions></state>`+end)
	}
	for want, source := range map[string]string{
		"more events are queued than the limit": loop(`<check id="a"/>`),
		"n would be larger than the limit":      loop(`<set field="n" value="concat(n, n)"/>`),
		"nest deeper than the limit of 32":      loop(`<set field="r.inner" value="r"/>`),
		"nest deeper than the limit of 100":     script("", `<executeSubflowAct processor="p"/>`),
	} {
		f := compile(t, flow.NewTable(), source)
		in := vmtest.New(t, f.Program, vmtest.Options{Env: vm.Env{Level: event.LevelOff, MaxValueSize: 1 << 22, MaxValueDepth: 32}})
		in.Start()
		if v := f.Look(in.State(), ""); v.Status != flow.Aborted || !strings.Contains(v.Reason, want) {
			t.Errorf("%s (%s), want %q", v.Status, v.Reason, want)
		}
	}
}

func TestQueueKeepsItsOrder(t *testing.T) {
	note := func(name string) string {
		return `<transition id="` + name + `"><actions><set field="n" value="concat(n, $event/@name, ' ')"/></actions></transition>`
	}
	start(t, file(`<field id="n"/>`, `
		<state id="S" type="initial">
			<entryActions><fire id="f" event="one"/><fire event="x.two"/><check id="unheard"/><log id="l" message="n"/></entryActions>
			<transitions>`+note("l.ok")+note("x.two")+note("f.one")+note("f.ok")+`</transitions>
		</state>`+end)).wantData("n=f.one x.two l.ok ")
}
