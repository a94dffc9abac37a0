package resolve_test

import (
	"slices"
	"testing"

	"github.com/tutti/tutti/internal/bpel/resolve"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xpath"
)

const service = `<definitions targetNamespace="urn:s" xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:s="urn:s"
	xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:plnk="http://docs.oasis-open.org/wsbpel/2.0/plnktype"
	xmlns:vprop="http://docs.oasis-open.org/wsbpel/2.0/varprop">
	<message name="In"><part name="id" type="xs:int"/></message>
	<message name="Out"><part name="id" type="xs:int"/></message>
	<message name="Bad"/>
	<portType name="Port">
		<operation name="op"><input message="s:In"/><output message="s:Out"/><fault name="bad" message="s:Bad"/></operation>
	</portType>
	<plnk:partnerLinkType name="Link"><plnk:role name="r" portType="s:Port"/></plnk:partnerLinkType>
	<vprop:property name="id" type="xs:int"/>
	<vprop:propertyAlias propertyName="s:id" messageType="s:In" part="id"/>
	<vprop:propertyAlias propertyName="s:id" messageType="s:Out" part="id"/>
</definitions>`

func resolved(t *testing.T, activity string) *syntax.Process {
	t.Helper()
	source := `<process name="p" targetNamespace="urn:p" xmlns:s="urn:s" xmlns:xs="http://www.w3.org/2001/XMLSchema"
		xmlns="` + syntax.Namespace + `" xmlns:bpel="` + syntax.Namespace + `">
		<import namespace="urn:s" location="s.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/>
		<partnerLinks><partnerLink name="l" partnerLinkType="s:Link" myRole="r" partnerRole="r"/></partnerLinks>
		<variables><variable name="in" messageType="s:In"/><variable name="v" type="xs:int"/></variables>
		<correlationSets><correlationSet name="c" properties="s:id"/></correlationSets>` + activity + `</process>`
	doc, err := tree.Parse("p.bpel", []byte(source), tree.Options{})
	if err != nil {
		t.Fatal(err)
	}
	p, found := syntax.Parse(doc)
	loader := tree.NewFiles(func(string) ([]byte, error) { return []byte(service), nil })
	if found = append(found, resolve.Process(p, loader)...); len(found) > 0 {
		t.Fatal(found)
	}
	return p
}

func named[A syntax.Activity](t *testing.T, p *syntax.Process, name string) A {
	t.Helper()
	i := slices.IndexFunc(p.Activities, func(a syntax.Activity) bool { return a.Base().Name == name })
	if i < 0 {
		t.Fatalf("no activity is named %s", name)
	}
	return p.Activities[i].(A)
}

