package jsonmap_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/big"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"pgregory.net/rapid"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/wire/jsonmap"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

type fixture struct {
	*jsonmap.Codec
	defs *wsdl.Definitions
}

func load(name string) (fixture, error) {
	files := tree.NewFiles(os.ReadFile)
	doc, err := files.Load(nil, name)
	if err != nil {
		return fixture{}, err
	}
	defs, errs := wsdl.Load([]*tree.Document{doc}, files)
	if len(errs) > 0 {
		return fixture{}, errs[0]
	}
	return fixture{jsonmap.New(defs.Schemas), defs}, nil
}

func shapes(t testing.TB) fixture {
	f, err := load("testdata/shapes.wsdl")
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func (f fixture) message(name string) *wsdl.Message {
	return f.defs.Message(tree.Name{Space: "urn:t", Local: name})
}

func (f fixture) read(m *wsdl.Message, text string, mode jsonmap.Mode) (*value.Message, error) {
	v, err := jsonmap.Parse("in", []byte(text), config.MaxDepth)
	if err != nil {
		return nil, err
	}
	return f.Message(v, m, mode)
}

// conforms checks JSON against the JSON Schema of its message, with another's validator.
func (f fixture) conforms(m *wsdl.Message, text []byte) error {
	all := &jsonmap.Schemas{Prefix: "#/$defs/"}
	root := f.Describe(m, all)
	encoded, err := json.Marshal(map[string]any{"allOf": []*jsonmap.Schema{root}, "$defs": all.ByName})
	var schema jsonschema.Schema
	var instance any
	if err := errors.Join(err, json.Unmarshal(encoded, &schema), json.Unmarshal(text, &instance)); err != nil {
		return err
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return err
	}
	return resolved.Validate(instance)
}

var declarations = regexp.MustCompile(` xmlns(:\w+)?="[^"]*"`)

func TestJSONBecomesXMLAndComesBack(t *testing.T) {
	f := shapes(t)
	for _, c := range []struct{ message, in, xml, out string }{
		{message: "order", in: `{"id":"007","line":[]}`, xml: `<order><id>007</id></order>`},
		{message: "order", in: `{"id":"a\u003cb","rush":true,"note":null,"line":[{"sku":"ABC-1234","@count":2,"price":12345678901234567890.123456789010,"count":1}]}`,
			xml: `<order><id>a&lt;b</id><rush>true</rush><note xsi:nil="true"/><line sku="ABC-1234" count="2"><price>12345678901234567890.123456789010</price><count>1</count></line></order>`},
		{message: "order", in: `{"line":[{"count":3.0,"price":-1.5e-3},{"price":12E2}],"rush":null,"id":""}`,
			out: `{"id":"","line":[{"price":-0.0015,"count":3},{"price":1200}]}`},
		{message: "simples", in: `{"float":"-INF","name":"{urn:x}y","sizes":[1,2],"either":"5","money":{"unit":"EUR","#text":1.10}}`,
			xml: `<body><float>-INF</float><name>q1:y</name><sizes>1 2</sizes><either>5</either><money unit="EUR">1.10</money></body>`},
		{message: "simples", in: `{"float":1e300}`},
		{message: "models", in: `{"key":["a","b"],"value":[1,2],"cash":false}`,
			xml: `<body><key>a</key><value>1</value><key>b</key><value>2</value><cash>false</cash></body>`},
		{message: "models", in: `{"key":[],"value":[],"shape":{"@type":"circle","radius":2},"cat":9}`},
		{message: "models", in: `{"key":[],"value":[],"extra":{"@id":"1","a":["x","y"],"b":{"c":"z"}},"{urn:x}more":{"deep":"1"}}`,
			xml: `<body><extra id="1"><a>x</a><a>y</a><b><c>z</c></b></extra><more><deep>1</deep></more></body>`},
		{message: "models", in: `{"key":[],"value":[],"extra":{"a":["x","y"],"b":"z","#order":["a","b","a"]}}`,
			xml: `<body><extra><a>x</a><b>z</b><a>y</a></extra></body>`},
		{message: "rounds", in: `{"sku":["A","B"],"discount":[50],"#order":["sku","sku","discount"]}`,
			xml: `<body><sku>A</sku><sku>B</sku><discount>50</discount></body>`},
		{message: "rounds", in: `{"sku":["A","B"],"discount":[50],"#order":["sku","discount","sku"]}`},
		{message: "rounds", in: `{"sku":["A","B"],"discount":[5,6],"debit":[1],"credit":[2]}`},
		{message: "rounds", in: `{"@{}type":"a","type":"e","sku":[],"discount":[]}`, xml: `<body type="a"><type>e</type></body>`},
		{message: "open", in: `{"@{}type":"a","@kind":"b"}`, xml: `<body type="a" kind="b"/>`},
		{message: "parts", in: `{"a":1,"b":"2"}`},
		{message: "one", in: `{"a":1}`},
		{message: "one", in: "\uFEFF1\r\n", out: `{"a":1}`},
	} {
		m := f.message(c.message)
		got, err := f.read(m, c.in, jsonmap.Strict)
		if err != nil {
			t.Errorf("%s: %v", c.in, err)
			continue
		}
		if xml := declarations.ReplaceAllString(got.Parts[0].Carrier(m.Parts[0]).String(), ""); c.xml != "" && xml != c.xml {
			t.Errorf("%s:\n got %s\nwant %s", c.in, xml, c.xml)
		}
		out := f.AppendMessage(nil, got, m)
		if c.out == "" {
			c.out = c.in
		}
		if string(out) != c.out {
			t.Errorf("\n got %s\nwant %s", out, c.out)
		}
		if err := f.conforms(m, out); err != nil && !strings.Contains(c.in, "INF") {
			t.Errorf("%s does not fit its own JSON Schema: %v", out, err)
		}
	}
}

func TestMisfitsNameTheirField(t *testing.T) {
	f := shapes(t)
	for _, c := range []struct{ message, in, field, says string }{
		{"order", `[]`, "", "expected an object"},
		{"order", `{}`, "id", "required"},
		{"order", `{"id":7}`, "id", "expected a string, found 7"},
		{"order", `{"id":null}`, "id", "found null"},
		{"order", `{"id":"\u0000"}`, "id", "U+0000"},
		{"order", `{"id":"a","id":"b"}`, "id", "twice"},
		{"order", `{"id":"a","lines":[]}`, "lines", `did you mean "line"`},
		{"order", `{"id":"a","line":{"price":1}}`, "line", "expected an array"},
		{"order", `{"id":"a","line":[{"price":1},{}]}`, "line[1].price", "required"},
		{"order", `{"id":"a","line":[{"price":"1"}]}`, "line[0].price", "expected a number"},
		{"order", `{"id":"a","line":[{"price":1e999}]}`, "line[0].price", "exponent"},
		{"order", `{"id":"a","line":[{"price":1e-9223372036854775808}]}`, "line[0].price", "exponent"},
		{"order", `{"id":"a","line":[{"price":1,"count":0}]}`, "line[0].count", "0"},
		{"order", `{"id":"a","line":[{"price":1,"count":1.5}]}`, "line[0].count", "1.5"},
		{"order", `{"id":"a","line":[{"price":1,"sku":"x"}]}`, "line[0].sku", "pattern"},
		{"simples", `{"colour":"green"}`, "colour", "red"},
		{"simples", `{"sizes":[1,"2"]}`, "sizes[1]", "expected a number"},
		{"models", `{"card":"x","cash":true}`, "cash", "cash"},
		{"models", `{"shape":{"@type":"square"}}`, "shape.@type", "derived"},
		{"models", `{"extra":{"a b":1}}`, "extra.a b", "no such field"},
		{"rounds", `{"sku":["A","B"],"discount":[50]}`, "", "which of their items go together"},
		{"rounds", `{"sku":["A"],"#order":"sku"}`, "#order", "expected an array"},
		{"rounds", `{"sku":["A"],"#order":["sku","sku"]}`, "#order[1]", "no place yet"},
		{"rounds", `{"sku":["A","B"],"#order":["sku"]}`, "#order", `name "sku" once for each item`},
		{"rounds", `{"sku":["A"],"discount":[50],"#order":["discount","sku"]}`, "discount[0]", "discount"},
		{"order", `{"id":"a","#order":["id"]}`, "#order", "no such field"},
		{"parts", `{"a":1}`, "b", "required"},
		{"parts", `{"a":3000000000,"b":""}`, "a", "3000000000"},
	} {
		_, err := f.read(f.message(c.message), c.in, jsonmap.Strict)
		if e, ok := errors.AsType[*jsonmap.Error](err); !ok || e.Field != c.field || !strings.Contains(e.Message, c.says) {
			t.Errorf("%s: got %v; want field %q and %q", c.in, err, c.field, c.says)
		}
	}
}

func TestWhatIsNotJSONIsPlaced(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"a\": }":            "in:2:",
		`{"a": [1`:               "in:1:9: the JSON ends too soon",
		`{} {}`:                  "in:1:3: something follows",
		"{\x00}\x00":             "in:1:2: the JSON is not text, or is UTF-16 with no byte order mark; save it as UTF-8",
		"\"caf\xe9\"":            "in:1:5: JSON must be in UTF-8",
		strings.Repeat("[", 300): "deeper than the limit of 256",
	} {
		if _, err := jsonmap.Parse("in", []byte(text), config.MaxDepth); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", text, err, want)
		}
	}
}

