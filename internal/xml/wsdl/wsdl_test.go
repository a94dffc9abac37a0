package wsdl_test

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// definitions makes a WSDL in urn:t whose content starts on its second line.
func definitions(content string) string {
	return `<definitions targetNamespace="urn:t" xmlns:t="urn:t" xmlns="` + wsdl.Namespace +
		`" xmlns:xs="` + wsdl.SchemaNamespace + `" xmlns:soap="` + wsdl.SOAP11Namespace + `" xmlns:soap12="` + wsdl.SOAP12Namespace +
		`" xmlns:plnk="` + wsdl.PartnerLinkNamespace + `" xmlns:vprop="` + wsdl.PropertyNamespace + "\">\n" + content + `</definitions>`
}

func name(local string) tree.Name { return tree.Name{Space: "urn:t", Local: local} }

type files map[string]string

func (f files) loader() tree.Loader {
	return tree.NewFiles(func(name string) ([]byte, error) {
		text, ok := f[name]
		if !ok {
			return nil, fs.ErrNotExist
		}
		return []byte(text), nil
	})
}

func (f files) load(t *testing.T, names ...string) (*wsdl.Definitions, []*tree.Error) {
	t.Helper()
	loader := f.loader()
	var docs []*tree.Document
	for _, name := range names {
		doc, err := loader.Load(nil, name)
		if err != nil {
			t.Fatal(err)
		}
		docs = append(docs, doc)
	}
	return wsdl.Load(docs, loader)
}

func (f files) mustLoad(t *testing.T, names ...string) *wsdl.Definitions {
	t.Helper()
	defs, errs := f.load(t, names...)
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	return defs
}

const abstract = `
	<types><xs:schema targetNamespace="urn:t"><xs:element name="e" type="xs:int"/></xs:schema></types>
	<message name="m"><part name="a" element="t:e"/><part name="b" type="xs:string"/></message>
	<portType name="P">
		<operation name="o"><input message="t:m"/><output message="t:m"/><fault name="f" message="t:m"/></operation>
	</portType>`

func TestReferencesCrossDocuments(t *testing.T) {
	defs := files{
		"links.wsdl":        definitions(`<plnk:partnerLinkType name="L"><plnk:role name="r" portType="t:P"/></plnk:partnerLinkType>`),
		"main.wsdl":         definitions(`<import location="a%20b/abstract.wsdl"/>`),
		"a b/abstract.wsdl": definitions(`<import location="../main.wsdl"/><import location="u.xsd"/>` + abstract),
		"a b/u.xsd":         `<schema xmlns="` + wsdl.SchemaNamespace + `" targetNamespace="urn:u"><element name="u"/></schema>`,
	}.mustLoad(t, "links.wsdl", "main.wsdl", "links.wsdl")

	var got []string
	for _, f := range defs.Files {
		got = append(got, fmt.Sprintln(f.Document.Name, f.TargetNamespace, f.Direct, f.IsSchema))
	}
	want := "links.wsdl urn:t true false\nmain.wsdl urn:t true false\na b/abstract.wsdl urn:t false false\na b/u.xsd urn:u false true\n"
	if strings.Join(got, "") != want || len(defs.Duplicates) > 0 {
		t.Errorf("got the files %q and the duplicates %v", got, defs.Duplicates)
	}
	if defs.Imported(defs.Files[2].Document, "../main.wsdl") != defs.Files[1].Document {
		t.Error("the import back to main.wsdl is not known")
	}
	if defs.Schemas.Element(tree.Name{Space: "urn:u", Local: "u"}) == nil {
		t.Error("the imported schema is not loaded")
	}
	o, m := defs.PartnerLinkType(name("L")).Role("r").PortType.Operation("o"), defs.Message(name("m"))
	if o.Input != m || o.Output != m || o.Fault(name("f")).Message != m || o.Position().String() != "a b/abstract.wsdl:6:3" {
		t.Errorf("got %+v at %s", o, o.Position())
	}
	if a, b := m.Part("a"), m.Part("b"); !a.IsElement() || a.IsSimple() || a.Type.Name.Local != "int" || !b.IsSimple() || b.Index != 1 {
		t.Errorf("got the parts %+v and %+v", a, b)
	}
}

