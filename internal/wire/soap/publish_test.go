package soap_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/wire/soap"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

func get(h http.Handler, url string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, httptest.NewRequest(http.MethodGet, url, nil))
	return w
}

// published loads what one handler serves, as a client would.
type published struct {
	handler http.Handler
	docs    map[string]*tree.Document
}

func (p published) Load(_ *tree.Document, url string) (*tree.Document, error) {
	if p.docs[url] != nil {
		return p.docs[url], nil
	}
	if !strings.HasPrefix(url, "http://") {
		return nil, fmt.Errorf("%q is no URL", url)
	}
	doc, err := tree.Parse(url, get(p.handler, url).Body.Bytes(), tree.Options{})
	p.docs[url] = doc
	return doc, err
}

const liveAddress = "http://127.0.0.1:8080/a%20b"

// reload reads ?wsdl and all it leads to. Every reference must resolve.
func reload(t *testing.T, h http.Handler) *wsdl.Definitions {
	t.Helper()
	defs := loadWith(t, published{h, map[string]*tree.Document{}}, liveAddress+"?wsdl")
	if len(defs.Duplicates) > 0 {
		t.Errorf("duplicates: %v", defs.Duplicates)
	}
	return defs
}

func portsOf(defs *wsdl.Definitions) string {
	var ports []string
	for _, s := range defs.Services {
		for _, p := range s.Ports {
			ports = append(ports, s.Name.Local+"/"+p.Name+strings.TrimPrefix(p.Address, liveAddress))
		}
	}
	return strings.Join(ports, " ")
}

func serverFor(ports ...*soap.Port) *soap.Server {
	var endpoints []soap.Endpoint
	for _, p := range ports {
		endpoints = append(endpoints, soap.Endpoint{Port: p, Handler: answer})
	}
	return soap.NewServer(endpoints, soap.ServerOptions{Validate: true})
}

