package tutti_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"testing/fstest"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/flow"
)

// runFlow starts the flow "demo", whose context has a field name, and prints where it ends.
func runFlow(processor, services, name string, options ...tutti.Option) {
	ctx := context.Background()
	files := fstest.MapFS{"demo.flow.xml": {Data: []byte(`<flows>` + processor +
		`<context id="person"><kColl id="data"><field id="name"/></kColl>` + services + `</context></flows>`)}}
	engine, err := tutti.Open(ctx, append(options, tutti.WithProcesses(files))...)
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(ctx)
	v, err := engine.StartFlow(ctx, "demo", map[string]string{"name": name})
	fmt.Println(v.State, v.Data.Get("name"), err)
}

func ExampleWithFlowAction() {
	greet := tutti.WithFlowAction("greet", func(e flow.Element) (flow.Action, error) {
		greeting := e.Attr("with")
		return func(_ context.Context, c *flow.Call) error {
			c.Set("name", greeting+", "+c.Data.Get("name"))
			return nil
		}, nil
	})
	runFlow(`<processor id="demo" context="person">
		<state id="new" type="initial"><transitions><transition id="new.start" targetState="done"/></transitions></state>
		<state id="done" type="final"><entryActions><greet id="hello" with="Good day"/></entryActions></state>
	</processor>`, "", "Ada", greet)
	// Output: done Good day, Ada <nil>
}

func ExampleWithFlowOperation() {
	shout := tutti.WithFlowOperation("shout", func(_ context.Context, c *flow.Call) error {
		c.Set("name", strings.ToUpper(c.Data.Get("name")))
		return nil
	})
	runFlow(`<processor id="demo" context="person">
		<state id="new" type="initial"><transitions><transition id="new.start" targetState="done"/></transitions></state>
		<state id="done" type="final"><entryActions><executeOperationAct id="up" operationName="shout"/></entryActions></state>
	</processor>`, "", "Ada", shout)
	// Output: done ADA <nil>
}

func ExampleWithFlowGuard() {
	startsWith := tutti.WithFlowGuard("startsWith", func(e flow.Element) (flow.Guard, error) {
		return func(s flow.Scope) (bool, error) { return strings.HasPrefix(s.Data.Get("name"), e.Attr("text")), nil }, nil
	})
	const processor = `<processor id="demo" context="person">
		<state id="other" type="initial"><entryActions>
			<check id="sort"><conditions><startsWith text="A" onTrue="changeState(first)"/></conditions></check>
		</entryActions></state>
		<state id="first" type="final"/>
	</processor>`
	runFlow(processor, "", "Ada", startsWith)
	runFlow(processor, "", "Grace", startsWith)
	// Output:
	// first Ada <nil>
	// other Grace <nil>
}

func ExampleWithFlowNotifier() {
	directory := tutti.WithFlowNotifier("directory", func(_ context.Context, r *flow.Request) error {
		r.Fire("found", map[string]string{"name": r.Data.Get("first") + " Lovelace"})
		return nil
	})
	lookUp := tutti.WithFlowAction("lookUp", func(flow.Element) (flow.Action, error) {
		return func(ctx context.Context, c *flow.Call) error {
			return c.Ask(ctx, "people", "find", map[string]string{"first": c.Data.Get("name")})
		}, nil
	})
	runFlow(`<processor id="demo" context="person">
		<state id="asking" type="initial">
			<entryActions><lookUp id="ask"/></entryActions>
			<transitions><transition id="people.found" targetState="known"/></transitions>
		</state>
		<state id="known" type="final"/>
	</processor>`, `<refService refId="directory" alias="people"/>`, "Ada", directory, lookUp)
	// Output: known Ada Lovelace <nil>
}

func ExampleWithFlowState() {
	anonymous := tutti.WithFlowState("anonymousEnd", func(e flow.Element) (flow.StateKind, error) {
		kind, err := flow.PlainState(e)
		kind.Final = true
		kind.Entry = append(kind.Entry, flow.NewElement("set", map[string]string{"id": "erase", "field": "name", "value": "'someone'"}))
		return kind, err
	})
	runFlow(`<processor id="demo" context="person">
		<state id="new" type="initial"><transitions><transition id="new.start" targetState="done"/></transitions></state>
		<anonymousEnd id="done"/>
	</processor>`, "", "Ada", anonymous)
	// Output: done someone <nil>
}

func ExampleWithFlowProcessor() {
	counting := tutti.WithFlowProcessor("countingProcessor", func(e flow.Element) (flow.ProcessorKind, error) {
		kind, err := flow.PlainProcessor(e)
		kind.Exit = append(kind.Exit, flow.NewElement("set", map[string]string{"id": "mark", "field": "name", "value": "concat(name, '+')"}))
		return kind, err
	})
	runFlow(`<countingProcessor id="demo" context="person">
		<state id="new" type="initial"><transitions><transition id="new.start" targetState="done"/></transitions></state>
		<state id="done" type="final"/>
	</countingProcessor>`, "", "Ada", counting)
	// Output: done Ada+ <nil>
}