func same[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestHiding(t *testing.T) {
	p := resolved(t, `<flow name="flow">
		<links><link name="v"/></links>
		<scope name="scope">
			<sources><source linkName="v"><transitionCondition>$v</transitionCondition></source></sources>
			<variables><variable name="v" type="xs:string"/></variables>
			<faultHandlers>
				<catch faultVariable="v" faultMessageType="s:Out"><wait name="caught"><for>$v.id</for></wait></catch>
			</faultHandlers>
			<forEach name="loop" counterName="v" parallel="no">
				<startCounterValue>$v</startCounterValue><finalCounterValue>1</finalCounterValue>
				<scope><wait name="inside"><for>$v</for></wait></scope>
			</forEach>
		</scope>
		<wait name="after"><targets><joinCondition>$v</joinCondition><target linkName="v"/></targets><for>$v</for></wait>
	</flow>`)
	outer, scope, loop := p.Scope.Variables[1], named[*syntax.Scope](t, p, "scope"), named[*syntax.ForEach](t, p, "loop")
	after, link := named[*syntax.Wait](t, p, "after"), named[*syntax.Flow](t, p, "flow").Links[0]
	same(t, "a scope's own link", scope.Sources[0].Condition.Variables["v"].Variable, outer)
	same(t, "a counter's start", loop.Start.Variables["v"].Variable, scope.Variables[0])
	same(t, "a counter", named[*syntax.Wait](t, p, "inside").For.Variables["v"].Variable, loop.Counter)
	same(t, "a counter's type", loop.Counter.Type.Decl.Name.Local, "unsignedInt")
	same(t, "a fault variable", named[*syntax.Wait](t, p, "caught").For.Variables["v.id"],
		syntax.VariableUse{Variable: scope.Catches[0].Variable, Part: scope.Catches[0].Message.Decl.Parts[0]})
	same(t, "after the scope", after.For.Variables["v"].Variable, outer)
	same(t, "a join condition", after.JoinCondition.Links["v"], link)
	same(t, "a link's source", link.Source, scope.Sources[0])
	same(t, "a link's target", link.Target, after.Targets[0])
}

func TestOnEventSeesItsOwnScope(t *testing.T) {
	p := resolved(t, `<eventHandlers><onEvent partnerLink="l" operation="op">
		<fromParts><fromPart part="id" toVariable="v"/></fromParts>
		<scope>
			<partnerLinks><partnerLink name="l" partnerLinkType="s:Link" myRole="r"/></partnerLinks>
			<reply name="reply" partnerLink="l" operation="op" faultName="s:bad"/>
		</scope>
	</onEvent></eventHandlers><empty/>`)
	h, reply := p.Scope.OnEvents[0], named[*syntax.Reply](t, p, "reply")
	same(t, "partner link", h.PartnerLink.Decl, h.Body.PartnerLinks[0])
	same(t, "variable", h.In.Parts[0].Variable.Decl, h.Body.Variables[0])
	same(t, "its type", h.Body.Variables[0].Type.Decl.Name.Local, "int")
	same(t, "the event's exchange", h.Exchange.Decl, h.Body.Exchanges[0])
	same(t, "the reply's exchange", reply.Exchange.Decl, h.Body.Exchanges[0])
	same(t, "the fault's message", reply.Out.Message.Name.Local, "Bad")
}

func TestAliases(t *testing.T) {
	p := resolved(t, `<sequence>
		<invoke name="call" partnerLink="l" operation="op"><correlations>
			<correlation set="c" pattern="request"/>
			<correlation set="c" pattern="response"/>
			<correlation set="c" pattern="request-response"/>
		</correlations></invoke>
		<wait name="wait"><for>bpel:getVariableProperty('in', 's:id')</for></wait>
	</sequence>`)
	request, response := p.Definitions.Aliases[:1], p.Definitions.Aliases[1:]
	for i, want := range [][2][]*wsdl.Alias{{request, nil}, {nil, response}, {request, response}} {
		if c := named[*syntax.Invoke](t, p, "call").Correlations[i]; !slices.Equal(c.Out, want[0]) || !slices.Equal(c.In, want[1]) {
			t.Errorf("correlation %d: got %v and %v", i, c.Out, c.In)
		}
	}
	e := named[*syntax.Wait](t, p, "wait").For
	same(t, "getVariableProperty", e.Properties[e.Tree.(*xpath.Call)].Alias, request[0])
}

func TestHandlers(t *testing.T) {
	p := resolved(t, `<faultHandlers><catchAll><scope><sequence>
			<compensateScope name="undo" target="call"/><rethrow name="again"/>
		</sequence></scope></catchAll></faultHandlers>
		<invoke name="call" partnerLink="l" operation="op"><compensationHandler><empty/></compensationHandler></invoke>`)
	undo := named[*syntax.CompensateScope](t, p, "undo")
	same(t, "owner", undo.Owner, p.Scope)
	same(t, "target", undo.Target.Decl, named[*syntax.Scope](t, p, "call"))
	same(t, "rethrow", named[*syntax.Rethrow](t, p, "again").Catch, p.Scope.CatchAll)
}
