package dialect_test

import (
	"testing"

	"github.com/tutti/tutti/internal/bpel/dialect"
)

// These are ways of writing that real processes have, in either version of XPath.
func TestIdioms(t *testing.T) {
	const simple = `<variable name="s" type="xs:string"/><variable name="i" type="xs:int"/><variable name="m" messageType="t:typed"/>
		<variable name="any" type="xs:anyType"/><variable name="b" type="xs:boolean"/><variable name="big" type="xs:integer"/><variable name="e" element="t:in"/>`
	text := assign(cp("'abc'", "$s"), cp("'abc'", "$m.text"), cp("2", "$i"), cp("2", "$big"))
	for version, attrs := range map[string]string{"1.0": "", "2.0": xpath2} {
		samples := map[string]sample{
			"text of a simple part":     {body: text + gives("$m.text/text()"), want: "abc"},
			"text of a simple variable": {body: text + gives("concat($s/text(), $s/.)"), want: "abcabc"},
			"into such a text":          {body: text + assign(cp("'x'", "$m.text/text()")) + gives("$m.text"), want: "x"},
			"an index to write at":      {body: text + assign(cp("$in.p", "$e"), cp("'z'", "$e/item[$big]")) + gives("$e/item[2]"), want: "z"},
			"query on a simple part":    {body: text + `<assign><copy><from variable="m" part="text"><query>text()</query></from><to>$out.p</to></copy></assign>`, want: "abc"},
			"index":                     {body: text + gives("$in.p/item[$i]"), want: "y"},
			"index of type integer":     {body: text + gives("$in.p/item[$big]"), want: "y"},
			"anyType":                   {body: assign(cp(`<literal><v xmlns=""><w/></v></literal>`, "$any"), cp("7", "$any/*")) + gives("string($any/*)"), want: "7"},
			"anyType with text":         {body: assign(cp("7", "$any")) + gives("$any + 1"), want: "8"},
			"literal boolean":           {body: assign(cp("<literal> false </literal>", "$b")) + gives("not($b)"), want: "true"},
			"spaced number":             {body: assign(cp("<literal>\n 4\n</literal>", "$i")) + gives("$i + 1"), want: "5"},
			"unprefixed fault":          {body: caught(`<catch faultName="error">`+gives("1")+`</catch>`, `<throw faultName="error"/>`), want: "1"},
			"text and number":           {body: text + gives("concat($in.p/n + 1, $in.p/n = '3', $i = '2', $s != 1)"), want: "4truetruetrue"},
			"a node for a string":       {body: gives("concat(substring($in.p/a, 1, $in.p/n), string-length($in.p/n + 10))"), want: "hel2"},
			"element to a typed part":   {body: assign(cp("$in.p", "$e"), cp("$e", "$m.data")) + gives("$m.data/a"), want: "hello"},
			"quoted counters": {
				body: text + `<forEach counterName="c" parallel="no"><startCounterValue>"1"</startCounterValue><finalCounterValue>"3"</finalCounterValue><scope>` +
					assign(cp("concat($s, $c)", "$s")) + `</scope></forEach>` + gives("$s"), want: "abc123",
			},
		}
		for title, s := range samples {
			s.attrs, s.vars = attrs, simple
			samples[title] = s
		}
		t.Run(version, func(t *testing.T) { try(t, dialect.ODE, samples) })
	}
	try(t, dialect.ODE, map[string]sample{
		"draft functions": {attrs: xpath2 + ` xmlns:f="http://www.w3.org/2005/02/xpath-functions"`, body: gives("f:upper-case('a')"), want: "A"},
		"URIs":            {attrs: xpath2, body: gives("concat(iri-to-uri('a b/é?%20'), escape-html-uri(' é'))"), want: `a%20b/%C3%A9\?%20 %C3%A9`},
		"Unicode":         {attrs: xpath2, body: gives("string-length(normalize-unicode('é', 'NFD'))"), want: "2"},
	})
}
