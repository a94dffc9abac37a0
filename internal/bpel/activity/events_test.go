package activity_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/bpel/bpeltest"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/vm/vmtest"
)

func echo(t *testing.T, env vm.Env) *vmtest.Instance {
	t.Helper()
	in := vmtest.New(t, bpeltest.Compile(t, `
		<variables><variable name="in" messageType="t:text"/><variable name="out" messageType="t:text"/></variables>
		<sequence>
			<receive partnerLink="client" operation="ask" variable="in" createInstance="yes"/>
			<assign><copy><from variable="in"/><to variable="out"/></copy></assign>
			<reply partnerLink="client" operation="ask" variable="out"/>
		</sequence>`), vmtest.Options{Env: env})
	in.Send("client.ask", bpeltest.Text("1", "secret"))
	return in
}

func ofType(in *vmtest.Instance, kind event.Type) []event.Event {
	return slices.DeleteFunc(slices.Clone(in.Events), func(e event.Event) bool { return e.Type != kind })
}

func TestE1ThirteenEvents(t *testing.T) {
	var got []string
	for _, e := range echo(t, vm.Env{Level: event.LevelVariables}).Events {
		line := string(e.Type) + " " + e.ActivityPath
		for use, variables := range e.Variables {
			line += " " + string(use) + " " + variables[0].Name
		}
		got = append(got, strings.TrimSpace(line))
	}
	want := []string{
		"BP-START",
		"ACTIVITY-START /process/sequence",
		"ACTIVITY-START /process/sequence/receive",
		"VARIABLE-CHANGED /process/sequence/receive Input in",
		"ACTIVITY-END /process/sequence/receive",
		"ACTIVITY-START /process/sequence/assign",
		"VARIABLE-CHANGED /process/sequence/assign New out",
		"ACTIVITY-END /process/sequence/assign",
		"ACTIVITY-START /process/sequence/reply",
		"VARIABLE-CHANGED /process/sequence/reply Output out",
		"ACTIVITY-END /process/sequence/reply",
		"ACTIVITY-END /process/sequence",
		"BP-COMPLETE",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestLevels(t *testing.T) {
	for level, want := range map[event.Level]int{event.LevelOff: 0, event.LevelInstance: 2, event.LevelActivity: 10} {
		if got := len(echo(t, vm.Env{Level: level}).Events); got != want {
			t.Errorf("%d events at level %s, want %d", got, level, want)
		}
	}
}

func TestMaskedValuesAreNotStored(t *testing.T) {
	for want, masked := range map[bool]map[string]bool{true: nil, false: {"in": true, "out": true}} {
		batch := echo(t, vm.Env{Level: event.LevelVariables, Masked: masked}).Batches[0]
		if got := strings.Contains(string(batch), "secret"); got != want {
			t.Errorf("with %v masked, the value is in the batch: %t", masked, got)
		}
	}
}

func twoCopies(second string) string {
	return `<assign><copy><from>2</from><to variable="x"/></copy><copy><from>` + second + `</from><to variable="x"/></copy></assign>`
}

func TestE2OneEventForAnAssign(t *testing.T) {
	changes := ofType(complete(t, integer("x", "1"), twoCopies("3")), event.VariableChanged)[1:] // after the initial value
	x := func(value string) []event.Variable {
		return []event.Variable{{Type: event.Number, ID: 1, Name: "x", Value: value}}
	}
	if want := (map[event.Use][]event.Variable{event.Old: x("1"), event.New: x("3")}); len(changes) != 1 || !reflect.DeepEqual(changes[0].Variables, want) {
		t.Errorf("got %+v", changes)
	}
}

func TestE5FaultTerminatesItsSibling(t *testing.T) {
	in := start(t, flow("", wait("wait", 60), throw("throw")))
	expect(t, in, event.ActivityFaulted, "throw@0s")
	expect(t, in, event.ActivityTerminated, "wait@0s")
	if ends := ofType(in, event.Faulted); len(ends) != 1 || ends[0].Fault != "{urn:test}oops" || int(ends[0].Seq) != len(in.Events) {
		t.Errorf("got %+v", ends)
	}
}

func TestE6SuspendedWait(t *testing.T) {
	in := start(t, wait("wait", 10))
	in.Advance(2 * time.Second)
	first := in.Apply(vm.Suspend{})
	in.Advance(time.Second)
	second := in.Apply(vm.Suspend{})
	in.Advance(17 * time.Second)
	in.Apply(vm.Resume{})
	if !first || second || len(ofType(in, event.Suspended)) != 1 || len(ofType(in, event.Resumed)) != 1 {
		t.Errorf("the suspensions were taken: %t, %t\n%s", first, second, in.Trace())
	}
	expect(t, in, event.ActivityEnded, "wait@20s")
}

func TestE7FailedAssignChangesNothing(t *testing.T) {
	in := start(t, integer("x", "1"), twoCopies("count(1)"))
	if changes := ofType(in, event.VariableChanged)[1:]; len(changes) > 0 || in.State().Status() != vm.Faulted {
		t.Errorf("got\n%s", in.Trace())
	}
}
