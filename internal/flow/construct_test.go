package flow_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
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

func TestABrokenKindIsAFinding(t *testing.T) {
	zero := make([]flow.Element, 1)
	for _, c := range []struct {
		name, want  string
		entry, exit []flow.Element
	}{
		{"panic", "panic: boom", nil, nil},
		{"entry", "zero Element", zero, nil},
		{"exit", "zero Element", nil, zero},
	} {
		table := flow.NewTable()
		table.AddState("odd", func(flow.Element) (flow.StateKind, error) {
			if c.name == "panic" {
				panic("boom")
			}
			return flow.StateKind{Initial: true, Entry: c.entry, Exit: c.exit}, nil
		})
		table.AddProcessor("strange", func(flow.Element) (flow.ProcessorKind, error) {
			if c.name == "panic" {
				panic("boom")
			}
			return flow.ProcessorKind{Entry: c.entry, Exit: c.exit}, nil
		})
		const rest = ` id="s" type="initial"><transitions><transition id="u.go" targetState="end"/></transitions>`
		for tag, source := range map[string]string{
			"odd":     "<processor id='p'>\n<odd" + rest + "</odd>" + end + "</processor>",
			"strange": "<flows>\n<strange id='p'><state" + rest + "</state>" + end + "</strange></flows>",
		} {
			t.Run(tag+" "+c.name, func(t *testing.T) {
				flows, findings, err := load(table, source)
				if err != nil || len(flows) != 0 || len(findings) != 1 {
					t.Fatalf("%d flows, %v, %v", len(flows), findings, err)
				}
				for _, want := range []string{"t.flow.xml:2:1:", "<" + tag + ">", c.want} {
					if got := fmt.Sprint(findings[0]); !strings.Contains(got, want) {
						t.Errorf("the finding %q lacks %q", got, want)
					}
				}
			})
		}
	}
}

func TestTheZeroElementReadsAsEmpty(t *testing.T) {
	var e flow.Element
	if got := e.Tag() + e.Attr("id") + e.Text(); got != "" {
		t.Errorf("it has %q", got)
	}
	for child := range e.Children() {
		t.Errorf("it has the child %s", child.Tag())
	}
}
