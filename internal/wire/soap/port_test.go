package soap_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/wire/soap"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// withBindings loads one port type, with content from the second line on.
func withBindings(t *testing.T, content string) *wsdl.Definitions {
	t.Helper()
	return load(t, fstest.MapFS{"a.wsdl": definitions(`targetNamespace="urn:t"`, content+`
		<w:message name="m"><w:part name="p" type="xs:QName"/></w:message>
		<w:portType name="P"><w:operation name="o"><w:input message="t:m"/><w:output message="t:m"/></w:operation></w:portType>`)}, "a.wsdl")
}

func bindingOf(name, operation string) string {
	return `<w:binding name="` + name + `" type="t:P"><soap:binding/><w:operation name="o">` + operation + `</w:operation></w:binding>`
}

func TestNewPortRefuses(t *testing.T) {
	for operation, want := range map[string]string{
		"<w:input>\n<soap:body use='encoded'/></w:input>":                                            `a.wsdl:3:1: operation "o" uses SOAP encoding`,
		"<w:output>\n<soap:header message='t:m' part='p' use='encoded'/></w:output>":                 `a.wsdl:3:1: operation "o" uses SOAP encoding`,
		"<w:fault name='f'>\n<soap:fault use='encoded'/></w:fault>":                                  `a.wsdl:3:1: operation "o" uses SOAP encoding`,
		"<w:input>\n<soap:body parts='q'/></w:input>":                                                `a.wsdl:3:1: message {urn:t}m has no part "q"`,
		"<w:input>\n<m:multipartRelated xmlns:m='http://schemas.xmlsoap.org/wsdl/mime/'/></w:input>": `a.wsdl:3:1: operation "o" uses MIME attachments`,
	} {
		defs := withBindings(t, bindingOf("B", operation))
		_, err := soap.NewPort(defs, defs.PortTypes[0], nil)
		wantError(t, err, want)
	}
}

func TestNewPortChooses(t *testing.T) {
	defs := withBindings(t, `<w:binding name="file" type="t:P"/>
		<w:binding name="jms" type="t:P"><soap:binding transport="http://www.w3.org/2010/soapjms/"/></w:binding>`+
		bindingOf("encoded", `<w:input><soap:body use="encoded"/></w:input>`)+bindingOf("literal", "")+`
		<w:service name="S">
			<w:port name="file" binding="t:file"/><w:port name="jms" binding="t:jms"/><w:port name="encoded" binding="t:encoded"/>
			<w:port name="literal" binding="t:literal"><soap:address location="http://127.0.0.1/here"/></w:port>
		</w:service>`)
	port, err := soap.NewPort(defs, defs.PortTypes[0], nil)
	if err != nil || port.Address() != "http://127.0.0.1/here" {
		t.Errorf("got %v, %v", port, err)
	}
	_, err = soap.NewPort(defs, defs.PortTypes[0], defs.Services[0].Ports[1])
	wantError(t, err, `port "jms" is not bound to SOAP over HTTP`)
}

func TestQNamePartKeepsItsPrefix(t *testing.T) {
	defs := withBindings(t, bindingOf("B", ""))
	port, err := soap.NewPort(defs, defs.PortTypes[0], nil)
	if err != nil {
		t.Fatal(err)
	}
	w := post(serverFor(port), in11("<p>s:order</p>"))
	p := find(parse(t, w.Body.String()), "p")
	if p == nil {
		t.Fatalf("got %s", w.Body)
	}
	if name, err := p.Scope().Resolve(p.Text()); name != shopName("order") {
		t.Errorf("got %v, %v", name, err)
	}
}

func TestReadRequest(t *testing.T) {
	shop := newShop(t)
	const bareTicket = "\uFEFF<ticket xmlns='urn:shop'>T</ticket>\r\n"
	for _, c := range []struct{ operation, file, want string }{
		{"", in11(order), "quote order(A1.52)"},
		{"", envelope(ns12, "<wsa:Action>urn:cancel</wsa:Action>", ticket), "cancel ticket(T)"},
		{"confirm", bareTicket, "confirm ticket(T)"},
		{"", `<scale xmlns="urn:rpc">` + point + `<by>2</by></scale>`, "scale point(12) 2"},
		{"", "\n", "ping "},
		{"", bareTicket, "in.xml:1:1: the body fits several operations"},
		{"quote", "\n <x/>", "in.xml:2:2: no operation takes x; the operations are quote ({urn:shop}order)"},
		{"quote", "", "in.xml:1:1: no operation takes an empty body"},
		{"quot", "", `there is no operation "quot"; the operations are quote`},
		{"", "<a>\n</b>", "in.xml:2:"},
	} {
		r, err := soap.Limits{}.ReadRequest([]*soap.Port{shop.soap11, shop.rpc}, c.operation, "in.xml", []byte(c.file))
		if err != nil {
			if !strings.HasPrefix(err.Error(), c.want) {
				t.Errorf("got error %q, want %q", err, c.want)
			}
		} else if got := r.Operation.Name + " " + show(r.Message); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestFormat(t *testing.T) {
	port := newShop(t).soap11
	quote := port.PortType().Operation("quote")
	reply, err := port.FormatReply(quote, message(value.Number(2)))
	if want := `<total xmlns="urn:shop">2</total>`; err != nil || string(reply) != want {
		t.Errorf("got %s, %v; want %s", reply, err, want)
	}
	fault, err := port.FormatFault(quote, &value.Fault{Name: shopName("oops"), Data: element(t, ticket)})
	if err != nil || !tree.Equal(parse(t, string(fault)), find(parse(t, fault11("soapenv:Server", "{urn:shop}oops", ticket)), "Fault")) {
		t.Errorf("got %s, %v", fault, err)
	}
}