func TestPatterns(t *testing.T) {
	const in, out = `<input message="t:m"/>`, `<output message="t:m"/>`
	for content, want := range map[string]wsdl.Pattern{
		in: wsdl.OneWay, in + out: wsdl.RequestResponse, out + in: wsdl.SolicitResponse, out: wsdl.Notification,
	} {
		defs := files{"a": definitions(`<message name="m"/><portType name="P"><operation name="o">` + content + `</operation></portType>`)}.mustLoad(t, "a")
		if got := defs.PortTypes[0].Operations[0].Pattern; got != want {
			t.Errorf("%s: got %d, want %d", content, got, want)
		}
	}
}

func TestBindings(t *testing.T) {
	defs := files{"a": definitions(abstract + `
		<service name="S">
			<port name="p" binding="t:twelve"><soap12:address location=" http://localhost/p "/></port>
			<port name="q" binding="t:other"><address xmlns="urn:jms" queue="q"/></port>
		</service>
		<binding name="eleven" type="t:P"><soap:binding style="rpc"/><operation name="o"/></binding>
		<binding name="twelve" type="t:P">
			<soap12:binding style="rpc" transport="urn:transport"/>
			<operation name="o">
				<soap12:operation soapAction="urn:o" style="document"/>
				<input><soap12:body parts="" namespace="urn:n"/><soap12:header message="t:m" part="a"/></input>
				<output><soap12:body use="encoded"/></output>
				<fault name="f"><soap12:fault use="encoded"/></fault>
			</operation>
		</binding>
		<binding name="other" type="t:P"><binding xmlns="urn:jms"/></binding>`)}.mustLoad(t, "a")

	bindings, ports := defs.Bindings(defs.PortType(name("P"))), defs.Ports(defs.PortType(name("P")))
	if len(bindings) != 3 || len(ports) != 2 {
		t.Fatalf("got %d bindings and %d ports", len(bindings), len(ports))
	}
	if b := bindings[0]; b.Protocol != wsdl.SOAP11 || b.Operation("o").Style != wsdl.RPCStyle {
		t.Errorf("got %+v", b)
	}
	if p := ports[0]; p.Address != "http://localhost/p" || p.Binding.Protocol != wsdl.SOAP12 || p.Binding.Transport != "urn:transport" || p.Service != defs.Service(name("S")) {
		t.Errorf("got %+v", p)
	}
	if p := ports[1]; p.Address != "" || p.AddressNode == nil || p.Binding.Protocol != wsdl.NotSOAP {
		t.Errorf("got %+v", p)
	}
	o := defs.Binding(name("twelve")).Operation("o")
	if o.Style != wsdl.DocumentStyle || o.Action != "urn:o" || !o.Faults[0].Encoded || !o.Output.Encoded || o.Output.Parts != nil {
		t.Errorf("got %+v", o)
	}
	if in := o.Input; in.Encoded || in.Parts == nil || in.Namespace != "urn:n" || in.Headers[0].Part != defs.Message(name("m")).Parts[0] {
		t.Errorf("got %+v", in)
	}
}

func TestAliases(t *testing.T) {
	defs := files{"a": definitions(abstract + `
		<vprop:propertyAlias propertyName="t:id" messageType="t:m" part="b">
			<vprop:query xmlns:q="urn:q" queryLanguage="urn:language">q:id</vprop:query>
		</vprop:propertyAlias>
		<vprop:propertyAlias propertyName="t:id" element="t:e" part=""/>
		<vprop:property name="id" element="t:e"/>`)}.mustLoad(t, "a")

	a := defs.Alias(name("id"), wsdl.MessageKind, name("m"))
	if a.Property != defs.Property(name("id")) || a.Property.Type.Name.Local != "int" || a.Part.Index != 1 {
		t.Errorf("got %+v", a)
	}
	if uri, _ := a.Query.Namespaces.Lookup("q"); uri != "urn:q" || a.Query.Text != "q:id" || a.Query.Language != "urn:language" {
		t.Errorf("got %+v", a.Query)
	}
	if a := defs.Alias(name("id"), wsdl.ElementKind, name("e")); a.Element == nil || a.Query != nil || !a.Has("part") || a.Has("type") {
		t.Errorf("got %+v", a)
	}
	if a := defs.Alias(name("id"), wsdl.TypeKind, name("e")); a != nil {
		t.Errorf("an element's alias is found for a type: %+v", a)
	}
}

