package flow_test

import (
	"testing"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/vm/vmtest"
)

// In counter, each transition changes state, asks a guard and sets a field.
const counter = `<processor id="counter" context="c">
	<state id="count" type="initial">
		<entryActions>
			<set id="add" field="n" value="n + 1">
				<conditions><condition test="n &lt; limit" onFalse="changeState(end)"/></conditions>
			</set>
		</entryActions>
		<transitions><transition id="add.ok" targetState="count"/></transitions>
	</state>
	<state id="end" type="final"/>
	<context id="c"><kColl><field id="n" value="0"/><field id="limit" value="100000"/></kColl></context>
</processor>`

func BenchmarkTransitions(b *testing.B) {
	f := compile(b, flow.NewTable(), counter)
	for _, level := range []event.Level{event.LevelOff, event.LevelActivity} {
		b.Run("events="+level.String(), func(b *testing.B) {
			env := vm.Env{Now: vmtest.Epoch(), Budget: config.StepBudget, Level: level, MaxValueSize: config.MaxValueSize}
			for b.Loop() {
				s := vm.New(f.Program)
				for s.Step(&env, &vm.Start{}); !s.Status().Ended(); {
					s.Step(&env)
				}
				if n := f.Look(s, "").Data.Get("n"); n != "100000" {
					b.Fatalf("it counted to %s", n)
				}
			}
			b.ReportMetric(100_000*float64(b.N)/b.Elapsed().Seconds(), "transitions/s")
		})
	}
}
