package httpbinding_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/wire/httpbinding"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

const (
	asJSON = `<mime:content type="application/json"/>`
	asXML  = `<mime:content type="text/xml"/>`
)

// notes has the rig call an operation that takes an id and a note, and gives a text.
func (r *rig) notes(verb, location, input, output string) *wsdl.Binding {
	r.defs = definitions(r.t, "testdata/notes.wsdl", "VERB", verb, "LOCATION", location, "<!--input-->", input, "<!--output-->", output)
	return r.defs.Binding(tree.Name{Space: "urn:notes", Local: "Notes"})
}

func TestAStringIsEncodedUnlessItIsNamedAsTheBody(t *testing.T) {
	r := newRig(t, "testdata/blog.wsdl")
	r.reply = `""`
	for input, want := range map[string]string{
		asJSON: `application/json {"note":"\",\"a\":\u003cb/>&c=d"}`,
		asXML:  `text/xml; charset=utf-8 <note>","a":&lt;b/&gt;&amp;c=d</note>`,
		`<mime:content type="application/json" part="note"/>`:      `application/json ","a":<b/>&c=d`,
		`<mime:content type="application/xml" part="note"/>`:       `application/xml ","a":<b/>&c=d`,
		`<mime:content type="text/plain"/>`:                        `text/plain; charset=utf-8 ","a":<b/>&c=d`,
		`<mime:content type="Application/X-WWW-Form-Urlencoded"/>`: `application/x-www-form-urlencoded note=%22%2C%22a%22%3A%3Cb%2F%3E%26c%3Dd`,
	} {
		if _, err := r.call(r.notes("POST", "{id}", input, asJSON), "add", `{"id":"1","note":"\",\"a\":<b/>&c=d"}`); err != nil {
			t.Fatal(err)
		}
		if want = "POST /api/1?key=k " + want; r.sent() != want {
			t.Errorf("%s:\nsent %s\nwant %s", input, r.sent(), want)
		}
	}
	b := r.notes("POST", "{id}", `<mime:content type="multipart/form-data; boundary=x"/>`, "")
	if _, err := httpbinding.NewPort(r.defs, b); err == nil || !strings.Contains(err.Error(), "name the part") {
		t.Errorf("a multipart body of a part that is not named: got %v", err)
	}
}

// ODE takes only an element as a body, so that is where its processes have their JSON.
func TestANamedElementOfAStringIsTheBodyOfJSON(t *testing.T) {
	r := newRig(t, "testdata/blog.wsdl")
	r.reply = `{"b":2}`
	r.defs = definitions(t, "testdata/notes.wsdl", "VERB", "POST", "LOCATION", "{id}",
		"<!--input-->", `<mime:content type="application/json" part="note"/>`,
		"<!--output-->", `<mime:content type="application/json" part="text"/>`,
		`"note" type="xsd:string"`, `"note" element="n:json"`, `"text" type="xsd:string"`, `"text" element="n:json"`)
	got, err := r.call(r.defs.Binding(tree.Name{Space: "urn:notes", Local: "Notes"}), "add", `{"id":"1","note":"{\"a\":1}"}`)
	if err != nil || got != `{"text":"{\"b\":2}"}` || r.body != `{"a":1}` {
		t.Errorf("sent %s; got %s, %v", r.body, got, err)
	}
}

func TestAStringIsDecodedUnlessItIsNamedAsTheBody(t *testing.T) {
	r := newRig(t, "testdata/blog.wsdl")
	for _, c := range []struct {
		status                           int
		output, contentType, reply, want string
	}{
		{200, asJSON, "", `"caf\u00e9"`, `{"text":"café"}`},
		{200, asJSON, "", `{"text":"caf\u00e9","more":1}`, `{"text":"café"}`},
		{200, "", "", `"caf\u00e9"`, `{"text":"café"}`},
		{200, asJSON, "", `{"more":1}`, `the reply: `},
		{200, `<mime:content type="application/json" part="text"/>`, "", `{"a":1}`, `{"text":"{\"a\":1}"}`},
		{200, asXML, "text/xml", `<a>b&amp;c</a>`, `{"text":"b&c"}`},
		{200, asXML, "text/xml", `<a><b/></a>`, `has elements in it`},
		{200, `<mime:content type="text/xml" part="text"/>`, "text/xml", `<a><b/></a>`, `{"text":"\u003ca>\u003cb/>\u003c/a>"}`},
		{409, asJSON, "", `"caf\u00e9"`, `refused {"text":"café"}`},
		{409, asJSON, "", `{"a":1}`, `refused {"text":"{\"a\":1}"}`},
	} {
		r.status, r.contentType, r.reply = c.status, c.contentType, c.reply
		got, err := r.call(r.notes("POST", "{id}", asJSON, c.output), "add", `{"id":"1","note":""}`)
		if !strings.Contains(fmt.Sprint(got, err), c.want) {
			t.Errorf("%s, %s: got %s, %v; want %s", c.output, c.reply, got, err, c.want)
		}
	}
}

func TestNoPartIsDropped(t *testing.T) {
	r := newRig(t, "testdata/blog.wsdl")
	r.reply = `""`
	const replaced = `<http:urlReplacement/>`
	for _, c := range []struct{ verb, location, input, want string }{
		{"GET", "(id)", replaced, `GET /api/1?key=k&note=n`},
		{"POST", "(id)", replaced, `POST /api/1?key=k application/x-www-form-urlencoded note=n`},
		{"POST", "(id)/(note)", replaced, `POST /api/1/n?key=k`},
		{"POST", "a", `<mime:content type="text/plain" part="note"/>`, `POST /api/a?key=k&id=1 text/plain; charset=utf-8 n`},
		{"POST", "a(id)", asJSON, `POST /api/a(id)?key=k application/json {"id":"1","note":"n"}`},
	} {
		if _, err := r.call(r.notes(c.verb, c.location, c.input, asJSON), "add", `{"id":"1","note":"n"}`); err != nil {
			t.Fatal(err)
		}
		if r.sent() != c.want {
			t.Errorf("\nsent %s\nwant %s", r.sent(), c.want)
		}
	}
}
