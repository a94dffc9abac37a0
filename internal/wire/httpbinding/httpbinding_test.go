package httpbinding_test

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/wire/httpbinding"
	"github.com/tutti/tutti/internal/wire/jsonmap"
	"github.com/tutti/tutti/internal/wire/partner"
	"github.com/tutti/tutti/internal/wire/soap"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// A rig is a partner that gives one answer, and keeps the last request.
type rig struct {
	t    *testing.T
	defs *wsdl.Definitions
	url  string

	status             int
	contentType, reply string
	request            *http.Request
	body               string
}

func definitions(t *testing.T, name string, edits ...string) *wsdl.Definitions {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	doc, err := tree.Parse(name, []byte(strings.NewReplacer(edits...).Replace(string(data))), tree.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defs, errs := wsdl.Load([]*tree.Document{doc}, tree.NewFiles(os.ReadFile))
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	return defs
}

func newRig(t *testing.T, name string) *rig {
	r := &rig{t: t, defs: definitions(t, name)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.request, r.body = request, string(body)
		w.Header().Set("Content-Type", cmp.Or(r.contentType, "application/json"))
		w.Header().Set("ETag", `"2"`)
		w.WriteHeader(cmp.Or(r.status, http.StatusOK))
		fmt.Fprint(w, r.reply)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL + "/api/?key=k"
	return r
}

var blog = tree.Name{Space: "urn:blog", Local: "Blog"}

func (r *rig) send(b *wsdl.Binding, o *wsdl.Operation, m *value.Message) (*value.Message, error) {
	port, err := httpbinding.NewPort(r.defs, b)
	if err != nil {
		r.t.Fatal(err)
	}
	pool := partner.NewPool(nil)
	defer pool.Close()
	r.request = nil
	c := httpbinding.Client{Port: port, HTTP: pool.Client(config.Partner{}), Limits: soap.Limits{MaxSize: 1000}}
	return c.Call(r.t.Context(), o, r.url, m, "urn:id")
}

// call takes and returns messages as JSON.
func (r *rig) call(b *wsdl.Binding, operation, request string) (string, error) {
	codec, o := jsonmap.New(r.defs.Schemas), b.PortType.Operation(operation)
	v, err := jsonmap.Parse("request", []byte(request), config.MaxDepth)
	if err != nil {
		r.t.Fatal(err)
	}
	m, err := codec.Message(v, o.Input, jsonmap.Strict)
	if err != nil {
		r.t.Fatal(err)
	}
	reply, err := r.send(b, o, m)
	if f, ok := errors.AsType[*value.Fault](err); ok {
		return f.Name.Local + " " + string(codec.AppendMessage(nil, f.Data.Message(), o.Fault(f.Name).Message)), nil
	} else if err != nil || o.Output == nil {
		return "", err
	}
	return string(codec.AppendMessage(nil, reply, o.Output)), nil
}

func (r *rig) sent() string {
	return strings.TrimSpace(fmt.Sprintln(r.request.Method, r.request.RequestURI, r.request.Header.Get("Content-Type"), r.body))
}

func TestRequestsAndReplies(t *testing.T) {
	r := newRig(t, "testdata/blog.wsdl")
	for _, c := range []struct{ operation, request, sent, contentType, reply, want string }{
		{"read", `"a/b c?(id)"`, `GET /api/posts/a%2Fb%20c%3F%28id%29?key=k`,
			"", `{"likes":2,"added":[],"title":"T"}`, `{"title":"T","likes":2}`},
		{"read", `"1"`, `GET /api/posts/1?key=k`,
			"application/xml", `<b:post xmlns:b="urn:blog"><title>T</title></b:post>`, `{"title":"T"}`},
		{"create", `{"title":"T"}`, `POST /new%20posts?key=k text/xml; charset=utf-8 <post xmlns="urn:blog"><title xmlns="">T</title></post>`,
			"text/xml", `<id>7</id>`, `{"id":"7"}`},
		{"create", `{"title":""}`, ``, "text/plain; charset=iso-8859-1", "caf\xe9", `{"id":"café"}`},
		{"search", `{"user":"é","tag":["a&b=c","d"]}`, `GET /api/users/%C3%A9?key=k&sort=new&tag=a%26b%3Dc&tag=d`,
			"", `[{"title":"T"}]`, `{"post":[{"title":"T"}]}`},
		{"vote", `{"id":"1","by":"a+b","up":true}`, `POST /api/?key=k application/x-www-form-urlencoded id=1&by=a%2Bb&up=true`,
			"text/plain", "3", `{"count":3}`},
		{"amend", `{"id":"1","by":"\"","up":false}`, `PATCH /api/posts/1?key=k application/merge-patch+json {"by":"\"","up":false}`, "", "", ""},
		{"remove", `"1"`, `DELETE /api/posts/1?key=k`, "", "", ""},
		{"update", `{"id":"1","post":{"title":"T","likes":1},"match":"\"1\""}`, `PUT /api/posts/1?key=k application/json {"title":"T","likes":1}`,
			"", `{"title":"U"}`, `{"post":{"title":"U"},"tag":"\"2\""}`},
	} {
		r.contentType, r.reply = c.contentType, c.reply
		if got, err := r.call(r.defs.Binding(blog), c.operation, c.request); err != nil || got != c.want {
			t.Fatalf("%s: got %s, %v; want %s", c.operation, got, err, c.want)
		}
		if c.sent != "" && r.sent() != c.sent {
			t.Errorf("\nsent %s\nwant %s", r.sent(), c.sent)
		}
	}
	for name, want := range map[string]string{"If-Match": `"1"`, "X-Fixed": "yes", "Accept": "application/json", "Idempotency-Key": "urn:id"} {
		if got := r.request.Header.Get(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestFaultsAndFailures(t *testing.T) {
	r := newRig(t, "testdata/blog.wsdl")
	const rejected = `<b:rejected xmlns:b="urn:blog"><why>no</why></b:rejected>`
	for _, c := range []struct {
		status                             int
		contentType, reply, fault, failure string
	}{
		{409, "", `{"why":"no"}`, `rejected {"why":"no"}`, ""},
		{500, "text/xml", rejected, `rejected {"why":"no"}`, ""},
		{404, "text/html", "<p>", `gone {}`, ""},
		{503, "text/xml", rejected, "", "status 503"},
		{302, "text/xml", rejected, "", "status 302"},
		{500, "", `{"error":"other"}`, "", "status 500"},
		{200, "", `{"title":`, "", "ends too soon"},
		{200, "", `{"title":[]}`, "", `field "title"`},
		{200, "", ``, "", "empty"},
		{200, "text/xml", rejected, "", "expected element {urn:blog}post"},
		{200, "", strings.Repeat(" ", 1001), "", "limit of 1000 bytes"},
	} {
		r.status, r.contentType, r.reply = c.status, c.contentType, c.reply
		got, err := r.call(r.defs.Binding(blog), "read", `"1"`)
		if got != c.fault || (err != nil) != (c.failure != "") || err != nil && !strings.Contains(err.Error(), c.failure) {
			t.Errorf("%d %.30s: got %q, %v; want %q, %q", c.status, c.reply, got, err, c.fault, c.failure)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	r := newRig(t, "testdata/blog.wsdl")
	b := r.defs.Binding(blog)
	for operation, requests := range map[string][]string{
		"remove": {`".."`, `"."`, `""`},
		"update": {`{"id":"1","post":{"title":""},"match":"a\r\nX-Other: b"}`},
	} {
		for _, request := range requests {
			if _, err := r.call(b, operation, request); !errors.Is(err, partner.ErrNotSent) || r.request != nil {
				t.Errorf("%s was sent: %v", request, err)
			}
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		id := "x" + rapid.StringOf(rapid.RuneFrom([]rune("/?#&=%2F{}()id .+;@\\\né"))).Draw(t, "id")
		if _, err := r.send(b, b.PortType.Operation("remove"), &value.Message{Parts: []value.Value{value.Text(id)}}); err != nil {
			t.Fatal(err)
		}
		if u := r.request.URL; u.Path != "/api/posts/"+id || strings.Count(r.request.RequestURI, "/") != 3 || u.RawQuery != "key=k" {
			t.Fatalf("%q went as %s", id, r.request.RequestURI)
		}
	})
}

func TestWrongBindingsArePlaced(t *testing.T) {
	for _, c := range [][3]string{
		{`verb="PUT"`, `verb="PUT IT"`, "needs a verb"},
		{`part="match"`, `part="other"`, `no part "other"`},
		{`name="ETag"`, `name="E Tag"`, "a header needs a name"},
		{`404 410`, `4xx`, "not an HTTP status"},
		{`application/merge-patch+json`, `text/xml`, "say which is the body"},
	} {
		defs := definitions(t, "testdata/blog.wsdl", c[0], c[1])
		_, err := httpbinding.NewPort(defs, defs.Binding(blog))
		if at, ok := errors.AsType[*tree.Error](err); !ok || at.Line < 30 || !strings.Contains(at.Message, c[2]) {
			t.Errorf("with %s: got %v, want %q", c[1], err, c[2])
		}
	}
}

func TestWSDLOfAnotherEngine(t *testing.T) {
	r := newRig(t, testenv.Shared(t, "real-world", "wso2", "UserRestProcess", "UserService.wsdl"))
	r.contentType, r.reply = "text/xml", "<name>Ada</name>"
	for _, service := range r.defs.Services {
		b := service.Ports[0].Binding
		o := b.PortType.Operations[0]
		reply, err := r.send(b, o, jsonmap.Sample(o.Input))
		if err != nil || reply.Parts[0].Text() != "Ada" {
			t.Fatalf("%s: got %v, %v", o.Name, reply, err)
		}
		if !strings.HasPrefix(strings.ToUpper(o.Name), r.request.Method) || !strings.Contains(r.request.URL.Path, "/users/name/uid") {
			t.Errorf("%s was sent as %s", o.Name, r.sent())
		}
	}
}

func TestAnElementKeepsANameThatAnAttributeHasToo(t *testing.T) {
	r := newRig(t, "testdata/blog.wsdl")
	r.reply = `[]`
	for _, c := range []struct{ location, request, want string }{
		{"{user}", `{"@user":"a","user":"e"}`, "GET /api/users/e?key=k&sort=new&%40user=a"},
		{"{@user}", `{"@user":"a","user":"e"}`, "GET /api/users/a?key=k&sort=new&user=e"},
		{"{user}", `{"@user":"a"}`, "no text for {user}"},
	} {
		r.defs = definitions(t, "testdata/blog.wsdl", "{user}", c.location, "(user)", c.location,
			`<element name="user" type="string"/><element name="tag" type="string" maxOccurs="unbounded"/></sequence>`,
			`<element name="user" type="string" minOccurs="0"/></sequence><attribute name="user" type="string"/>`)
		_, err := r.call(r.defs.Binding(blog), "search", c.request)
		got := fmt.Sprint(err)
		if r.request != nil {
			got = r.sent()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s, %s: got %s; want %s", c.location, c.request, got, c.want)
		}
	}
}

func TestBracketsThatNameNoPartStayAsWritten(t *testing.T) {
	r := newRig(t, "testdata/blog.wsdl")
	r.defs, r.reply = definitions(t, "testdata/blog.wsdl", "posts/(id)", "blogs(a=1,b=caf%C3%A9,c=é)/(id)"), `{"title":"T"}`
	if _, err := r.call(r.defs.Binding(blog), "read", `"1"`); err != nil {
		t.Fatal(err)
	}
	if want := "GET /api/blogs(a=1,b=caf%C3%A9,c=%C3%A9)/1?key=k"; r.sent() != want {
		t.Errorf("\nsent %s\nwant %s", r.sent(), want)
	}
}
