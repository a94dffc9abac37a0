package flow_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

const order = `
	<kColl id="customer"><field id="name"/><data id="tier" value="basic"/></kColl>
	<iColl id="lines"><kColl id="line"><field id="sku"/><field id="qty" value="1"/></kColl></iColl>`

func TestRecordsAndLists(t *testing.T) {
	start(t, script(order, `
		<set field="lines.2.sku" value="'c'"/>
		<set field="lines.0.qty" value="lines/line[2]/qty + 1"/>
		<set field="total" value="sum(lines/line/qty)"/>
		<set field="copy" value="customer"/>
		<set field="copy.tags.0" value="count(//sku)"/>`),
		"customer.name=Ada", "lines.0.sku=a", "lines.1.sku=b", "lines.1.qty=5",
	).wantData(
		"customer.name=Ada", "customer.tier=basic",
		"lines.0.sku=a", "lines.0.qty=6", "lines.1.sku=b", "lines.1.qty=5", "lines.2.sku=c", "lines.2.qty=1",
		"total=12", "copy.name=Ada", "copy.tier=basic", "copy.tags.0=3",
	)
	start(t, script(order, `<set field="lines.1.sku" value="1"/>`)).wantAborted(`"lines" has no place "1"`)
	start(t, script(order, `<set field="customer" value="1"/>`)).wantAborted(`"customer" is a record, with name, tier`)
	start(t, script(`<iColl id="l" size="2"><field id="x" value="7"/></iColl>`, "")).wantData("l.0=7", "l.1=7")
}

func TestClientsSetDeclaredFieldsOnly(t *testing.T) {
	f := compile(t, flow.NewTable(), script(order, `<set field="total" value="1"/>`))
	for field, want := range map[string]string{
		"total=1":           `field "total" is not declared: choose among customer, lines`,
		"customer.age=1":    `field "customer.age" is not declared: choose among name, tier`,
		"lines.0.price=1":   `field "lines.0.price" is not declared`,
		"customer=1":        `"customer" is a record`,
		"customer.name.x=1": `field "customer.name" holds text`,
		"lines=1":           `"lines.0" is a record`,
	} {
		if _, err := f.StartMessage(f.Start, record(t, field)); !errors.Is(err, flow.ErrBadData) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %s", field, err, want)
		}
	}
}

func TestChainOfContexts(t *testing.T) {
	source := strings.Replace(script(`<field id="both" value="near"/>`,
		`<set field="far" value="concat(far, both)"/><set field="both" value="2"/><set field="new" value="3"/>`,
		`<context id="up" parent="nil"><kColl><field id="both" value="hidden"/><field id="far" value="f"/></kColl></context>`,
	), `<context id="c"`, `<context id="c" parent="up"`, 1)
	f := compile(t, flow.NewTable(), source)
	for range 2 { // the second instance sees nothing of the first
		r := newRun(t, f).start().wantData("both=2", "far=fnear", "new=3")
		var changes []string
		for _, e := range r.Events {
			for _, v := range e.Variables[event.New] {
				changes = append(changes, v.Name+"="+v.Value)
			}
		}
		if got, want := strings.Join(changes, " "), "far=fnear both=2 c=<data><new>3</new></data>"; got != want {
			t.Errorf("the variables changed as %s, want %s", got, want)
		}
	}
}

func TestBuiltInGuards(t *testing.T) {
	for guard, holds := range map[string]bool{
		`<compare field="n" value="9.0"/>`:                 true,
		`<compare field="n" operator="lt" value="10"/>`:    true,
		`<compare field="n" operator="&gt;=" value="10"/>`: false,
		`<compare field="s" operator="gt" with="n"/>`:      true,
		`<compare field="s" operator="ne" value="abc"/>`:   false,
		`<compare field="empty" value=""/>`:                true,
		`<exists field="s"/>`:                              true,
		`<exists field="empty"/>`:                          false,
		`<exists field="customer.tier"/>`:                  true,
		`<exists field="lines"/>`:                          false,
		`<exists field="absent.x"/>`:                       false,
		`<condition test="$instance = 'test'"/>`:           true,
	} {
		conditions := strings.Replace(guard, "/>", ` onFalse="skipAction"/>`, 1)
		r := start(t, script(order+`<field id="n" value="9"/><field id="s" value="abc"/><field id="empty"/>`,
			`<check id="a"><conditions>`+conditions+`</conditions></check>`))
		if got := r.names(event.ActivityStarted) == "a last"; got != holds {
			t.Errorf("%s is %v", guard, got)
		}
	}
}

