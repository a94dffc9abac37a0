package soap_test

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/wire/soap"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

const (
	ns11 = "http://schemas.xmlsoap.org/soap/envelope/"
	ns12 = "http://www.w3.org/2003/05/soap-envelope"

	order  = `<s:order><s:id>A</s:id><s:price>1.5</s:price><s:price>2</s:price></s:order>`
	ticket = `<s:ticket>T</s:ticket>`
	total  = `<s:total>3.5</s:total>`
	point  = `<point><x>1</x><y>2</y></point>`

	prefixes = ` xmlns:s="urn:shop" xmlns:r="urn:rpc" xmlns:wsa="http://www.w3.org/2005/08/addressing"`
)

func envelope(namespace, header, body string) string {
	return `<e:Envelope xmlns:e="` + namespace + `"` + prefixes + ">\n<e:Header>" + header + "</e:Header>\n<e:Body>" + body + "</e:Body>\n</e:Envelope>"
}

func in11(body string) string { return envelope(ns11, "", body) }

func shopName(local string) tree.Name { return tree.Name{Space: "urn:shop", Local: local} }

func abstractName(local string) tree.Name { return tree.Name{Space: "urn:abstract", Local: local} }

func parse(tb testing.TB, text string) *tree.Node {
	tb.Helper()
	doc, err := tree.Parse("test", []byte(text), tree.Options{})
	if err != nil {
		tb.Fatalf("%v in\n%s", err, text)
	}
	return doc.Root()
}

// element parses XML that may use the prefixes of envelope.
func element(tb testing.TB, text string) value.Value {
	tb.Helper()
	return value.Element(parse(tb, "<x"+prefixes+">"+text+"</x>").Child(0))
}

func message(parts ...value.Value) *value.Message { return &value.Message{Parts: parts} }

// show gives the names and texts of a message's parts.
func show(m *value.Message) string {
	if m == nil {
		return "nil"
	}
	var parts []string
	for _, v := range m.Parts {
		switch {
		case !v.IsSet():
			parts = append(parts, "unset")
		case v.Element() != nil:
			parts = append(parts, v.Element().Name().Local+"("+v.Text()+")")
		default:
			parts = append(parts, v.Text())
		}
	}
	return strings.Join(parts, " ")
}

func load(tb testing.TB, files fs.FS, names ...string) *wsdl.Definitions {
	tb.Helper()
	return loadWith(tb, tree.NewFiles(func(name string) ([]byte, error) { return fs.ReadFile(files, name) }), names...)
}

func loadWith(tb testing.TB, loader tree.Loader, names ...string) *wsdl.Definitions {
	tb.Helper()
	var docs []*tree.Document
	for _, name := range names {
		doc, err := loader.Load(nil, name)
		if err != nil {
			tb.Fatal(err)
		}
		docs = append(docs, doc)
	}
	defs, errs := wsdl.Load(docs, loader)
	if len(errs) > 0 {
		tb.Fatal(errs)
	}
	return defs
}

// shop is the ports of testdata/shop.
type shop struct {
	defs                         *wsdl.Definitions
	soap11, soap12, rpc, unbound *soap.Port
}

func newShop(tb testing.TB) *shop {
	tb.Helper()
	defs := load(tb, os.DirFS("testdata/shop"), "service.wsdl", "unbound.wsdl")
	port := func(t *wsdl.PortType, at *wsdl.Port) *soap.Port {
		p, err := soap.NewPort(defs, t, at)
		if err != nil {
			tb.Fatal(err)
		}
		return p
	}
	at := defs.Service(tree.Name{Space: "urn:concrete", Local: "Shop"}).Ports
	return &shop{
		defs:    defs,
		soap11:  port(at[0].Binding.PortType, at[0]),
		soap12:  port(at[1].Binding.PortType, at[1]),
		rpc:     port(at[2].Binding.PortType, at[2]),
		unbound: port(defs.PortType(tree.Name{Space: "urn:unbound", Local: "Mixed"}), nil),
	}
}

// server serves the three declared ports at one path.
func (s *shop) server(h soap.Handler, o soap.ServerOptions) *soap.Server {
	return soap.NewServer([]soap.Endpoint{{Port: s.soap11, Handler: h}, {Port: s.soap12, Handler: h}, {Port: s.rpc, Handler: h}}, o)
}

// answer implements quote and scale, and echoes for any other operation.
func answer(_ context.Context, r soap.Request) (*value.Message, error) {
	number := func(text string) float64 { f, _ := strconv.ParseFloat(text, 64); return f }
	switch parts := r.Message.Parts; r.Operation.Name {
	case "quote":
		sum := 0.0
		for n := range parts[0].Element().Elements() {
			if n.Text() == "short" {
				return nil, &value.Fault{Name: r.Operation.Faults[0].Name, Data: value.Of(message(value.Number(7))), Reason: "sorry"}
			}
			sum += number(n.Text())
		}
		return message(value.Number(sum)), nil
	case "scale":
		var scaled []*tree.Node
		for n := range parts[0].Element().Elements() {
			scaled = append(scaled, n.WithText(fmt.Sprint(number(n.Text())*number(parts[1].Text()))))
		}
		return message(value.Element(tree.NewElement(shopName("anyName"), "", nil, nil, scaled...))), nil
	default:
		return r.Message, nil
	}
}

// post sends a body, with pairs of a header and its value.
func post(h http.Handler, body string, header ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(http.MethodPost, "/shop", strings.NewReader(body))
	r.Header.Set("Content-Type", "text/xml; charset=utf-8")
	for i := 0; i < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

// find returns the first element with a local name, at any depth, or nil.
func find(n *tree.Node, local string) *tree.Node {
	if n.Name().Local == local {
		return n
	}
	for child := range n.Elements() {
		if found := find(child, local); found != nil {
			return found
		}
	}
	return nil
}

// faultOf returns the local name of a fault's code, and its text.
func faultOf(tb testing.TB, w *httptest.ResponseRecorder) (code, reason string) {
	tb.Helper()
	root := parse(tb, w.Body.String())
	codeNode, reasonNode := find(root, "faultcode"), find(root, "faultstring")
	if root.Name().Space == ns12 {
		codeNode, reasonNode = find(root, "Value"), find(root, "Text")
	}
	if codeNode == nil || reasonNode == nil {
		tb.Fatalf("no fault in %s", w.Body)
	}
	name, err := codeNode.Scope().Resolve(codeNode.Text())
	if err != nil || name.Space != root.Name().Space {
		tb.Errorf("code %q is %v, %v", codeNode.Text(), name, err)
	}
	return name.Local, reasonNode.Text()
}

func wantError(tb testing.TB, err error, text string) {
	tb.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		tb.Errorf("got error %v, want %q", err, text)
	}
}

func listen(tb testing.TB, h http.Handler) string {
	tb.Helper()
	s := httptest.NewServer(h)
	tb.Cleanup(s.Close)
	return s.URL
}

func newClient(tb testing.TB, o soap.ClientOptions) *soap.Client {
	tb.Helper()
	c := soap.NewClient(o)
	tb.Cleanup(c.Close)
	return c
}
