package activity_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/bpel/bpeltest"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/vm/vmtest"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// course returns what an instance did, in order, without its pauses.
func course(in *vmtest.Instance) string {
	var b strings.Builder
	for _, e := range in.Events {
		if e.Type != event.Suspended && e.Type != event.Resumed {
			fmt.Fprintln(&b, e.Time.Sub(vmtest.Epoch()), e.Type, e.ActivityID, e.Name, e.Fault, e.Variables)
		}
	}
	fmt.Fprintln(&b, len(in.Calls), "calls and", len(in.Replies), "replies")
	return b.String()
}

// debugged is an instance that is loaded from its store before every step.
type debugged struct {
	*vmtest.Instance
	t *testing.T
}

// debug starts a process. With no breakpoint it stops at its first activity.
func debug(t *testing.T, content string, breakpoints ...vm.Breakpoint) debugged {
	t.Helper()
	in := vmtest.New(t, bpeltest.Compile(t, content), vmtest.Options{Reload: true})
	in.Apply(&vm.Start{Debug: &vm.Debug{Step: len(breakpoints) == 0, Breakpoints: breakpoints}})
	return debugged{in, t}
}

func (d debugged) stoppedAt(at vm.Point, name string) *vm.Stop {
	d.t.Helper()
	d.Restart(0)
	stop := d.State().Probe(0).Stop
	if stop == nil || d.State().Status() != vm.Suspended {
		d.t.Fatalf("the instance is %s, and not stopped at %s:\n%s", d.State().Status(), name, d.Trace())
	}
	if got := d.State().Program().Activity(stop.Activity).Name; stop.At != at || got != name {
		d.t.Fatalf("stopped at point %d of %q, want %d of %q", stop.At, got, at, name)
	}
	return stop
}

func (d debugged) evaluate(text string) string {
	d.t.Helper()
	var v xpath.Value
	var failure error
	env := &vm.Env{Masked: map[string]bool{"secret": true}}
	if err := d.State().Within(env, 0, func(x *vm.Execution) { v, failure = d.State().Program().Language.Evaluate(x, text) }); err != nil {
		d.t.Fatal(err)
	}
	if failure != nil {
		return failure.Error()
	}
	return v.String()
}

func (d debugged) endsAs(want vm.Status) {
	d.t.Helper()
	if got := d.State().Status(); got != want {
		d.t.Fatalf("the instance is %s, want %s:\n%s", got, want, d.Trace())
	}
}

func TestBreakpointWithCondition(t *testing.T) {
	loop := integer("i", "0") + element("while", "", "<condition>$i &lt; 10</condition>", sequence(empty("a"), set("i", "$i + 1")))
	d := debug(t, loop, vm.Breakpoint{Activity: 3, Condition: "$i mod 4 = 3"})
	for _, want := range []string{"3", "7"} {
		if d.stoppedAt(vm.AtActivity, "a"); d.evaluate("$i") != want {
			t.Errorf("stopped with $i = %s, want %s", d.evaluate("$i"), want)
		}
		d.Apply(vm.Resume{})
	}
	d.endsAs(vm.Completed)

	d = debug(t, loop, vm.Breakpoint{Activity: 3, Condition: "$j = 1"})
	if stop := d.stoppedAt(vm.AtActivity, "a"); !strings.Contains(stop.Problem, `"j"`) {
		t.Errorf("a condition that fails gave the problem %q", stop.Problem)
	}
}

func TestStopAtUnsatisfiedJoin(t *testing.T) {
	d := debug(t, flow("paid packed", empty("pay", sources("paid?false()")), empty("pack", sources("packed")),
		empty("ship", join(`tt:join="and"`, "", "paid packed"))), vm.Breakpoint{At: vm.AtJoin, Activity: vm.AnyActivity})
	d.stoppedAt(vm.AtJoin, "ship")
	if got := d.evaluate("concat($paid, ' ', $packed)"); got != "false true" {
		t.Errorf("the links are %q", got)
	}
	expect(t, d.Instance, event.JoinUnsatisfied, "")
	d.Apply(vm.Proceed{})
	expect(t, d.Instance, event.JoinUnsatisfied, "ship@0s")
	d.endsAs(vm.Completed)
}