func TestLooserModes(t *testing.T) {
	f := shapes(t)
	order := f.message("order")
	const loose, added = `{"id":7,"line":{"price":"1.0"}}`, `{"id":"7","new":{},"line":[{"price":1.0,"sku":null}]}`
	for _, c := range []struct {
		in   string
		mode jsonmap.Mode
		fits bool
	}{{loose, jsonmap.Written, true}, {loose, jsonmap.Foreign, true}, {added, jsonmap.Written, false}, {added, jsonmap.Foreign, true}} {
		m, err := f.read(order, c.in, c.mode)
		if got := string(f.AppendMessage(nil, m, order)); (err == nil) != c.fits || c.fits && got != `{"id":"7","line":[{"price":1.0}]}` {
			t.Errorf("%s in mode %d: got %s, %v", c.in, c.mode, got, err)
		}
	}
}

func TestXMLThatDoesNotFitIsNotLost(t *testing.T) {
	f := shapes(t)
	doc, err := tree.Parse("in", []byte(`<order xmlns="urn:t"><id xmlns="">a</id><rush> 1 </rush><rush>maybe</rush>
		<line><price> +007.50 </price></line><line><price>.5</price><count/></line><stray>"x"</stray></order>`), tree.Options{})
	if err != nil {
		t.Fatal(err)
	}
	got := f.AppendMessage(nil, &value.Message{Parts: []value.Value{value.Element(doc.Root())}}, f.message("order"))
	if want := `{"id":"a","rush":[true,"maybe"],"line":[{"price":7.50},{"price":0.5,"count":""}],"{urn:t}stray":"\"x\""}`; string(got) != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestEveryNumberKeepsItsValue(t *testing.T) {
	f := shapes(t)
	order := f.message("order")
	rapid.Check(t, func(t *rapid.T) {
		number := rapid.StringMatching(`-?(0|[1-9][0-9]{0,30})(\.[0-9]{1,30})?([eE][-+]?[0-9]{1,2})?`).Draw(t, "number")
		m, err := f.read(order, `{"id":"","line":[{"price":`+number+`}]}`, jsonmap.Strict)
		var back struct{ Line []struct{ Price json.Number } }
		if err := errors.Join(err, json.Unmarshal(f.AppendMessage(nil, m, order), &back)); err != nil {
			t.Fatal(err)
		}
		want, _ := new(big.Rat).SetString(number)
		if got, _ := new(big.Rat).SetString(string(back.Line[0].Price)); got.Cmp(want) != 0 {
			t.Fatalf("%s came back as %s", number, back.Line[0].Price)
		}
	})
}

func TestRepeatingGroupsKeepTheirOrder(t *testing.T) {
	f := shapes(t)
	m, plain := f.message("rounds"), jsonmap.NewPlain(f.defs.Schemas)
	rapid.Check(t, func(t *rapid.T) {
		names, xml := map[rune]string{'s': "sku", 'o': "discount", 'd': "debit", 'c': "credit"}, ""
		for i, letter := range rapid.StringMatching(`(so?){0,5}[dc]{0,5}`).Draw(t, "children") {
			xml += fmt.Sprintf("<%s>%d</%[1]s>", names[letter], i)
		}
		doc, err := tree.Parse("in", []byte(`<body xmlns="urn:t">`+xml+`</body>`), tree.Options{})
		if err != nil {
			t.Fatal(err)
		}
		message := &value.Message{Parts: []value.Value{value.Element(doc.Root())}}
		text := f.AppendMessage(nil, message, m)
		back, err := f.read(m, string(text), jsonmap.Strict)
		if err != nil || !strings.Contains(declarations.ReplaceAllString(back.Parts[0].Element().String(), ""), xml) {
			t.Fatalf("%s came back from %s as %v, %v", xml, text, back, err)
		}
		if text := plain.AppendMessage(nil, message, m); strings.Contains(string(text), "#order") {
			t.Fatalf("a partner is sent %s", text)
		}
	})
}

func TestOneKeyWillDoForAWrittenOrder(t *testing.T) {
	f := shapes(t)
	if _, err := f.read(f.message("rounds"), `{"sku":"A","#order":"sku"}`, jsonmap.Written); err != nil {
		t.Error(err)
	}
}

// sampleHolds checks that the sample of a message is valid, as XML and as JSON.
func (f fixture) sampleHolds(m *wsdl.Message) error {
	sample := jsonmap.Sample(m)
	text := f.AppendMessage(nil, sample, m)
	back, err := f.read(m, string(text), jsonmap.Strict)
	if again := f.AppendMessage(nil, back, m); err == nil && string(again) != string(text) {
		err = errors.New(string(text) + " came back as " + string(again))
	}
	return errors.Join(sample.Validate(f.defs, m), err, f.conforms(m, text))
}

func TestSamples(t *testing.T) {
	f := shapes(t)
	for _, m := range f.defs.Messages {
		if err := f.sampleHolds(m); err != nil {
			t.Errorf("%s: %v", m.Name.Local, err)
		}
	}
	got := f.AppendMessage(nil, jsonmap.Sample(f.message("order")), f.message("order"))
	if want := `{"id":"id","rush":true,"note":"note","line":[{"sku":"AAA-1111","@count":1,"price":1,"count":1}]}`; string(got) != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestSamplesOfRealWSDL(t *testing.T) {
	messages := 0
	err := filepath.WalkDir(testenv.Shared(t, "real-world", "wso2"), func(name string, _ fs.DirEntry, err error) error {
		if filepath.Ext(name) != ".wsdl" {
			return err
		}
		if f, err := load(name); err == nil { // some are broken, or import from the network
			for _, m := range f.defs.Messages {
				if messages++; f.sampleHolds(m) != nil {
					t.Errorf("%s: %s: %.600v", name, m.Name.Local, f.sampleHolds(m))
				}
			}
		}
		return nil
	})
	if err != nil || messages < 100 {
		t.Errorf("tried %d messages: %v", messages, err)
	}
}

func FuzzMessage(f *testing.F) {
	fixture := shapes(f)
	f.Add(`{"id":"a","line":[{"price":1e2,"sku":"ABC-1234"}]}`)
	f.Add(`{"key":["a"],"value":[1],"shape":{"@type":"circle","radius":2},"extra":{"@a":1,"{urn:x}b":[null],"#text":"t"}}`)
	f.Add(`{"sku":["A","B"],"discount":[50],"debit":[1],"#order":["sku","sku","discount","debit"],"@{}type":"t"}`)
	f.Add(`{"name":"{urn:x}y","sizes":[1],"money":{"#text":1}}`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, m := range fixture.defs.Messages {
			for _, mode := range []jsonmap.Mode{jsonmap.Strict, jsonmap.Foreign} {
				got, err := fixture.read(m, text, mode)
				if err != nil {
					continue
				}
				if out := fixture.AppendMessage(nil, got, m); !json.Valid(out) {
					t.Errorf("wrote %s", out)
				}
				if _, err := tree.Parse("out", []byte(got.Parts[0].Carrier(m.Parts[0]).String()), tree.Options{MaxDepth: 1000}); err != nil {
					t.Error(err)
				}
			}
		}
	})
}

func TestNilMayHaveSpaceAroundIt(t *testing.T) {
	doc, err := tree.Parse("in", []byte(`<n xmlns:i="http://www.w3.org/2001/XMLSchema-instance" i:nil=" true "/>`), tree.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got := shapes(t).Append(nil, value.Element(doc.Root()), nil); string(got) != "null" {
		t.Errorf("got %s", got)
	}
}
