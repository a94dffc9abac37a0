package flow_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/vm"
)

func TestStepThroughGuards(t *testing.T) {
	r := newRun(t, compile(t, flow.NewTable(), file(`<field id="n" value="5"/>`, `
		<state id="first" type="initial">
			<entryActions><check id="c"><conditions>
				<condition test="n &gt; 0" onFalse="abortProcess"/>
				<compare field="n" operator="lt" value="3" onFalse="changeState(large)"/>
			</conditions></check></entryActions>
			<transitions><transition id="c.ok" targetState="small"/></transitions>
		</state>
		<state id="small" type="final"/><state id="large" type="final"/>`)))
	chart := r.flow.Charts()[0]
	names := map[int]string{}
	for _, st := range chart.States {
		names[st.Number] = st.Name
	}
	var got []string
	for r.Apply(&vm.Start{Debug: &vm.Debug{Step: true}}); !r.State().Status().Ended(); r.Apply(vm.Proceed{Pace: vm.StepIn}) {
		stop := r.State().Probe(0).Stop
		if stop.At != vm.AtGuard {
			got = append(got, names[stop.Activity])
			continue
		}
		err := r.State().Within(&vm.Env{}, 0, func(x *vm.Execution) {
			holds, modifier, errGuard := flow.Verdict(x, stop.Guard)
			n, errValue := r.flow.Program.Language.Evaluate(x, "n * 2")
			test := chart.States[0].OnEntry[0].Guards[stop.Guard].Test
			got = append(got, fmt.Sprintf("%s: %v %s %v; %s %v", test, holds, modifier, errGuard, n, errValue))
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	want := []string{"first", "n > 0: true continue <nil>; 10 <nil>", "n < 3: false changeState(large) <nil>; 10 <nil>", "large"}
	if !slices.Equal(got, want) {
		t.Errorf("stopped at %q, want %q", got, want)
	}
}
