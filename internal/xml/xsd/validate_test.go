package xsd_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xsd"
)

func instance(t *testing.T, text string) *tree.Node {
	t.Helper()
	const prefixes = `xmlns:t="urn:t" xmlns:xs="` + xsd.Namespace + `" xmlns:xsi="` + xsd.InstanceNamespace + `"`
	return parse(t, "instance.xml", "<w "+prefixes+">"+text+"</w>").Root().Child(0)
}

// verdict expects an element to be valid if want is empty, and else a message that holds want.
func verdict(t *testing.T, set *xsd.Set, text, want string) {
	t.Helper()
	err := set.Validate(instance(t, text))
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("%.200s\ngave %v\nwant %q", text, err, want)
	}
}

const features = `
	<element name="head" type="decimal" nillable="true"/>
	<element name="member" type="int" substitutionGroup="t:head"/>
	<element name="closed" type="decimal" block="restriction"/>
	<element name="shut" type="int" substitutionGroup="t:closed"/>
	<element name="fixed" type="int" fixed="7"/>
	<element name="note" fixed="hi"/>
	<element name="empty"><complexType><attribute name="x" type="int" use="required"/></complexType></element>
	<complexType name="Abstract" abstract="true"/>
	<element name="abstract" type="t:Abstract"/>
	<attribute name="n" type="int"/>
	<element name="list"><complexType>
		<choice maxOccurs="unbounded"><element ref="t:head"/><element ref="t:closed"/></choice>
	</complexType></element>
	<element name="all"><complexType><all><element name="a"/><element name="b" minOccurs="0"/></all></complexType></element>
	<element name="wild"><complexType>
		<sequence><any/><any processContents="lax"/><any processContents="skip"/></sequence><anyAttribute/>
	</complexType></element>
	<element name="ids"><complexType><choice maxOccurs="unbounded">
		<element name="id" type="ID"/><element name="refs" type="IDREFS"/>
	</choice></complexType></element>
	<element name="keys">
		<complexType><choice maxOccurs="unbounded">
			<element name="group">
				<complexType><sequence><element name="item" type="t:Item" maxOccurs="9"/></sequence></complexType>
				<key name="item"><selector xpath="item"/><field xpath="@a"/><field xpath="@b"/></key>
			</element>
			<element name="ref" type="t:Item"/>
		</choice></complexType>
		<keyref name="ref" refer="t:item"><selector xpath=".//ref"/><field xpath="@a"/><field xpath="@b"/></keyref>
	</element>
	<element name="deep">
		<complexType><sequence><any processContents="skip"/><any processContents="lax" minOccurs="0"/></sequence></complexType>
		<unique name="deep"><selector xpath=".//."/><field xpath="@id"/></unique>
		<unique name="values"><selector xpath=".//a"/><field xpath="t:head | t:note"/></unique>
	</element>
	<complexType name="Item"><attribute name="a" type="int"/><attribute name="b" default="x"/></complexType>`