func TestStopAtFault(t *testing.T) {
	d := debug(t, flow("", wait("slow", 5), element("scope", "", integer("n", "7"), throw("boom"))),
		vm.Breakpoint{At: vm.AtFault, Activity: vm.AnyActivity})
	if stop := d.stoppedAt(vm.AtFault, "boom"); stop.Fault.Name.Local != "oops" || d.evaluate("$n") != "7" {
		t.Errorf("stopped with %v, and $n = %s", stop.Fault, d.evaluate("$n"))
	}
	expect(t, d.Instance, event.ActivityTerminated, "")
	d.Apply(vm.Proceed{}) // It does not stop again in the scopes that pass the fault on.
	d.endsAs(vm.Faulted)
}

func TestChooseBranchAndStepOver(t *testing.T) {
	d := debug(t, element("flow", `name="f"`, element("sequence", `name="s"`, empty("a"), empty("b")), empty("c"), empty("d")))
	d.stoppedAt(vm.AtActivity, "f")
	d.Apply(vm.Proceed{Pace: vm.StepIn})
	d.stoppedAt(vm.AtActivity, "s")
	if d.Apply(vm.Proceed{Run: 1}) {
		t.Error("the root, which is not ready, was chosen")
	}
	ready := func(name string) uint64 {
		all := d.State().Probe(10).Ready
		return all[slices.IndexFunc(all, func(p vm.Pending) bool { return p.Site.Name == name })].ID
	}
	d.Apply(vm.Proceed{Pace: vm.StepIn, Run: ready("d")})
	d.stoppedAt(vm.AtActivity, "c")
	d.Apply(vm.Proceed{Pace: vm.StepOver, Run: ready("s")})
	d.stoppedAt(vm.AtActivity, "c")
	expect(t, d.Instance, event.ActivityEnded, "d@0s a@0s b@0s s@0s")
}

const asking = `<variables><variable name="secret" type="xs:int"/><variable name="m" messageType="t:text"/></variables>` +
	`<sequence><assign><copy><from>1</from><to>$m.key</to></copy><copy><from>'hi'</from><to>$m.text</to></copy></assign>` +
	`<invoke name="ask" partnerLink="partner" operation="ask" inputVariable="m" outputVariable="m"/><empty name="after"/></sequence>`

func TestAnswerForPartner(t *testing.T) {
	d := debug(t, asking, vm.Breakpoint{At: vm.AtCall, Activity: vm.AnyActivity})
	stop := d.stoppedAt(vm.AtCall, "ask")
	d.Apply(&vm.Impersonate{Answer: vm.Answer{Call: stop.Call, Message: bpeltest.Text("2", "mine")}})
	d.Apply(vm.Proceed{Pace: vm.StepIn})
	if d.stoppedAt(vm.AtActivity, "after"); len(d.Calls) > 0 || d.evaluate("$m.text") != "mine" {
		t.Errorf("%d calls left, and the answer is %q", len(d.Calls), d.evaluate("$m.text"))
	}
	for text, want := range map[string]string{"$m": "$m is a message", "$secret": "masked", "$nope": "no variable", "1 +": "expect"} {
		if got := d.evaluate(text); !strings.Contains(got, want) {
			t.Errorf("%s gave %q, want %q", text, got, want)
		}
	}

	d = debug(t, asking, vm.Breakpoint{At: vm.AtCall, Activity: vm.AnyActivity})
	d.Apply(vm.Proceed{})
	if len(d.Calls) != 1 {
		t.Fatalf("%d calls left after the stop, want 1", len(d.Calls))
	}
	effects := d.Step(&vm.Impersonate{Answer: vm.Answer{Call: d.Calls[0].ID, Fault: &value.Fault{}}})
	if !slices.Equal(effects.Withdrawn, []uint64{d.Calls[0].ID}) {
		t.Errorf("withdrew %v, want the call that was out", effects.Withdrawn)
	}
	d.endsAs(vm.Faulted)
}

func TestFireTimer(t *testing.T) {
	d := debugged{start(t, flow("", wait("soon", 60), wait("late", 3600))), t}
	d.Advance(time.Second)
	d.Apply(vm.Hasten{Alarm: d.State().Probe(10).Alarms[1].ID})
	expect(t, d.Instance, event.ActivityEnded, "late@1s")
}
