package flow_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/flow"
)

func TestEventsOfAGoAction(t *testing.T) {
	code := func(text string) map[string]string { return map[string]string{"code": text} }
	var transitions strings.Builder
	for _, name := range []string{"a.ok", "a.error", "a.x", "a.y", "host.reply"} {
		transitions.WriteString(`<transition id="` + name + `"><actions>
			<set field="seen" value="concat(seen, $event/@name, '(', $event, ')')"/></actions></transition>`)
	}
	source := strings.Replace(file(`<field id="n"/><field id="seen"/>`, `<state id="S" type="initial">
		<entryActions><executeOperationAct id="a" operationName="act"/></entryActions>
		<transitions>`+transitions.String()+`</transitions></state>`+end), `<refKColl`, `<refService refId="host" alias="host"/><refKColl`, 1)

	for _, c := range []struct {
		name          string
		fires, asks   []string
		wantN, events string
	}{
		{"ok", []string{"ok"}, nil, "set", "a.ok(ok)"},
		{"ok twice, and early", []string{"ok", "a.ok", "x"}, nil, "set", "a.x(x)a.ok(a.ok)"},
		{"error", []string{"x", "error", "y"}, nil, "set", "a.x(x)a.error(error)"},
		{"ok and error", []string{"ok", "error"}, nil, "set", "a.error(error)"},
		{"a notifier that fails", []string{"x"}, []string{"first", "fail", "last"}, "set", "a.x(x)host.reply(first)host.reply(last)a.ok()"},
		{"a notifier with a bad path", nil, []string{"slip"}, "", "a.error()"},
	} {
		t.Run(c.name, func(t *testing.T) {
			table := flow.NewTable()
			table.AddNotifier("host", func(_ context.Context, r *flow.Request) error {
				r.Fire("reply", code(r.Name))
				switch r.Name {
				case "fail":
					return errors.New("refused")
				case "slip":
					r.Fire("reply", map[string]string{"a b": ""})
				}
				return nil
			})
			table.AddOperation("act", func(ctx context.Context, call *flow.Call) error {
				call.Set("n", "set")
				for _, name := range c.fires {
					call.Fire(name, code(name))
				}
				for _, request := range c.asks {
					if err := call.Ask(ctx, "host", request, nil); (err != nil) != (request == "fail") {
						t.Errorf("to ask %q gave %v", request, err)
					}
				}
				return nil
			})
			newRun(t, compile(t, table, source)).start().wantAt("S", flow.Running).wantData("n="+c.wantN, "seen="+c.events)
		})
	}
}