func TestValidate(t *testing.T) {
	set := mustLoad(t, schema(features))
	const group = `<group><item a="1"/></group>`
	var wg sync.WaitGroup // what is compiled lazily must be safe between goroutines
	for text, want := range map[string]string{
		`<t:unknown/>`: "/t:unknown: unknown element {urn:t}unknown",
		`<t:unknown xsi:type="xs:int">1</t:unknown>`:   "",
		`<t:head>1<!-- -->2</t:head>`:                  "",
		`<t:head><a/></t:head>`:                        "/t:head/a: unexpected element a: expected only text",
		`<t:head xsi:nil="true"/>`:                     "",
		`<t:head xsi:nil="true">1</t:head>`:            "expected none",
		`<t:head xsi:nil="maybe">1</t:head>`:           `/t:head/@xsi:nil: invalid value "maybe"`,
		`<t:member xsi:nil="false">1</t:member>`:       "not nillable",
		`<t:head xsi:type="xs:byte">128</t:head>`:      `/t:head: invalid value "128": expected an xsd:byte of at most 127`,
		`<t:head xsi:type="xs:string">1</t:head>`:      "may stand for xsd:decimal",
		`<t:head xsi:type="t:None">1</t:head>`:         "that a schema defines",
		`<t:closed xsi:type="xs:int">1</t:closed>`:     "may stand for",
		`<t:abstract/>`:                                "is abstract",
		`<t:fixed/>`:                                   "",
		`<t:fixed>007</t:fixed>`:                       "",
		`<t:fixed>8</t:fixed>`:                         `expected the fixed value "7"`,
		`<t:note>ho</t:note>`:                          `fixed value "hi"`,
		`<t:empty/>`:                                   "missing attribute: expected x",
		`<t:empty x="1" y="2"/>`:                       "/t:empty/@y: unexpected attribute y: expected x",
		`<t:empty x="1"> </t:empty>`:                   "expected no content",
		`<t:list> <t:member>1</t:member> </t:list>`:    "",
		`<t:list>x</t:list>`:                           `unexpected text "x"`,
		`<t:list><t:shut>1</t:shut></t:list>`:          "expected {urn:t}head, {urn:t}member or {urn:t}closed",
		`<t:list><t:head>1</t:head><t:head/></t:list>`: `/t:list/t:head[2]: invalid value ""`,
		`<t:all><b/><a/></t:all>`:                      "",
		`<t:all><b/></t:all>`:                          "ends too soon: expected a",
		`<t:all><a/><a/></t:all>`:                      "expected b or the end of the content",

		`<t:wild t:n="1"><t:fixed/><x/><t:head/></t:wild>`: "",
		`<t:wild t:n="x"/>`:                           "@t:n: invalid value",
		`<t:wild n="1"/>`:                             "unknown attribute n",
		`<t:wild><x/></t:wild>`:                       "unknown element x",
		`<t:wild><t:fixed/><x><t:head/></x></t:wild>`: "/t:wild/x/t:head: invalid value",
		`<t:ids><refs>a a</refs><id>a</id></t:ids>`:   "",
		`<t:ids><refs>a b</refs><id>a</id></t:ids>`:   `/t:ids/refs: invalid reference "b"`,
		`<t:ids><id>a</id><id> a</id></t:ids>`:        "no other element has",

		`<t:deep><x id="1"><y id="2"/></x></t:deep>`:                                              "",
		`<t:deep><x id="1"><y><z id="1"/></y></x></t:deep>`:                                       `/t:deep/x/y/z: constraint deep: duplicate value "1"`,
		`<t:deep><x/><y><a><t:head>1</t:head></a><z><a><t:head>1.0</t:head></a></z></y></t:deep>`: "/t:deep/y/z/a: constraint values",
		`<t:deep><x/><a><t:head>1</t:head><t:head>2</t:head></a></t:deep>`:                        "selects several nodes",
		`<t:deep><x/><a><t:note/></a></t:deep>`:                                                   "expected an element with a simple value",

		`<t:keys><ref a="01" b="x"/><ref/>` + group + `</t:keys>`:     "",
		`<t:keys><ref a="2"/>` + group + `</t:keys>`:                  `/t:keys/ref: constraint ref: unknown value "2", "x"`,
		`<t:keys>` + group + group + `</t:keys>`:                      "",
		`<t:keys><ref a="1"/>` + group + group + `</t:keys>`:          "unknown value",
		`<t:keys><group><item/></group></t:keys>`:                     `field "@a" selects nothing`,
		`<t:keys><group><item a="1"/><item a="+1"/></group></t:keys>`: "differs from /t:keys/group/item[1]",
	} {
		wg.Go(func() { verdict(t, set, text, want) })
	}
	wg.Wait()
}

func TestEntryPoints(t *testing.T) {
	set := mustLoad(t, schema(features))
	head, closed, item := set.Element(named("head")), set.Element(named("closed")), set.Type(named("Item"))
	for i, c := range []struct {
		err   error
		valid bool
	}{
		{set.ValidateElement(instance(t, `<t:member>1</t:member>`), head), true},
		{set.ValidateElement(instance(t, `<t:member>1.5</t:member>`), head), false},
		{set.ValidateElement(instance(t, `<t:shut>1</t:shut>`), closed), false},
		{set.ValidateElement(instance(t, `<x>1</x>`), head), false},
		{set.ValidateType(instance(t, `<x a="1"/>`), item), true},
		{set.ValidateType(instance(t, `<x a="b"/>`), item), false},
		{set.ValidateType(tree.NewText("1"), head.Type), true},
		{set.ValidateType(tree.NewText("1"), item), false},
		{set.Element(named("note")).Type.ValidateText("any", nil), true},
		{set.Element(named("all")).Type.ValidateText("", nil), false},
	} {
		if (c.err == nil) != c.valid {
			t.Errorf("case %d gave %v", i, c.err)
		}
	}
	if got, err := head.Type.Canonical(" 01.0", nil); got != "1" || err != nil {
		t.Errorf("the canonical form is %q, %v", got, err)
	}
}