func TestDuplicates(t *testing.T) {
	const (
		operation = `<operation name="o"><input message="t:m"/></operation>`
		rivals    = `<message name="m"/><vprop:property name="id" type="xs:int"/><vprop:propertyAlias propertyName="t:id" type="xs:int"/>`
	)
	defs := files{
		"first":    definitions(`<import location="imported"/><portType name="P">` + operation + operation + `</portType>`),
		"second":   definitions(rivals + `<portType name="Q">` + operation + `</portType>`),
		"imported": definitions(rivals),
	}.mustLoad(t, "first", "second")

	var got []string
	for _, d := range defs.Duplicates {
		got = append(got, fmt.Sprintf("%s %s: %s, %s", d.Kind, d.Name.Local, d.First.Document.Name, d.Second.Document.Name))
	}
	want := []string{"message m: second, imported", "operation o: first, first", "property id: second, imported", "property alias id: second, imported"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if len(defs.Messages) != 2 || defs.Message(name("m")).Document.Name != "second" {
		t.Error("a document given outright should win, and its rival be listed")
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		content, want string
		unresolved    wsdl.Kind
	}{
		{`<import location="gone"/>`, `a:2:1: cannot import "gone"`, ""},
		{`<import location="broken"/>`, "broken:1:", ""},
		{`<import location="html"/>`, "html:1:1: expected a WSDL 1.1 or XML Schema document, found html", ""},
		{`<message/>`, "a:2:1: <message> needs a name attribute", ""},
		{`<message name="x"><part name="p"/></message>`, `a:2:19: part "p" needs exactly one of element and type`, ""},
		{`<message name="x"><part name="p" type="xs:int"/><part name="p" type="xs:int"/></message>`, `a:2:49: message "x" has two parts named "p"`, ""},
		{`<message name="x"><part name="p" type="no:int"/></message>`, `a:2:19: type="no:int": `, ""},
		{`<message name="x"><part name="p" type="t:e"/></message>`, "a:2:19: type {urn:t}e is not defined", wsdl.TypeKind},
		{`<portType name="X"><operation name="o"/></portType>`, `a:2:20: operation "o" has neither an input nor an output`, ""},
		{`<portType name="X"><operation name="o"><input message="t:x"/></operation></portType>`, "a:2:40: message {urn:t}x is not defined", wsdl.MessageKind},
		{`<binding name="B" type="t:P"><soap:binding style="wrapped"/></binding>`, `a:2:30: style must be document or rpc, not "wrapped"`, ""},
		{`<service name="S"><port name="p" binding="t:B"/></service>`, "a:2:19: binding {urn:t}B is not defined", wsdl.BindingKind},
		{`<plnk:partnerLinkType name="L"/>`, `a:2:1: partner link type "L" needs one or two roles, not 0`, ""},
		{`<vprop:propertyAlias propertyName="t:id" messageType="t:m" part="c"/><vprop:property name="id"/>`, `a:2:1: message {urn:t}m has no part "c"`, wsdl.PartKind},
	} {
		defs, errs := files{"a": definitions(c.content + abstract), "broken": "<a", "html": "<html/>"}.load(t, "a")
		if len(errs) != 1 || !strings.HasPrefix(errs[0].Error(), c.want) {
			t.Errorf("got %v, want %q", errs, c.want)
			continue
		}
		var kind wsdl.Kind
		if len(defs.Unresolved) > 0 && defs.Unresolved[0].Err == errs[0] {
			kind = defs.Unresolved[0].Kind
		}
		if kind != c.unresolved || defs.PortType(name("P")) == nil {
			t.Errorf("%s: got unresolved %q, and the port types %v", c.want, kind, defs.PortTypes)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(abstract + `<import location="a"/><binding name="B" type="t:P"><soap:binding/><operation name="o">
		<input><soap:body parts="b"/><soap:header message="t:m" part="a"/></input></operation></binding>
		<service name="S"><port name="p" binding="t:B"><soap:address location="x"/></port></service>
		<plnk:partnerLinkType name="L"><plnk:role name="r" portType="t:P"/></plnk:partnerLinkType>
		<vprop:property name="id" type="xs:int"/><vprop:propertyAlias propertyName="t:id" messageType="t:m" part="a"/>`)
	f.Fuzz(func(t *testing.T, content string) {
		loader := files{"a": definitions(content)}.loader()
		doc, err := loader.Load(nil, "a")
		if err != nil {
			return
		}
		defs, errs := wsdl.Load([]*tree.Document{doc}, loader)
		for _, u := range defs.Unresolved {
			if !slices.Contains(errs, u.Err) || u.Err.Line == 0 {
				t.Errorf("unresolved %s %s has no error with a position", u.Kind, u.Name)
			}
		}
	})
}
