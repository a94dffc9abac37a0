package flow_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/xml/tree"
)

func TestKindsOfStateAndProcessor(t *testing.T) {
	table := flow.NewTable()
	table.AddState("com.acme.Approval", func(e flow.Element) (flow.StateKind, error) {
		kind, err := flow.PlainState(e)
		kind.Entry = []flow.Element{flow.NewElement("fire", map[string]string{"id": "auto", "event": e.Attr("verdict")})}
		return kind, err
	})
	table.AddProcessor("audited", func(e flow.Element) (flow.ProcessorKind, error) {
		kind, err := flow.PlainProcessor(e)
		kind.Exit = []flow.Element{flow.NewElement("log", map[string]string{"id": "audit", "message": "$event/@name"})}
		return kind, err
	})
	r := newRun(t, compile(t, table, `
		<audited id="p">
			<htmlState id="I" type="initial"><transitions><htmlTransition id="p.start" targetState="A"/></transitions></htmlState>
			<state id="A" implClass="com.acme.Approval" verdict="yes"><transitions><transition id="auto.yes" targetState="end"/></transitions></state>
			<openAPIState id="end" type="final"/>
		</audited>`)).start().wantActions("audit auto audit").wantAt("end", flow.Completed)
	if log := r.log.String(); !strings.Contains(log, "msg=auto.yes flow=p instance=test state=A") {
		t.Errorf("the log is %s", log)
	}
}

func TestClassTable(t *testing.T) {
	btt, err := tree.Parse("btt.xml", []byte(`<btt.xml><kColl id="components">
		<kColl id="format"><kColl id="classTable"><field id="set" value="com.acme.Format"/></kColl></kColl>
		<kColl id="processor"><kColl id="classTable">
			<field id="machine" value="com.ibm.btt.automaton.DSEProcessor"/>
			<field id="state" value="com.ibm.btt.automaton.DSEState"/>
			<field id="assign" value="set"/>
			<field id="stamp" value="com.acme.Stamp"/>
			<field id="unused" value="com.acme.Missing"/>
			<field id="ping" value="pong"/><field id="pong" value="ping"/>
		</kColl></kColl></kColl></btt.xml>`), tree.Options{})
	if err != nil {
		t.Fatal(err)
	}
	table := flow.NewTable()
	table.AddAction("com.acme.Stamp", func(e flow.Element) (flow.Action, error) {
		var text string
		for child := range e.Children() {
			text += child.Tag() + ":" + child.Text()
		}
		return func(_ context.Context, c *flow.Call) error { c.Set("b", text); return nil }, nil
	})
	table = table.WithAliases(flow.ClassTable(btt))
	source := strings.ReplaceAll(script("", `<assign field="a" value="1"/><stamp><ink>red</ink></stamp>`), "processor", "machine")
	newRun(t, compile(t, table, source)).start().wantData("a=1", "b=ink:red")

	_, findings, _ := load(table, script("", `<unused/><ping/>`))
	if len(findings) != 2 || !strings.Contains(findings[0].Message, `"unused", which stands for "com.acme.Missing": choose one of assign, check`) {
		t.Errorf("the findings are %v", findings)
	}
}

func TestGoOperation(t *testing.T) {
	table := flow.NewTable()
	table.AddOperation("twice", func(_ context.Context, c *flow.Call) error {
		if _, sees := c.Data.Lookup("given"); sees {
			return errors.New("it sees more than was mapped")
		}
		c.Set("n", c.Data.Get("n")+c.Data.Get("n"))
		c.Fire("doubled", map[string]string{"from": c.Event.Name})
		return nil
	})
	newRun(t, compile(t, table, file(`<field id="given"/>`, `
		<state id="I" type="initial"><transitions><transition id="p.start" targetState="S"/></transitions></state>
		<operationState id="S" operationName="twice" inputMapFmt="in" outputMapFmt="out">
			<transitions>
				<transition id="S.ok" targetState="I"/>
				<transition id="S.doubled" targetState="end"><actions><set field="from" value="$event/from"/></actions></transition>
			</transitions>
		</operationState>`+end, doubler))).start("given=ab").wantData("given=ab", "result=abab", "from=p.start")
}

func TestFailuresOfGoCode(t *testing.T) {
	table := flow.NewTable()
	table.AddAction("act", func(e flow.Element) (flow.Action, error) {
		how := e.Attr("how")
		if how == "unbuilt" {
			return nil, errors.New("unbuilt")
		}
		return func(ctx context.Context, c *flow.Call) error {
			c.Set("n", "changed")
			switch how {
			case "panic":
				panic("boom")
			case "not a path":
				c.Set("a b", "")
			case "no service":
				return c.Ask(ctx, "host", "x", nil)
			default:
				return errors.New(how)
			}
			return nil
		}, nil
	})
	table.AddGuard("panics", func(flow.Element) (flow.Guard, error) {
		return func(s flow.Scope) (bool, error) { panic("n is " + s.Data.Get("n")) }, nil
	})
	for _, how := range []string{"unbuilt", "panic", "not a path", "no service", "refused"} {
		newRun(t, compile(t, table, script(`<field id="n" value="1"/>`, `<act id="a" how="`+how+`"/>`))).start().
			wantData("n=1").wantAborted(`action "a" failed`, how)
	}
	guarded := script(`<field id="n" value="1"/>`, `<set id="a" field="n" value="2"><conditions><panics/></conditions></set>`)
	newRun(t, compile(t, table, guarded)).start().wantData("n=1").wantAborted(`action "a" failed`, "panic: n is 1")
}
