package xsd_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xsd"
)

func schema(body string) string {
	return `<schema xmlns="http://www.w3.org/2001/XMLSchema" xmlns:t="urn:t" targetNamespace="urn:t">` + body + `</schema>`
}

func named(local string) tree.Name { return tree.Name{Space: "urn:t", Local: local} }

func parse(tb testing.TB, name, text string) *tree.Document {
	tb.Helper()
	doc, err := tree.Parse(name, []byte(text), tree.Options{})
	if err != nil {
		tb.Fatal(err)
	}
	return doc
}

// load reads a schema called main.xsd, beside some other files.
func load(tb testing.TB, text string, others map[string]string) (*xsd.Set, []*tree.Error) {
	tb.Helper()
	doc := parse(tb, "main.xsd", text)
	return xsd.Load([]xsd.Source{{Document: doc, Schema: doc.Root()}}, tree.NewFiles(func(name string) ([]byte, error) {
		if text, ok := others[name]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}))
}

func mustLoad(tb testing.TB, text string) *xsd.Set {
	tb.Helper()
	set, errs := load(tb, text, nil)
	if errs != nil {
		tb.Fatal(joined(errs))
	}
	return set
}

func readFile(tb testing.TB, path string) string {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

func joined(errs []*tree.Error) string {
	var b strings.Builder
	for _, err := range errs {
		fmt.Fprintln(&b, err)
	}
	return b.String()
}

// TestCheck expects errors on just the lines with a "want" comment.
func TestCheck(t *testing.T) {
	for _, path := range []string{"testdata/check/markup.xsd", "testdata/check/components.xsd", "testdata/order.xsd"} {
		text := readFile(t, path)
		doc := parse(t, path, text)
		set, errs := xsd.Load([]xsd.Source{{Document: doc, Schema: doc.Root()}}, nil)
		errs = append(errs, set.Check()...)
		for i, line := range strings.Split(text, "\n") {
			got := joined(slices.DeleteFunc(slices.Clone(errs), func(e *tree.Error) bool { return e.Line != i+1 }))
			_, want, _ := strings.Cut(strings.TrimSuffix(line, " -->"), "<!-- want ")
			if (got == "") != (want == "") || !strings.Contains(got, want) {
				t.Errorf("%s:%d: got %q, want %q", path, i+1, got, want)
			}
		}
	}
}

func TestSchemasInsideWSDL(t *testing.T) {
	doc := parse(t, "a.wsdl", `<types xmlns:s="http://www.w3.org/2001/XMLSchema" xmlns:t="urn:t" xmlns:u="urn:u">
		<s:schema targetNamespace="urn:t">
			<s:import namespace="urn:u"/>
			<s:import namespace="urn:far" schemaLocation="urn:far:schema"/>
			<s:element name="a" type="t:T"/>
		</s:schema>
		<s:schema targetNamespace="urn:t"><s:complexType name="T">
			<s:sequence><s:element ref="u:b"/><s:element ref="s:schema" minOccurs="0"/></s:sequence>
			<s:attributeGroup ref="xml:specialAttrs"/>
		</s:complexType></s:schema>
		<s:schema targetNamespace="urn:u"><s:element name="b" type="s:int"/></s:schema>
	</types>`)
	var sources []xsd.Source
	for n := range doc.Root().Elements() {
		sources = append(sources, xsd.Source{Document: doc, Schema: n})
	}
	set, errs := xsd.Load(append(sources, sources...), tree.NewFiles(os.ReadFile))
	if errs != nil || set.Rivals != nil {
		t.Fatal(errs, set.Rivals)
	}
	verdict(t, set, `<t:a xml:lang="de"><b xmlns="urn:u">1</b></t:a>`, "")
	verdict(t, set, `<t:a xml:space="x"/>`, `"default", "preserve"`)
}

func TestBrokenPartsLeaveTheRestUsable(t *testing.T) {
	set, errs := load(t, schema(`
		<import namespace="urn:far" schemaLocation="urn:far:schema"/>
		<import namespace="urn:near"/>
		<include schemaLocation="broken.xsd"/>
		<element name="a" xmlns:f="urn:far" xmlns:n="urn:near"><complexType><sequence>
			<element name="far" type="f:T"/><element ref="n:e" minOccurs="0"/><element name="n" type="int"/>
		</sequence></complexType></element>`), map[string]string{"broken.xsd": "<schema"})
	for _, want := range []string{
		"broken.xsd:1:",
		`main.xsd:6:4: type {urn:far}T is not defined (the import of "urn:far:schema" at main.xsd:2:3 was not read`,
		"element {urn:near}e is not defined (the import of its namespace has no schemaLocation",
	} {
		if !strings.Contains(joined(errs), want) {
			t.Errorf("got %swant %s", joined(errs), want)
		}
	}
	verdict(t, set, `<t:a><far x="y"><z/></far><n>1</n></t:a>`, "")
	verdict(t, set, `<t:a><far/><n>x</n></t:a>`, "xsd:int")
}

func TestComposition(t *testing.T) {
	set, errs := load(t, schema(`
		<include schemaLocation="my%20dir/rival.xsd"/>
		<redefine schemaLocation="chameleon.xsd">
			<simpleType name="N"><restriction base="t:N"><maxInclusive value="5"/></restriction></simpleType>
			<group name="G"><sequence><group ref="t:G"/><element name="y"/></sequence></group>
		</redefine>
		<element name="r" type="int"/>`), map[string]string{
		"my dir/rival.xsd": schema(`<include schemaLocation="../chameleon.xsd"/><element name="r"/>`),
		"chameleon.xsd": `<s:schema xmlns:s="http://www.w3.org/2001/XMLSchema">
			<s:include schemaLocation="chameleon.xsd"/>
			<s:simpleType name="N"><s:restriction base="s:int"/></s:simpleType>
			<s:group name="G"><s:sequence><s:element name="x" type="N"/></s:sequence></s:group>
			<s:element name="a"><s:complexType><s:group ref="G"/></s:complexType></s:element></s:schema>`,
	})
	if errs != nil || len(set.Rivals) != 1 || len(set.Redefines) != 1 || len(set.Check()) != 1 {
		t.Fatal(errs, set.Rivals, set.Redefines, set.Check())
	}
	r := set.Rivals[0]
	got := fmt.Sprint(r.Kind, r.Name, r.First.Position(), r.Second.Position().File, set.Redefines[0].Position())
	if want := "element{urn:t}r main.xsd:7:3my dir/rival.xsdmain.xsd:3:3"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	verdict(t, set, `<t:r>x</t:r>`, "xsd:int")
	verdict(t, set, `<t:a><x>5</x><y/></t:a>`, "")
	verdict(t, set, `<t:a><x>6</x><y/></t:a>`, "at most 5")
	verdict(t, set, `<t:a><x>5</x></t:a>`, "expected y")
}

func TestLimits(t *testing.T) {
	for _, c := range []struct {
		links       int
		first, link string
	}{
		{40, `<group name="n0"><sequence><any/></sequence></group>`,
			`<group name="n%d"><sequence><group ref="t:n%d"/><group ref="t:n%[2]d"/></sequence></group>`},
		{40, `<simpleType name="n0"><list itemType="int"/></simpleType>`,
			`<simpleType name="n%d"><union memberTypes="t:n%d t:n%[2]d"/></simpleType>`},
		{3000, `<complexType name="n0"/>`,
			`<complexType name="n%d"><complexContent><extension base="t:n%d"/></complexContent></complexType>`},
		{3000, `<attributeGroup name="n0"/>`, `<attributeGroup name="n%d"><attributeGroup ref="t:n%d"/></attributeGroup>`},
	} {
		parts := []string{c.first}
		for i := range c.links {
			parts = append(parts, fmt.Sprintf(c.link, i+1, i))
		}
		for range 2 {
			if _, errs := load(t, schema(strings.Join(parts, "")), nil); !strings.Contains(joined(errs), "limit") {
				t.Errorf("%s gave %q", c.link, joined(errs))
			}
			slices.Reverse(parts)
		}
	}
}

func TestLookups(t *testing.T) {
	set := mustLoad(t, readFile(t, "testdata/order.xsd"))
	name := func(local string) tree.Name { return tree.Name{Space: "urn:order", Local: local} }
	order, party := set.Element(name("order")).Type, set.Type(name("Party"))
	for _, c := range []struct {
		in          *xsd.Type
		name        tree.Name
		found, open bool
	}{
		{order, name("line"), true, false},
		{order, name("card"), true, false},
		{order, name("lines"), false, false},
		{order, tree.Name{Local: "line"}, false, false},
		{order, named("other"), false, true},
		{party, name("vat"), true, false},
		{set.Type(name("Sku")), name("line"), false, false},
		{set.Element(name("payment")).Type, name("x"), false, true},
	} {
		if e, open := c.in.Child(c.name); (e != nil) != c.found || open != c.open {
			t.Errorf("child %s of %s gave %v, %t", c.name, c.in, e, open)
		}
	}
	if use, _ := party.Attribute(tree.Name{Local: "listed"}); use == nil || !use.Type.DerivesFrom("boolean") {
		t.Error("an attribute of a derived type is not found")
	}
	if use, open := party.Attribute(tree.Name{Local: "x"}); use != nil || open {
		t.Error("an unknown attribute is allowed")
	}
	got := fmt.Sprint(party.ChildNames(), order.AttributeNames(), set.ElementNames(), slices.Contains(set.TypeNames(), name("Sku")))
	if want := "[name vat since] [placed version] [card invoice order payment] true"; strings.ReplaceAll(got, "{urn:order}", "") != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if price := set.Type(name("Price")); price.IsSimple() || !price.DerivesFrom("decimal") || price.DerivesFrom("int") {
		t.Error("Price is not a complex type derived from decimal")
	}
}

// FuzzLoad checks that any schema gives a set that can be checked and used.
func FuzzLoad(f *testing.F) {
	paths, _ := filepath.Glob("testdata/check/*.xsd")
	for _, path := range paths {
		for line := range strings.Lines(readFile(f, path)) {
			f.Add(line, "<a>1</a>")
		}
	}
	f.Add(features, `<t:head>1</t:head><a x="1"/>`)
	f.Fuzz(func(t *testing.T, body, content string) {
		doc, err := tree.Parse("main.xsd", []byte(schema(body)), tree.Options{})
		instance, instanceErr := tree.Parse("", []byte(`<r xmlns:t="urn:t">`+content+`</r>`), tree.Options{})
		if err != nil || instanceErr != nil {
			return
		}
		set, errs := xsd.Load([]xsd.Source{{Document: doc, Schema: doc.Root()}}, nil)
		for _, err := range append(errs, set.Check()...) {
			if err.Line == 0 {
				t.Errorf("no position: %v", err)
			}
		}
		for _, name := range set.TypeNames() {
			set.Type(name).ChildNames()
			_ = set.ValidateType(instance.Root(), set.Type(name))
		}
		for _, name := range set.ElementNames() {
			_ = set.Validate(instance.Root().WithName(name, "t"))
		}
	})
}
