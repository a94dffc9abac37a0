package datatype_test

import (
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/xml/datatype"
	"github.com/tutti/tutti/internal/xml/tree"
)

// lexicalForms holds valid and invalid texts, separated by bars.
var lexicalForms = []struct{ name, valid, invalid string }{
	{"boolean", "true| 0 |1", "|TRUE|yes|01"},
	{"decimal", "0|-.5|+5.|007.100|123456789012345678901234567890.5", "|.|-|1e3|1,5|1 2|--1|٣"},
	{"integer", "-0|+12|\n7\t", "1.|1.0|"},
	{"byte", "-128|127|000127", "-129|128"},
	{"unsignedLong", "18446744073709551615|-0", "18446744073709551616|-1"},
	{"negativeInteger", "-1", "0|-0"},
	{"double", "1e3|-1.5E-3|.5e+1|INF|-INF|NaN|1e999", "+INF|inf|nan|1e|e1|0x10|1_0|1e1.5|Infinity"},
	{"duration", "P1Y|-P1Y2M3DT4H5M6.7S|PT0S|P400D", "P|PT|P1YT|+P1Y|P1S|P1M1Y|PT1.S|PT.5S|PT1.5H|P-1Y|P1.5Y|P99999999999Y"},
	{
		"dateTime", "2024-02-29T24:00:00|-0001-01-01T00:00:00.123456789012Z|12024-01-01T00:00:00-14:00",
		"2023-02-29T00:00:00|0000-01-01T00:00:00|02024-01-01T00:00:00|2024-01-01T24:00:01|2024-01-01T00:00:60|" +
			"2024-01-01T00:00|2024-01-01T00:00:00+14:01|2024-01-01T00:00:00.|2024-01-01|2024-13-01T00:00:00",
	},
	{"date", "2000-02-29|-2024-02-29|2024-01-31+05:30", "1900-02-29|2024-04-31|2024-1-1|2024-00-01|+2024-01-01"},
	{"time", "00:00:00|24:00:00Z|23:59:59.9", "24:00:00.1|1:00:00|25:00:00"},
	{"gYearMonth", "2024-02|2024-02-05:00", "2024|2024-13"},
	{"gYear", "2024|-2024Z", "24|0000|99999999999"},
	{"gMonthDay", "--02-29", "--02-30|-02-01"},
	{"gDay", "---31Z", "---32|---00"},
	{"gMonth", "--12", "--12--|--13"},
	{"hexBinary", "|0aFF", "0|0g|0a ff"},
	{"base64Binary", "|YQ==|Y Q = =|YWI=\n|YWJj", "YQ|YR==|YWJ=|Y===|YQ==YQ=="},
	{"anyURI", "|a b|http://x/é#f|urn:a:b|../a:b|%20", "%2|%zz|a#b#c|:a|1a:b"},
	{"QName", "a|p:a|xml:lang", "|q:a|p:|:a|p:a:b|1a"},
	{"language", "en|de-CH-1996", "|1en|en-|abcdefghi"},
	{"Name", ":a|a:b:c|é", "1a|a b|"},
	{"NCName", "a.b-c", "a:b|-a"},
	{"NMTOKENS", "1 -a  b:c", "|a ?"},
}

func scope() *tree.Scope { return (*tree.Scope)(nil).Bind("p", "urn:p").Bind("r", "urn:p") }

func TestLexicalForms(t *testing.T) {
	for _, c := range lexicalForms {
		checkTexts(t, c.name, datatype.Builtin(c.name), c.valid, c.invalid)
	}
}