const shop = `<definitions targetNamespace="urn:s" xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:s="urn:s" xmlns:x="http://www.w3.org/2001/XMLSchema">
	<types><x:schema targetNamespace="urn:s" elementFormDefault="qualified">
		<x:complexType name="Line"><x:sequence><x:element name="qty" type="x:int"/></x:sequence><x:attribute name="sku"/></x:complexType>
		<x:element name="order"><x:complexType><x:sequence>
			<x:element name="note" type="x:string" minOccurs="0"/>
			<x:element name="lines"><x:complexType><x:sequence><x:element name="entry" type="s:Line" maxOccurs="unbounded"/></x:sequence></x:complexType></x:element>
			<x:element name="tag" type="x:string" minOccurs="0" maxOccurs="unbounded"/>
			<x:element name="who" type="x:string"/>
		</x:sequence></x:complexType></x:element>
	</x:schema></types>
	<message name="Order"><part name="body" element="s:order"/></message>
	<message name="Pair"><part name="who" type="x:string"/><part name="note" type="x:string"/></message>
	<portType name="Shop">
		<operation name="place"><input message="s:Order"/><output message="s:Order"/></operation>
		<operation name="swap"><input message="s:Pair"/><output message="s:Pair"/></operation>
	</portType>
</definitions>`

func invoking(t *testing.T, members, actions string, partner func(vm.Call) (*value.Message, error)) *run {
	r := newRun(t, compile(t, flow.NewTable(), script(members, actions), "shop.wsdl", shop))
	r.partner = partner
	return r
}

func parse(t *testing.T, text string) *tree.Node {
	doc, err := tree.Parse("test", []byte(text), tree.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return doc.Root()
}

func TestInvokeFollowsTheSchema(t *testing.T) {
	const members = `<field id="who"/><field id="note"/><iColl id="tag"/>` + order
	sent := parse(t, `<order xmlns="urn:s"><lines><entry sku="a&lt;"><qty>1</qty></entry></lines><tag>x</tag><tag>y</tag><who>Ada</who></order>`)
	response := parse(t, `<order xmlns="urn:s">
		<lines> <entry sku="b"><qty>2</qty></entry> <entry sku="c"><qty>3</qty></entry> </lines>
		<tag>z</tag> <who>Bob</who> <extra>e</extra>
	</order>`)
	invoking(t, members, `<invoke id="i" wsdl="shop.wsdl" operation="place"/><set field="note" value="$event/extra"/>`,
		func(c vm.Call) (*value.Message, error) {
			if got := c.Message.Parts[0].Element(); !tree.Equal(parse(t, got.String()), sent) || c.Port.Link != "Shop" {
				t.Errorf("sent %s to %s, want %s", got, c.Port.Link, sent)
			}
			return &value.Message{Parts: []value.Value{value.Element(response)}}, nil
		}).start("who=Ada", "tag.0=x", "tag.1=y", "lines.0.sku=a<").wantData(
		"who=Bob", "note=e", "tag.0=z", "customer.name=", "customer.tier=basic",
		"lines.0.sku=b", "lines.0.qty=2", "lines.1.sku=c", "lines.1.qty=3")

	invoking(t, members, `<invoke wsdl="shop.wsdl" operation="swap"/>`, func(c vm.Call) (*value.Message, error) {
		return &value.Message{Parts: []value.Value{c.Message.Parts[1], c.Message.Parts[0]}}, nil
	}).start("who=1", "note=2").wantData("who=2", "note=1", "customer.name=", "customer.tier=basic")

	invoking(t, order, `<invoke wsdl="shop.wsdl" operation="place"/>`, nil).start("lines.0.sku=a").wantAborted(`no field is named "who"`)

	invoking(t, members, `<invoke id="i" wsdl="shop.wsdl" operation="swap"/>`, func(vm.Call) (*value.Message, error) {
		return nil, value.Faultf(tree.Name{Space: "urn:s", Local: "closed"}, "it is Sunday")
	}).start().wantAborted(`action "i" failed: {urn:s}closed: it is Sunday`)
}