func TestPublishedPorts(t *testing.T) {
	shop := newShop(t)
	for want, server := range map[string]*soap.Server{
		"Shop/shop11 Shop/shop12 Shop/geometry": serverFor(shop.soap11, shop.soap12, shop.rpc),
		"MixedService/MixedPort":                serverFor(shop.unbound),
		"Shop/geometry MixedService/MixedPort":  serverFor(shop.rpc, shop.unbound),
	} {
		if got := portsOf(reload(t, server)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestInventedBinding(t *testing.T) {
	b := reload(t, serverFor(newShop(t).unbound)).Services[0].Ports[0].Binding
	quote, scale := b.Operation("quote"), b.Operation("scale")
	if b.Protocol != wsdl.SOAP11 || quote.Style != wsdl.DocumentStyle || quote.Action != "urn:unbound:Mixed:quoteRequest" || len(quote.Faults) != 1 ||
		scale.Style != wsdl.RPCStyle || scale.Output.Namespace != "urn:unbound" {
		t.Errorf("got %s", b.Node)
	}
}

func definitions(attributes, content string) *fstest.MapFile {
	return &fstest.MapFile{Data: []byte(`<w:definitions xmlns:w="` + wsdl.Namespace + `" xmlns:soap="` + wsdl.SOAP11Namespace +
		`" xmlns:xs="` + wsdl.SchemaNamespace + `" xmlns:t="urn:t" xmlns:u="urn:u" ` + attributes + ">\n" + content + `</w:definitions>`)}
}

func TestPublishedDocumentsStandAlone(t *testing.T) {
	const (
		inT      = `targetNamespace="urn:t"`
		portType = `<w:message name="m"><w:part name="p" element="t:e"/></w:message>
			<w:portType name="P"><w:operation name="o"><w:input message="t:m"/></w:operation></w:portType>`
		binding = `<w:binding name="B" type="t:P"><soap:binding/></w:binding>`
		service = `<w:service name="S"><w:port name="p" binding="t:B"/></w:service>`
		schemaT = `<xs:schema xmlns:xs="` + wsdl.SchemaNamespace + `" xmlns:u="urn:u" targetNamespace="urn:t">
			<xs:import namespace="urn:u"/><xs:element name="e" type="u:t"/></xs:schema>`
		schemaU = `<xs:schema xmlns:xs="` + wsdl.SchemaNamespace + `" targetNamespace="urn:u"><xs:complexType name="t"/></xs:schema>`
		types   = `<w:types>` + schemaT + schemaU + `</w:types>`
	)
	for _, c := range []struct {
		name, want string
		files      fstest.MapFS
	}{
		{"a file for each component, and no imports", "S/p", fstest.MapFS{
			"1": definitions(inT, portType), "2": definitions(inT, binding), "3": definitions(inT, service),
			"4": {Data: []byte(schemaT)}, "5": {Data: []byte(schemaU)},
		}},
		{"a schema file that needs a schema inside a WSDL", "PService/PPort", fstest.MapFS{
			"1": definitions(inT, "<w:types/>"+portType+binding), "2": {Data: []byte(schemaT)}, "3": definitions(inT, `<w:types>`+schemaU+`</w:types>`),
		}},
		{"a cycle", "S/p", fstest.MapFS{
			"1": definitions(inT, `<w:import location="2"/>`+types+portType), "2": definitions(inT, `<w:import location="1"/>`+binding+service),
		}},
		{"names that are taken", "PService2/PPort", fstest.MapFS{
			"1": definitions(inT, types+portType+`<w:binding name="PBinding" type="t:P"/><w:service name="PService"><w:port name="jms" binding="t:PBinding"/></w:service>`),
		}},
		{"no namespace", "PService/PPort", fstest.MapFS{
			"1": definitions("", strings.ReplaceAll(portType, `"t:`, `"`)),
			"2": {Data: []byte(`<schema xmlns="` + wsdl.SchemaNamespace + `"><element name="e"/></schema>`)},
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			names, _ := c.files.Glob("*")
			defs := load(t, c.files, names...)
			port, err := soap.NewPort(defs, defs.PortTypes[0], nil)
			if err != nil {
				t.Fatal(err)
			}
			if got := portsOf(reload(t, serverFor(port))); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestPublishedAddress(t *testing.T) {
	shop := newShop(t)
	address := func(o soap.ServerOptions, url, host string) string {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, url, nil)
		r.Host = host
		shop.server(answer, o).ServeHTTP(w, r)
		return find(parse(t, w.Body.String()), "address").Get("location")
	}
	for got, want := range map[string]string{
		address(soap.ServerOptions{}, "/shop?WSDL", `a"><b&c`):                            `http://a"><b&c/shop`,
		address(soap.ServerOptions{}, "https://localhost/shop?wsdl=", "localhost"):        "https://localhost/shop",
		address(soap.ServerOptions{PublicURL: "https://localhost/x/"}, "/shop?wsdl", "b"): "https://localhost/x/shop",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyPublishedDocumentsAreServed(t *testing.T) {
	server := serverFor(newShop(t).soap11)
	for query, want := range map[string]int{
		"?wsdl=1": 200, "?xsd=3": 200, "?xsd=4": 404, "?wsdl=4": 404, "?wsdl=unbound.wsdl": 404, "?xsd=../client.py": 404, "": 405,
	} {
		if got := get(server, "/shop"+query).Code; got != want {
			t.Errorf("%q: got %d, want %d", query, got, want)
		}
	}
}

func TestZeep(t *testing.T) {
	const python = "/usr/bin/python3"
	if out, err := exec.CommandContext(t.Context(), python, "-c", "import zeep").CombinedOutput(); err != nil {
		testenv.Missing(t, fmt.Errorf("zeep: %w: %s", err, out))
	}
	shop, mux := newShop(t), http.NewServeMux()
	mux.Handle("/shop", serverFor(shop.soap11, shop.soap12, shop.rpc))
	mux.Handle("/unbound", serverFor(shop.unbound))
	cmd := exec.CommandContext(t.Context(), python, "testdata/client.py", listen(t, mux))
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	const quotes = "3.5\n{urn:abstract}outOfStock: sorry {urn:shop}shortage 7\n"
	if want := quotes + "None\n" + quotes + "3 6\n4\n3 6\n"; err != nil || string(out) != want {
		t.Errorf("got %v\n%s%s\nwant\n%s", err, out, &stderr, want)
	}
}
