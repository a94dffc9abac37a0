package httpbinding

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/wire/jsonmap"
	"github.com/tutti/tutti/internal/wire/partner"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

const blogAddress = "http://blog.invalid/api/?key=k"

// canned is a transport with one answer. It keeps the URL of the last request.
type canned struct {
	status            int
	contentType, body string
	asked             *url.URL
}

func (c *canned) RoundTrip(r *http.Request) (*http.Response, error) {
	c.asked = r.URL
	return &http.Response{
		StatusCode: c.status, Header: http.Header{"Content-Type": {c.contentType}, "Etag": {`"2"`}},
		Body: io.NopCloser(strings.NewReader(c.body)), ContentLength: int64(len(c.body)),
	}, nil
}

func (c *canned) client(p *Port) Client {
	return Client{Port: p, HTTP: partner.NewPool(c).Client(config.Partner{})}
}

func blogPort(tb testing.TB) *Port {
	files := tree.NewFiles(os.ReadFile)
	doc, err := files.Load(nil, "testdata/blog.wsdl")
	if err != nil {
		tb.Fatal(err)
	}
	defs, errs := wsdl.Load([]*tree.Document{doc}, files)
	if len(errs) > 0 {
		tb.Fatal(errs)
	}
	p, err := NewPort(defs, defs.Binding(tree.Name{Space: "urn:blog", Local: "Blog"}))
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

// FuzzCall takes two texts. With no status they are a location and what fills it;
// with one they are the type and the body of an answer.
func FuzzCall(f *testing.F) {
	for _, location := range []string{"posts/(id)", "/a b/{id}.xml?q={id}&r=1#s", "http://other.invalid/{id}", "Items(a=1,b=caf%C3%A9)/{id}{none}"} {
		f.Add(uint16(0), location, "a/../b?c=d&e#f%2F {id}")
		f.Add(uint16(0), location, "..")
	}
	f.Add(uint16(200), "application/json", `{"title":"T","likes":2}`)
	f.Add(uint16(200), "", `[{"title":"T"}]`)
	f.Add(uint16(201), "application/xml", `<b:post xmlns:b="urn:blog"><title>T</title></b:post>`)
	f.Add(uint16(200), "text/plain; charset=iso-8859-1", "caf\xe9\x00")
	f.Add(uint16(204), "", "")
	f.Add(uint16(404), "text/html", "<p>")
	f.Add(uint16(409), "application/json", `{"why":"no"}`)
	f.Add(uint16(500), "text/xml", `<b:rejected xmlns:b="urn:blog"><why>no</why></b:rejected>`)
	p := blogPort(f)
	f.Fuzz(func(t *testing.T, status uint16, first, second string) {
		if status == 0 {
			checkLocation(t, p, first, second)
			return
		}
		for _, name := range []string{"read", "update", "create", "search", "vote", "remove"} {
			checkAnswer(t, p, p.operations[name].Operation, &canned{status: int(status % 600), contentType: first, body: second})
		}
	})
}

var urlDelimiter = regexp.MustCompile(`[/?&=;#]`)

// checkLocation holds that text stays text: the URL is the one that a mark gives,
// with the text wherever the mark was.
func checkLocation(t *testing.T, p *Port, location, text string) {
	const mark = "\x00"
	op := *p.operations["remove"]
	op.location = location
	moved := &Port{defs: p.defs, codec: p.codec, operations: map[string]*operation{op.Name: &op}}
	uri := func(text string) string {
		c := &canned{status: http.StatusNoContent}
		_, err := c.client(moved).Call(t.Context(), op.Operation, blogAddress, &value.Message{Parts: []value.Value{value.Text(text)}}, "")
		if (c.asked == nil) != errors.Is(err, partner.ErrNotSent) {
			t.Fatalf("the request went to %v, with the error %v", c.asked, err)
		}
		if c.asked == nil {
			return ""
		}
		if u, err := url.Parse(c.asked.String()); err != nil || u.Host != "blog.invalid" || u.User != nil || u.Fragment != "" {
			t.Fatalf("the request went to %v: %v", c.asked, err)
		}
		return c.asked.RequestURI()
	}
	got, marked := uri(text), uri(mark)
	if got == "" || marked == "" {
		return
	}
	if !slices.Equal(urlDelimiter.FindAllString(got, -1), urlDelimiter.FindAllString(marked, -1)) {
		t.Fatalf("%q turns %s into %s", text, marked, got)
	}
	if strings.ContainsAny(location, mark+"%") { // Its own could not be told from the mark.
		return
	}
	plain, err := url.PathUnescape(got)
	if want, _ := url.PathUnescape(marked); err != nil || plain != strings.ReplaceAll(want, mark, text) {
		t.Errorf("%q turns %s into %s", text, marked, got)
	}
}

func checkAnswer(t *testing.T, p *Port, o *wsdl.Operation, c *canned) {
	reply, err := c.client(p).Call(t.Context(), o, blogAddress, jsonmap.Sample(o.Input), "")
	fault, isFault := errors.AsType[*value.Fault](err)
	switch succeeded := c.status/100 == 2; {
	case c.asked == nil || errors.Is(err, partner.ErrNotSent):
		t.Fatalf("%s was not sent: %v", o.Name, err)
	case succeeded && isFault, !succeeded && err == nil, isFault && o.Fault(fault.Name) == nil, (reply != nil) != (err == nil && o.Output != nil):
		t.Fatalf("%s: status %d gives %v, %v", o.Name, c.status, reply, err)
	case isFault && fault.Data.IsSet():
		checkParts(t, fault.Data.Message(), o.Fault(fault.Name).Message)
	case reply != nil:
		checkParts(t, reply, o.Output)
	case err != nil && !isFault && !strings.HasPrefix(err.Error(), "calling "+o.Name):
		t.Errorf("the error does not name %s: %v", o.Name, err)
	}
}

// checkParts holds that a process could send the message on.
func checkParts(t *testing.T, m *value.Message, declared *wsdl.Message) {
	for i, part := range declared.Parts {
		if !m.Parts[i].IsSet() {
			t.Fatalf("part %s has no value", part.Name)
		}
		written := tree.Append(nil, m.Parts[i].Carrier(part), nil)
		if doc, err := tree.Parse("part", written, tree.Options{}); err != nil || doc.Root().Name() != part.Carrier() {
			t.Errorf("part %s is written as %q: %v", part.Name, written, err)
		}
	}
}