func checkTexts(t *testing.T, name string, typ *datatype.Type, valid, invalid string) {
	t.Helper()
	for text := range strings.SplitSeq(valid, "|") {
		if _, err := typ.Parse(text, scope()); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	for text := range strings.SplitSeq(invalid, "|") {
		if _, err := typ.Parse(text, scope()); err == nil {
			t.Errorf("%s accepts %q", name, text)
		}
	}
}

func TestCanonical(t *testing.T) {
	for _, c := range []struct{ name, texts, want string }{
		{"int", "7|007|+7| 7 ", "7"},
		{"decimal", "1|1.0|1.|+01.00", "1"},
		{"decimal", "0|-0.0|.0", "0"},
		{"decimal", "-.5|-0.50|-0.5", "-0.5"},
		{"double", "100|1e2|100.0", "100"},
		{"float", "0.1|0.100000001", "0.1"},
		{"double", "0|-0", "0"},
		{"boolean", "1|true", "true"},
		{"string", " a ", " a "},
		{"normalizedString", "a\t\nb", "a  b"},
		{"token", " a \n b |a b", "a b"},
		{"duration", "P12M|P1Y|P1Y0DT0.0S", "P1Y"},
		{"duration", "PT36H0.50S|P1DT12H0.5S", "P1DT12H0.5S"},
		{"duration", "-P0D|PT0S", "PT0S"},
		{"dateTime", "2024-01-01T01:00:00+01:00|2023-12-31T24:00:00.0Z", "2024-01-01T00:00:00Z"},
		{"dateTime", "0001-01-01T00:00:00+01:00", "-0001-12-31T23:00:00Z"},
		{"time", "00:30:00+01:00|23:30:00Z", "23:30:00Z"},
		{"date", "2024-01-02+13:00|2024-01-01-11:00", "2024-01-01-11:00"},
		{"gYear", "2024+13:00", "2024+13:00"},
		{"hexBinary", "0a|0A", "0A"},
		{"QName", "p:a|r:a", "{urn:p}a"},
		{"NMTOKENS", " a  b", "a b"},
	} {
		for text := range strings.SplitSeq(c.texts, "|") {
			v, err := datatype.Builtin(c.name).Parse(text, scope())
			if got := v.Canonical(); err != nil || got != c.want {
				t.Errorf("%s %q gave %q, %v; want %q", c.name, text, got, err, c.want)
			}
		}
	}
}

// restrict derives a type by steps such as "minLength=1 maxLength!2", where
// "!" fixes a facet.
func restrict(t *testing.T, base *datatype.Type, steps ...string) *datatype.Type {
	t.Helper()
	for _, step := range steps {
		var facets []datatype.Facet
		for word := range strings.FieldsSeq(step) {
			i := strings.IndexAny(word, "=!")
			kind, ok := datatype.FacetNamed(word[:i])
			if !ok {
				t.Fatalf("no facet %s", word)
			}
			facets = append(facets, datatype.Facet{Kind: kind, Value: word[i+1:], Fixed: word[i] == '!'})
		}
		base = datatype.Restrict(base, facets...)
	}
	return base
}

func TestFacets(t *testing.T) {
	for _, c := range []struct{ base, steps, valid, invalid string }{
		{"string", "length=2", "é😀|  ", "a|abc"},
		{"string", "whiteSpace=collapse maxLength=3", " a  b ", "a bc"},
		{"hexBinary", "length=1", "ff", "ffff"},
		{"base64Binary", "minLength=2", "YWI=", "YQ=="},
		{"NMTOKENS", "maxLength=2", "aaa bbb", "a b c"},
		{"decimal", "totalDigits=3 fractionDigits=2", "1.230|012.3|0.01", "1234|0.001|12.34"},
		{"decimal", "minExclusive=-1.5 maxInclusive=10", "-1.49|10.0|9.99", "-1.5|-2|10.01|100"},
		{"decimal", "enumeration=1.0 enumeration=2", "1|02.0", "3"},
		{"double", "maxInclusive=INF", "INF|0", "NaN"},
		{"double", "enumeration=NaN", "NaN", "0"},
		{"duration", "maxInclusive=P1M", "P1M|P27D|-P1Y", "P28D|P30D|P32D"},
		{"duration", "minExclusive=-PT1.5S", "-PT1.4S", "-PT1.6S"},
		{"dateTime", "maxExclusive=2024-01-02T00:00:00Z", "2024-01-01T09:59:59|2024-01-02T00:00:00+00:01", "2024-01-01T10:00:00"},
		{"time", "maxInclusive=13:20:00-05:00", "18:20:00Z", "23:00:00-05:00"},
		{"string", "pattern=a.* pattern=b.*;pattern=.*z", "az|bz", "a|cz"},
		{"int", `pattern=\d\d`, " 07 ", "7"},
	} {
		typ := restrict(t, datatype.Builtin(c.base), strings.Split(c.steps, ";")...)
		checkTexts(t, c.base+" "+c.steps, typ, c.valid, c.invalid)
		if problems := typ.Check(); problems != nil {
			t.Errorf("%s %s: %v", c.base, c.steps, problems)
		}
	}
}

func TestListOfUnion(t *testing.T) {
	list := datatype.ListOf(datatype.UnionOf(datatype.Builtin("int"), datatype.Builtin("boolean")))
	checkTexts(t, "list", list, "|1 true  -3", "1 x")
	one := datatype.Restrict(list, datatype.Facet{Kind: datatype.Enumeration, Value: "1 true"})
	checkTexts(t, "enumeration", one, " 01\ttrue", "1 1|1")
}

func TestCheck(t *testing.T) {
	for _, c := range []struct{ base, steps, want string }{
		{"int", "length=1", "does not apply"},
		{"boolean", "enumeration=true", "does not apply"},
		{"string", "length=1 length=1", "twice"},
		{"string", "length=-1", "nonNegativeInteger"},
		{"string", "length=2 minLength=1", "beside length"},
		{"string", "minLength=3;length=2", "no value between"},
		{"string", "maxLength=2;maxLength=3", "goes beyond"},
		{"string", "maxLength!2;maxLength=1", "fixes"},
		{"token", "whiteSpace=preserve", "goes beyond"},
		{"string", "pattern=(", "missing )"},
		{"int", "fractionDigits=1", "fixes"},
		{"decimal", "totalDigits=0", "positiveInteger"},
		{"decimal", "totalDigits=1 fractionDigits=2", "no value between"},
		{"byte", "maxInclusive=128", "goes beyond"},
		{"byte", "enumeration=128", "at most 127"},
		{"int", "minInclusive=1 minExclusive=0", "beside minInclusive"},
		{"int", "minInclusive=1 maxExclusive=1", "no value between"},
		{"int", "enumeration=1;maxInclusive=2", "one of"},
		{"date", "minInclusive=x", "xsd:date"},
	} {
		problems := restrict(t, datatype.Builtin(c.base), strings.Split(c.steps, ";")...).Check()
		if len(problems) == 0 || !strings.Contains(problems[0].Err.Error(), c.want) {
			t.Errorf("%s %s gave %v, want %q", c.base, c.steps, problems, c.want)
		}
	}
}

func TestAddTo(t *testing.T) {
	for _, c := range []struct{ start, duration, want string }{
		{"2000-01-12T12:13:14Z", "P1Y3M5DT7H10M3.3S", "2001-04-17T19:23:17.3Z"},
		{"2024-01-31T00:00:00+02:00", "P1M", "2024-02-29T00:00:00+02:00"},
		{"2024-01-31T00:00:00Z", "P1M1D", "2024-03-01T00:00:00Z"},
		{"2024-01-01T00:00:00Z", " -P1MT0.25S ", "2023-11-30T23:59:59.75Z"},
		{"2024-01-01T00:00:00Z", "P1000Y", "3024-01-01T00:00:00Z"},
		{"2024-01-01T00:00:00Z", "P99999999999999999999Y99999999999999999999D", "9999-12-31T23:59:59Z"},
		{"2024-01-01T00:00:00Z", "-PT99999999999999999999S", "0001-01-01T00:00:00Z"},
	} {
		start, _ := time.Parse(time.RFC3339, c.start)
		d, err := datatype.ParseDuration(c.duration)
		if got := d.AddTo(start).Format(time.RFC3339Nano); err != nil || got != c.want {
			t.Errorf("%s + %s gave %s, %v; want %s", c.start, c.duration, got, err, c.want)
		}
	}
	if _, err := datatype.ParseDuration("5"); err == nil {
		t.Error("a number is taken for a duration")
	}
}

func TestParseDeadline(t *testing.T) {
	for text, want := range map[string]string{
		"2030-01-31":                    "2030-01-31T00:00:00Z",
		"\t2030-01-31+01:00\n":          "2030-01-30T23:00:00Z",
		"2030-01-31T12:00:00.123456789": "2030-01-31T12:00:00.123456789Z",
		"99999999999999999999-01-01":    "9999-12-31T23:59:59Z",
		"12:00:00":                      "",
		"2030-02-30":                    "",
	} {
		got, err := datatype.ParseDeadline(text)
		if (err != nil) != (want == "") || err == nil && got.Format(time.RFC3339Nano) != want {
			t.Errorf("%q gave %v, %v; want %q", text, got, err, want)
		}
	}
}

// FuzzLexical checks that a value's canonical form stands for the same value.
func FuzzLexical(f *testing.F) {
	for _, c := range lexicalForms {
		for text := range strings.SplitSeq(c.valid+"|"+c.invalid, "|") {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		for typ := range datatype.Builtins() {
			v, err := typ.Parse(text, nil)
			if err != nil || typ.Kind == datatype.KindQName || typ.Kind == datatype.KindNotation {
				continue
			}
			again, err := typ.Parse(v.Canonical(), nil)
			if err != nil && !strings.Contains(err.Error(), "limit") || err == nil && again.Key() != v.Key() {
				t.Errorf("%s: %q became %q, then %q, %v", typ.Builtin, text, v.Canonical(), again.Canonical(), err)
			}
			if typ.Builtin == "integer" {
				if n, ok := new(big.Int).SetString(tree.TrimSpace(text), 10); !ok || n.String() != v.Canonical() {
					t.Errorf("integer %q became %q, want %v", text, v.Canonical(), n)
				}
			}
		}
	})
}
