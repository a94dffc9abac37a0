package flow_test

import (
	"context"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

func TestB1ActionsRunInOrder(t *testing.T) {
	r := start(t, file("", `
		<state id="S" type="initial">
			<entryActions><check id="a"/><check id="b"/></entryActions>
			<transitions><transition id="a.ok" targetState="F"><actions><check id="t"/></actions></transition></transitions>
			<exitActions><check id="x"/></exitActions>
		</state>
		<state id="F" type="final" typeIdInfo="fine"><entryActions><check id="f"/></entryActions></state>`))
	r.wantActions("a b t x f").wantAt("F", flow.Completed)
	if v, err := r.lastAnswer(); err != nil || v.Status != flow.Completed || v.Outcome != "fine" {
		t.Errorf("the answer is %+v, %v", v, err)
	}

	var story []string
	for _, e := range r.Events {
		if e.Type != event.ActivityEnded {
			story = append(story, strings.TrimSpace(string(e.Type)+" "+e.Name+e.ActivityPath))
		}
	}
	const p = "/flows/processor"
	want := []string{
		"BP-START", "STATE-ENTERED S" + p,
		"ACTIVITY-START " + p + "/state[1]/entryActions/check[1]", "ACTIVITY-START " + p + "/state[1]/entryActions/check[2]",
		"TRANSITION-TAKEN a.ok" + p, "ACTIVITY-START " + p + "/state[1]/transitions/transition/actions/check",
		"ACTIVITY-START " + p + "/state[1]/exitActions/check", "STATE-EXITED S" + p,
		"STATE-ENTERED F" + p, "ACTIVITY-START " + p + "/state[2]/entryActions/check", "BP-COMPLETE",
	}
	if got, want := strings.Join(story, "\n"), strings.Join(want, "\n"); got != want {
		t.Errorf("the events are\n%s\nwant\n%s", got, want)
	}
}

func TestB2LeavingAStateEmptiesTheQueue(t *testing.T) {
	source := file("", `
		<state id="S1" type="initial">
			<entryActions><check id="a"/><check id="b"/></entryActions>
			<transitions><transition id="a.ok" targetState="S2"/><transition id="b.ok" targetState="S1"/></transitions>
		</state>
		<state id="S2"><transitions><transition id="b.ok" targetState="S3"/></transitions></state>
		<state id="S3" type="final"/>`)
	start(t, source).wantAt("S2", flow.Running)
	start(t, strings.Replace(source, `id="p"`, `id="p" cleanEventsQueueOnSwitch="false"`, 1)).wantAt("S3", flow.Completed)
}

func TestAnErrorThatLeavesWithTheQueueAborts(t *testing.T) {
	source := func(first string) string {
		return file("", `
		<state id="S" type="initial">
			<entryActions>`+first+`<set id="op" field="n" value="count(1)"/></entryActions>
			<transitions>
				<transition id="a.ok" targetState="F"/><transition id="a.error" targetState="G"/><transition id="op.error" targetState="G"/>
			</transitions>
		</state>
		<state id="F" type="final"/><state id="G" type="final"/>`)
	}
	start(t, source(`<check id="a"/>`)).wantAborted("state S was left before a transition took op.error")
	start(t, source(`<set id="a" field="n" value="count(1)"/>`)).wantAt("G", flow.Completed)
}

func TestB3FlowModifiers(t *testing.T) {
	for _, c := range []struct{ modifier, actions, skipped, state string }{
		{"continue", "p q r x", "", "T"},
		{"skipConditions", "p q r x", "", "T"},
		{"skipAction", "p r x", "q", "T"},
		{"skipAllActions", "p x", "q r", "T"},
		{"changeState(U)", "p x", "q r", "U"},
		{"changeState( 'U' )", "p x", "q r", "U"},
		{"execAndChangeState(&quot;U&quot;)", "p q x", "r", "U"},
		{"abortProcess", "p", "", "S"},
	} {
		for _, guard := range []string{`test="false()" onFalse`, `test="true()" onTrue`} {
			t.Run(c.modifier, func(t *testing.T) {
				r := start(t, file("", `
					<state id="S" type="initial">
						<transitions><transition id="p.start" targetState="T"><actions>
							<check id="p"/>
							<check id="q"><conditions><condition `+guard+`="`+c.modifier+`"/></conditions></check>
							<check id="r"/>
						</actions></transition></transitions>
						<exitActions><check id="x"/></exitActions>
					</state>
					<state id="T" type="final"/><state id="U" type="final"/>`)).wantActions(c.actions)
				if got := r.names(event.ActivitySkipped); got != c.skipped {
					t.Errorf("skipped %q, want %q", got, c.skipped)
				}
				if c.state == "S" {
					r.wantAborted(`t.flow.xml:5:8: a guard of action "q"`)
				} else {
					r.wantAt(c.state, flow.Completed)
				}
			})
		}
	}
}

func TestB3LaterGuards(t *testing.T) {
	for first, want := range map[string]string{"continue": "last", "skipConditions": "q last"} {
		start(t, script("", `<check id="q"><conditions>
			<condition test="false()" onFalse="`+first+`"/><condition test="false()" onFalse="skipAction"/>
		</conditions></check>`)).wantActions(want)
	}
}

func TestB4ExitActionsChangeNothing(t *testing.T) {
	r := start(t, strings.Replace(file("", `
		<state id="S" type="initial">
			<transitions><transition id="p.start" targetState="T"/><transition id="x.ok" targetState="U"/></transitions>
			<exitActions><check id="x"><conditions><condition test="true()" onTrue="changeState(U)"/></conditions></check></exitActions>
		</state>
		<state id="T"><transitions><transition id="x.ok" targetState="U"/></transitions></state>
		<state id="U" type="final"/>`), `id="p"`, `id="p" cleanEventsQueueOnSwitch="false"`, 1))
	r.wantActions("x").wantAt("T", flow.Running)
}

func TestB5InternalTransition(t *testing.T) {
	start(t, file("", `
		<state id="S" type="initial">
			<entryActions><check id="in"/></entryActions>
			<transitions><transition id="u.poke"><actions><check id="t"/></actions></transition></transitions>
			<exitActions><check id="out"/></exitActions>
		</state>`+end)).take("u.poke").take("u.poke").take("u.poke").wantActions("in t t t").wantAt("S", flow.Running)
}

const doubler = `
	<processor id="child" context="childCtx">
		<state id="work" type="initial">
			<entryActions><set id="double" field="n" value="n * 2"/></entryActions>
			<transitions><transition id="double.ok" targetState="finished"/></transitions>
		</state>
		<state id="finished" type="final" typeIdInfo="done"/>
	</processor>
	<context id="childCtx"><kColl><field id="n"/></kColl></context>
	<fmtDef id="in"><mapperConverter><map from="given" to="n"/></mapperConverter></fmtDef>
	<fmtDef id="out"><mapperConverter><map from="n" to="result"/></mapperConverter></fmtDef>`

func TestB6Subflow(t *testing.T) {
	const maps = ` inputMapFmt="in" outputMapFmt="out"`
	for name, state := range map[string]string{
		"action": `<state id="S"><entryActions><executeSubflowAct id="sub" processor="child"` + maps + `/></entryActions>
			<transitions><transition id="sub.done" targetState="end"/></transitions></state>`,
		"state": `<state id="S" type="subFlow" processor="child"` + maps + `>
			<transitions><transition id="S.done" targetState="end"/></transitions></state>`,
		"state, by the child's name": `<state id="S" type="subFlow" typeIdInfo="child"` + maps + `>
			<transitions><transition id="child.done" targetState="end"/></transitions></state>`,
	} {
		t.Run(name, func(t *testing.T) {
			first := `<state id="I" type="initial"><transitions><transition id="p.start" targetState="S"/></transitions></state>`
			start(t, file(`<field id="given"/><field id="result"/>`, first+state+end, doubler), "given=21").
				wantAt("end", flow.Completed).wantData("given=21", "result=42")
		})
	}
}

func TestB7EventsWaitWhileSuspended(t *testing.T) {
	r := start(t, file("", `
		<state id="A" type="initial"><transitions><transition id="u.e1" targetState="B"/></transitions></state>
		<state id="B"><transitions><transition id="u.e2" targetState="end"/></transitions></state>`+end))
	r.Apply(vm.Suspend{})
	for _, name := range []string{"u.e1", "u.e2"} {
		r.Send(r.flow.Post.ID, flow.EventMessage(r.flow.Post, "test", flow.Event{Name: name}))
	}
	r.wantAt("A", flow.Suspended)
	r.Apply(vm.Resume{})
	if got := r.wantAt("end", flow.Completed).names(event.TransitionTaken); got != "u.e1 u.e2" {
		t.Errorf("the transitions were %q", got)
	}
}

func TestB8BuiltOnlyWhenNeeded(t *testing.T) {
	built, reads := map[string]int{}, 0
	table := flow.NewTable()
	table.AddAction("counting", func(e flow.Element) (flow.Action, error) {
		built[e.Attr("id")]++
		return func(_ context.Context, c *flow.Call) error { c.Set("n", c.Data.Get("n")+"+"); return nil }, nil
	})
	table.AddGuard("countingGuard", func(e flow.Element) (flow.Guard, error) {
		built[e.Attr("id")]++
		return func(flow.Scope) (bool, error) { return true, nil }, nil
	})
	fsys := fstest.MapFS{"t.xml": {Data: []byte(file(`<field id="n"/>`, `
		<state id="S" type="initial">
			<entryActions><counting id="used"><conditions><countingGuard id="asked"/></conditions></counting></entryActions>
			<transitions><transition id="used.ok" targetState="end"/><transition id="used.error" targetState="far"/></transitions>
		</state>
		<state id="far"><entryActions><counting id="unused"><conditions><countingGuard id="unasked"/></conditions></counting></entryActions></state>`+end))}}
	files := tree.NewFiles(func(name string) ([]byte, error) { reads++; return fsys.ReadFile(name) })
	doc, err := files.Load(nil, "t.xml")
	if err != nil {
		t.Fatal(err)
	}
	externalizer := flow.NewExternalizer(table, files, doc)
	first, _ := externalizer.Flow(doc, "p")
	if len(built) > 0 {
		t.Errorf("before any run, %v were built", built)
	}
	for range 2 {
		f, _ := externalizer.Flow(doc, "p")
		if f != first {
			t.Error("the flow was compiled again")
		}
		newRun(t, f).start().wantAt("end", flow.Completed).wantData("n=+")
	}
	if len(built) != 2 || built["used"] != 1 || built["asked"] != 1 || reads != 1 {
		t.Errorf("built %v, and read the file %d times", built, reads)
	}
}

func TestB9ServiceEventKeepsItsData(t *testing.T) {
	table := flow.NewTable()
	table.AddNotifier("mainframe", func(_ context.Context, r *flow.Request) error {
		r.Fire("reply", map[string]string{"amount": r.Data.Get("about") + "0", "to": r.Name})
		return nil
	})
	table.AddOperation("ask", func(ctx context.Context, c *flow.Call) error {
		return c.Ask(ctx, "host", "balance", map[string]string{"about": "12"})
	})
	const guard = `<conditions><condition test="$event/amount = 120" onFalse="abortProcess"/></conditions>`
	source := strings.Replace(file(`<field id="amount"/>`, `
		<state id="S" type="initial">
			<entryActions>
				<executeOperationAct id="a" operationName="ask"/>
				<set id="b" field="early" value="concat($event/amount, ' ', $latest/@name)">`+guard+`</set>
			</entryActions>
			<transitions><transition id="host.reply" targetState="end"><actions>
				<check id="first"/>
				<set id="t" field="late" value="concat($event/amount, ' ', $event/to)">`+guard+`</set>
			</actions></transition></transitions>
		</state>`+end), `<refKColl`, `<refService refId="mainframe" alias="host"/><refKColl`, 1)
	newRun(t, compile(t, table, source)).start().
		wantAt("end", flow.Completed).wantData("amount=120", "early=120 a.ok", "late=120 balance")
}

func TestB10GoesOnAfterARestart(t *testing.T) {
	var ran []string
	table := flow.NewTable()
	table.AddAction("work", func(e flow.Element) (flow.Action, error) {
		return func(context.Context, *flow.Call) error { ran = append(ran, e.Attr("id")); return nil }, nil
	})
	r := newRun(t, compile(t, table, file("", `
		<state id="A" type="initial">
			<entryActions><work id="a"/></entryActions>
			<transitions><transition id="u.go" targetState="B"/></transitions>
		</state>
		<state id="B">
			<entryActions><check id="b"/><work id="c"/></entryActions>
			<transitions><transition id="b.ok" targetState="end"/></transitions>
		</state>`+end))).start()
	r.Restart(0)
	r.away = true
	r.Send(r.flow.Post.ID, flow.EventMessage(r.flow.Post, "test", flow.Event{Name: "u.go"}))
	r.Restart(0)
	r.wantAt("B", flow.Running)

	out := r.State().Calls()
	if len(out) != 1 {
		t.Fatalf("%d calls are out", len(out))
	}
	r.away = false
	answer, _ := r.answer(out[0])
	r.Apply(answer)
	r.wantAt("end", flow.Completed).wantActions("a b c")
	if got := strings.Join(ran, " "); got != "a c" {
		t.Errorf("%q ran", got)
	}
}
