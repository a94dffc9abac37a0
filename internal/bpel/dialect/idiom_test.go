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

func TestQNames(t *testing.T) {
	// renamed replies with the name that the first child of $in.p is given.
	renamed := func(args, want string) sample {
		return sample{attrs: xpath2, want: want, body: assign(cp("ode:rename($in.p/a, "+args+")", "$in.p")) +
			gives("for $e in $in.p/*[1] return string-join((namespace-uri($e), local-name($e), $e, "+
				"namespace-uri-from-QName(resolve-QName($e/@xsi:type, $e))), ' ')")}
	}
	try(t, dialect.ODE, map[string]sample{
		"a new prefix":     renamed("QName('urn:new', 'p:z')", "urn:new z hello"),
		"a prefix in use":  renamed("QName('urn:new', 't:z')", "urn:new z hello"),
		"no prefix":        renamed("QName('urn:new', 'z')", "urn:new z hello"),
		"a cast":           renamed("xs:QName('other:z')", "urn:other z hello"),
		"another element":  renamed("$in.p", "urn:test in hello"),
		"the name of one":  renamed("node-name($in.p)", "urn:test in hello"),
		"with a type":      renamed("QName('urn:new', 'p:z'), QName('urn:types', 'p:T')", "urn:new z hello urn:types"),
		"a type unadorned": renamed("xs:QName('z'), QName('urn:types', 'T')", " z hello urn:types"),
	})
}

func TestUndeclaredFaultPrefix(t *testing.T) {
	handlers := `<catch faultName="t:oops">` + gives("1") + `</catch><catch faultName="tns:oops">` + gives("2") + `</catch><catchAll>` + gives("3") + `</catchAll>`
	try(t, dialect.ODE, map[string]sample{
		"the same prefix": {body: caught(handlers, `<throw faultName="tns:oops"/>`), want: "2", warns: "undeclared-prefix"},
		"another":         {body: caught(handlers, `<throw faultName="ns:oops"/>`), want: "3"},
		"the standard":    {dialect: dialect.Standard, body: `<throw faultName="tns:oops"/>`, fails: "is not declared"},
	})
}

func TestEarlyConflicts(t *testing.T) {
	const (
		tell    = ` partnerLink="client" operation="tell" variable="out"`
		receive = `<receive` + tell + `/>`
		onEvent = `<scope><eventHandlers><onEvent` + tell + ` messageType="t:out"><scope><empty/></scope></onEvent></eventHandlers><wait><for>'PT1H'</for></wait></scope>`
		pick    = `<pick><onMessage` + tell + `><empty/></onMessage><onAlarm><for>'PT0S'</for><empty/></onAlarm></pick>`
	)
	conflicts := func(body string) string {
		return gives("'none'") + caught(`<catch faultName="bpel:conflictingReceive">`+gives("'conflict'")+`</catch>`, body)
	}
	try(t, dialect.ODE, map[string]sample{
		"two receives":     {body: conflicts(`<flow>` + receive + receive + `</flow>`), want: "conflict"},
		"a pick":           {body: conflicts(`<flow>` + receive + pick + `</flow>`), want: "conflict"},
		"an event handler": {body: conflicts(`<flow>` + receive + onEvent + `</flow>`), want: "conflict"},
		"one after one":    {body: conflicts(pick + pick), want: "none"},
		"the standard":     {dialect: dialect.Standard, body: conflicts(`<flow>` + pick + pick + `</flow>`), want: "none"},
	})
}

func TestLaxExpressions(t *testing.T) {
	const xdt = ` xmlns:xdt="http://www.w3.org/2003/11/xpath-datatypes"`
	for version, attrs := range map[string]string{"1.0": "", "2.0": xpath2} {
		t.Run(version, func(t *testing.T) {
			try(t, dialect.ODE, map[string]sample{
				"format-number":  {attrs: attrs, body: gives("concat(format-number(1234.5, '#,###.00'), fn:format-number($in.p/n, ' 00'))"), want: `1,234\.50 03`},
				"a bad pattern":  {attrs: attrs, body: gives("format-number(1, '0.0.0')"), want: ".*subLanguageExecutionFault.*"},
				"draft duration": {attrs: attrs + xdt, body: gives("concat(xdt:dayTimeDuration('PT90S'), xdt:yearMonthDuration('P13M'))"), want: "PT1M30SP1Y1M"},
				"draft cast":     {attrs: attrs + xdt, body: gives("'PT60M' cast as xdt:dayTimeDuration"), want: "PT1H"},
				"no context":     {attrs: attrs, body: gives("concat('[', string(false), count(/a | //b | /), $in.p[n = 3]/a, ($in.p)[a]/n, ']')"), want: `\[0hello3\]`, warns: "selects nothing"},
				"nothing copied": {attrs: attrs, body: gives("hello"), want: ".*selectionFailure.*"},
			})
		})
	}
	try(t, dialect.Standard, map[string]sample{
		"format-number": {body: gives("format-number(1, '0')"), fails: "is not known"},
		"no context":    {body: gives("string(false)"), want: ".*subLanguageExecutionFault.*"},
	})
}
