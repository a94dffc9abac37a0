package kinds_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/gen/kinds"
	"github.com/tutti/tutti/value"
)

func texts(elements []*value.Element) string {
	var all []string
	for _, e := range elements {
		all = append(all, e.Text())
	}
	return strings.Join(all, " ")
}

func TestWildcardTakesADeclaredName(t *testing.T) {
	e := decode[kinds.Extensible](t, "", `<tag>a</tag><tag>b</tag><id>mine</id><id>c</id><tag>d</tag>`)
	if e.ID != "mine" || len(e.Tag) != 2 || texts(e.Any) != "c d" {
		t.Errorf("got %+v", e)
	}
	if s := decode[kinds.Signed](t, "", `<id>a</id><id>mine</id>`); s.ID != "mine" || texts(s.Any) != "a" {
		t.Errorf("got %+v", s)
	}
}

func TestDerivedTypeKeepsWhatItAdds(t *testing.T) {
	for _, prefix := range []string{"o", "q1"} {
		p := decode[kinds.Party](t, `i:type="firm" xmlns:`+prefix+`="urn:other" kind="`+prefix+`:ltd"`,
			`<name>Acme</name><vat>1</vat><name>2</name><phone>3</phone>`)
		if p.Name != "Acme" || p.Phone != nil || texts(p.Any) != "1 2 3" {
			t.Errorf("got %+v", p)
		}
		e, err := value.Parse([]byte(value.Build(name("e"), p.Encode).String()))
		if err != nil {
			t.Fatal(err)
		}
		text, _ := e.Attr(value.Name{Local: "kind"})
		kind, _ := e.ParseName(text)
		if derived, _ := e.Type(); derived != name("firm") || kind != (value.Name{Space: "urn:other", Local: "ltd"}) {
			t.Errorf("wrote %s", e)
		}
	}
	if p := decode[kinds.Party](t, "", `<x/><phone>1</phone><name>Al</name>`); p.Name != "Al" || p.Phone == nil {
		t.Errorf("with no derived type, order counts: %+v", p)
	}
}

func TestDecodeRefusesWhatItWouldLose(t *testing.T) {
	for content, want := range map[string]string{
		`<amount>1</amount><amount>2</amount>`:           "the schema has no element {urn:kinds}amount here",
		`<amount i:type="money" currency="E">3</amount>`: "amount: xsi:type {urn:kinds}money would be lost",
		`<amount currency="E">3</amount>`:                "amount: the schema has no attribute currency here",
		`<amount><b>1</b><b>2</b></amount>`:              "amount: the schema has no element {urn:kinds}b here",
		`<note>a<b/></note>`:                             "note: the schema has no element {urn:kinds}b here",
		`<status><b>NEW</b></status>`:                    "status: the schema has no element {urn:kinds}b here",
		`<stamp><b>NEW</b></stamp>`:                      "stamp: the schema has no element {urn:kinds}b here",
		`<stamp by="me">NEW</stamp>`:                     "stamp: the schema has no attribute by here",
		`<stamp i:type="seal">NEW</stamp>`:               "stamp: xsi:type {urn:kinds}seal would be lost",
		`<note/> stray`:                                  `the schema has no text "stray" here`,

		` <amount i:type="x:decimal">3</amount> <status i:type="status">NEW</status> `:           "",
		`<stamp i:type="stamp" was="NEW">NEW</stamp><note s:mustUnderstand="1">a<!---->b</note>`: "",
	} {
		e, err := value.Parse([]byte(`<e xmlns="urn:kinds" xmlns:i="http://www.w3.org/2001/XMLSchema-instance" i:type="record"
			xmlns:x="http://www.w3.org/2001/XMLSchema" xmlns:s="http://schemas.xmlsoap.org/soap/envelope/">` + content + `</e>`))
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		if err := new(kinds.Record).Decode(e); err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %q; want %q", content, got, want)
		}
	}
}

func TestDecodeAppliesWhiteSpace(t *testing.T) {
	got := decode[kinds.Record](t, "", "<status> NEW </status><status>on\n\thold</status><stamp was=' -1'> NEW</stamp>"+
		"<first>NEW </first><line> a\nb</line><link> urn:a\u00a0 </link><note> a\n</note>")
	want := &kinds.Record{
		Status: []kinds.Status{kinds.StatusNew, kinds.StatusOnHold}, Stamp: &kinds.Stamp{Was: new(kinds.StatusMinus1), Value: kinds.StatusNew},
		First: new(kinds.StatusNew), Line: new(" a b"), Link: new("urn:a\u00a0"), Note: new(" a\n"),
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %s", value.Build(name("e"), got.Encode))
	}
}