func TestSharedNodeCountsTwice(t *testing.T) {
	group := instance(t, `<group><item a="1"/></group>`)
	keys := instance(t, `<t:keys/>`).Splice(0, 0, group.Splice(0, 0, group.Child(0)))
	if err := mustLoad(t, schema(features)).Validate(keys); err == nil || !strings.Contains(err.Error(), "item[2]") {
		t.Errorf("got %v, want a duplicate", err)
	}
}

func TestLargeBounds(t *testing.T) {
	for _, c := range []struct {
		outer, inner string
		count        int
		want         string
	}{
		{`maxOccurs="100000000"`, `maxOccurs="99999999999999999999"`, 50000, ""},
		{`maxOccurs="200"`, `maxOccurs="100"`, 20000, ""},
		{`maxOccurs="200"`, `maxOccurs="100"`, 20001, "a[20001]: unexpected element"},
		{``, `minOccurs="30000" maxOccurs="40000"`, 29999, "ends too soon"},
		{`minOccurs="50" maxOccurs="50"`, `minOccurs="2" maxOccurs="3"`, 125, ""},
		{`minOccurs="5000" maxOccurs="unbounded"`, `maxOccurs="unbounded"`, 5000, ""},
	} {
		set := mustLoad(t, schema(fmt.Sprintf(`<element name="r"><complexType>
			<sequence %s><element name="a" %s/></sequence></complexType></element>`, c.outer, c.inner)))
		verdict(t, set, "<t:r>"+strings.Repeat("<a/>", c.count)+"</t:r>", c.want)
	}
}

// randomParticle returns a particle and the regular expression that it means.
func randomParticle(r *rand.Rand, depth int) (markup, expr string) {
	least := r.IntN(4) * r.IntN(3) / 2
	most := fmt.Sprint(max(least, 1) + r.IntN(3))
	occurs := fmt.Sprintf(`minOccurs="%d" maxOccurs="%s"`, least, most)
	if r.IntN(5) == 0 {
		most, occurs = "", fmt.Sprintf(`minOccurs="%d" maxOccurs="unbounded"`, least)
	}
	if depth == 3 || depth > 0 && r.IntN(2) == 0 {
		name := 'a' + r.IntN(3)
		return fmt.Sprintf(`<element name="%c" %s/>`, name, occurs), fmt.Sprintf("%c{%d,%s}", name, least, most)
	}
	var exprs []string
	for range 1 + r.IntN(3) {
		m, e := randomParticle(r, depth+1)
		markup, exprs = markup+m, append(exprs, e)
	}
	tag, separator := "sequence", ""
	if r.IntN(2) == 0 {
		tag, separator = "choice", "|"
	}
	return fmt.Sprintf("<%s %s>%s</%[1]s>", tag, occurs, markup),
		fmt.Sprintf("(?:%s){%d,%s}", strings.Join(exprs, separator), least, most)
}

func TestContentModelsAgreeWithRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	verdicts := map[bool]int{}
	for range 500 {
		markup, expr := randomParticle(r, 0)
		set := mustLoad(t, schema(`<element name="r"><complexType>`+markup+`</complexType></element>`))
		re := regexp.MustCompile("^" + expr + "$")
		for range 40 {
			word, content := "", ""
			for range r.IntN(5) {
				letter, n := string(rune('a'+r.IntN(3))), 1+r.IntN(3)
				word, content = word+strings.Repeat(letter, n), content+strings.Repeat("<"+letter+"/>", n)
			}
			err := set.Validate(instance(t, "<t:r>"+content+"</t:r>"))
			if (err == nil) != re.MatchString(word) {
				t.Fatalf("%s on %q gave %v", expr, word, err)
			}
			verdicts[err == nil]++
		}
	}
	if min(verdicts[true], verdicts[false]) < 2000 {
		t.Errorf("the verdicts are one-sided: %v", verdicts)
	}
}
