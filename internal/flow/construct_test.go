package flow_test

import (
	"context"
	"errors"
	"testing"

	"github.com/tutti/tutti/internal/flow"
)

// flaky returns a constructor that fails in each way that it can, and then succeeds.
func flaky[T flow.Action | flow.Guard](calls *int, made T) func(flow.Element) (T, error) {
	return func(flow.Element) (T, error) {
		switch *calls++; *calls {
		case 1:
			return made, errors.New("not yet")
		case 2:
			panic("boom")
		case 3:
			return nil, nil
		}
		return made, nil
	}
}

func TestOnlyASuccessfulConstructionIsKept(t *testing.T) {
	for name, action := range map[string]string{
		"action": `<act id="a"/>`,
		"guard":  `<check id="a"><conditions><holds/></conditions></check>`,
	} {
		t.Run(name, func(t *testing.T) {
			calls, table := 0, flow.NewTable()
			table.AddAction("act", flaky(&calls, flow.Action(func(context.Context, *flow.Call) error { return nil })))
			table.AddGuard("holds", flaky(&calls, flow.Guard(func(flow.Scope) (bool, error) { return true, nil })))
			f := compile(t, table, script("", action))
			for _, reason := range []string{"not yet", "panic: boom", "neither a function nor an error"} {
				newRun(t, f).start().wantAborted(`action "a" failed`, reason)
			}
			for range 2 {
				newRun(t, f).start().wantAt("end", flow.Completed)
			}
			if calls != 4 {
				t.Errorf("the constructor was called %d times, want 4", calls)
			}
		})
	}
}
