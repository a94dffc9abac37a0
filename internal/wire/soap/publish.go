package soap

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// publication is the set of documents that describe the ports at one path.
//
// They are the deployment's own, changed only so that a client can use them
// alone: they refer to each other by URL, they import what they rely on, and
// their only ports are those at this path. A request names a document by its
// number here, never by a file name.
type publication struct {
	ports []*Port
	// pages are in the order found; the first is what ?wsdl gives.
	pages      []*page
	byDocument map[*tree.Document]*page
	byQuery    map[string]*page
}

// page is one published document.
type page struct {
	defs  *wsdl.Definitions
	doc   *tree.Document
	query string
	// links are where its imports and includes lead.
	links map[*tree.Node]*page
	// needs are the documents that it refers to without importing them.
	needs []*page
}

func (s *Server) serveDocument(w http.ResponseWriter, r *http.Request) {
	p := s.published()
	page := p.byQuery[strings.TrimSuffix(strings.ToLower(r.URL.RawQuery), "=")]
	if page == nil {
		http.Error(w, "There is no such document: start from ?wsdl.", http.StatusNotFound)
		return
	}
	origin := strings.TrimSuffix(s.options.PublicURL, "/")
	switch {
	case origin != "":
	case r.TLS != nil:
		origin = "https://" + r.Host
	default:
		origin = "http://" + r.Host
	}
	root := p.render(page, origin+r.URL.EscapedPath())
	text := tree.Append([]byte(xmlDeclaration+"\n"), root, nil)
	write(w, http.StatusOK, soap11.contentType(), append(text, '\n'))
}

func publish(ports []*Port) *publication {
	p := &publication{ports: ports, byDocument: map[*tree.Document]*page{}, byQuery: map[string]*page{}}
	for _, port := range ports {
		home := p.page(port.defs, port.home())
		p.pages[0].need(home)
		if port.binding != nil {
			home.need(p.page(port.defs, port.binding.Document))
		}
	}
	for i := 0; i < len(p.pages); i++ { //nolint:intrange // Looking at a page can add more.
		p.findLinks(p.pages[i])
		if !p.pages[i].isSchema() {
			p.findNeeds(p.pages[i])
		}
	}
	for _, page := range p.pages {
		page.dropImported()
	}
	return p
}

// home is the document that has the port's service, or is to gain one.
func (p *Port) home() *tree.Document {
	switch {
	case p.declared != nil:
		return p.declared.Document
	case p.binding != nil:
		return p.binding.Document
	default:
		return p.portType.Document
	}
}

// page returns the page of a document, and publishes it if need be.
func (p *publication) page(defs *wsdl.Definitions, doc *tree.Document) *page {
	if known := p.byDocument[doc]; known != nil {
		return known
	}
	g := &page{defs: defs, doc: doc, query: "wsdl", links: map[*tree.Node]*page{}}
	if g.isSchema() {
		g.query = "xsd"
	}
	if len(p.pages) > 0 {
		g.query += "=" + strconv.Itoa(len(p.pages))
	}
	p.pages = append(p.pages, g)
	p.byDocument[doc], p.byQuery[g.query] = g, g
	return g
}

func (g *page) isSchema() bool { return g.doc.Root().Name() == schemaName("schema") }

func (g *page) targetNamespace() string { return targetNamespace(g.doc.Root()) }

func targetNamespace(n *tree.Node) string { return tree.TrimSpace(n.Get("targetNamespace")) }

func (g *page) need(other *page) {
	if other != g && !slices.Contains(g.needs, other) {
		g.needs = append(g.needs, other)
	}
}

// locationAttribute returns the attribute by which n leads to another
// document, if it is an element that does.
func locationAttribute(n *tree.Node) (string, bool) {
	switch n.Name() {
	case wsdlName("import"):
		return "location", true
	case schemaName("import"), schemaName("include"), schemaName("redefine"):
		return "schemaLocation", true
	default:
		return "", false
	}
}

// holdsLinks reports whether imports can lie in n, or in its children.
func holdsLinks(n *tree.Node) bool {
	return n.Name() == wsdlName("types") || n.Name() == schemaName("schema")
}

func (p *publication) findLinks(g *page) {
	var visit func(parent *tree.Node)
	visit = func(parent *tree.Node) {
		for n := range parent.Elements() {
			attribute, ok := locationAttribute(n)
			if holdsLinks(n) {
				visit(n)
			} else if doc := g.defs.Imported(g.doc, n.Get(attribute)); ok && doc != nil {
				g.links[n] = p.page(g.defs, doc)
			} else if n.Name() == schemaName("import") {
				p.linkByNamespace(g, n)
			}
		}
	}
	visit(g.doc.Root())
}

// linkByNamespace finds the schemas for an xsd:import with no usable location.
// One that lies inside a WSDL can be reached only by importing that.
func (p *publication) linkByNamespace(g *page, n *tree.Node) {
	for _, s := range g.defs.SchemaSources {
		if s.Document == g.doc || targetNamespace(s.Schema) != tree.TrimSpace(n.Get("namespace")) {
			continue
		}
		switch source := p.page(g.defs, s.Document); {
		case source.isSchema() && g.links[n] == nil:
			g.links[n] = source
		case g.isSchema():
			p.pages[0].need(source)
		default:
			g.need(source)
		}
	}
}

// findNeeds follows the references from one WSDL component to another.
func (p *publication) findNeeds(g *page) {
	refer := func(from wsdl.Source, to *tree.Document) {
		if from.Document == g.doc && to != nil {
			g.need(p.page(g.defs, to))
		}
	}
	for _, m := range g.defs.Messages {
		for _, part := range m.Parts {
			refer(m.Source, schemaDocument(part))
		}
	}
	for _, t := range g.defs.PortTypes {
		for _, m := range messages(t) {
			refer(t.Source, m.Document)
		}
		for _, b := range g.defs.Bindings(t) {
			refer(b.Source, t.Document)
			for _, m := range headerMessages(b) {
				refer(b.Source, m.Document)
			}
		}
	}
}

// schemaDocument returns where a part's element or type is defined, or nil.
func schemaDocument(part *wsdl.Part) *tree.Document {
	switch {
	case part.Element != nil:
		return part.Element.Document
	case part.Type != nil:
		return part.Type.Document
	default:
		return nil
	}
}

func messages(t *wsdl.PortType) []*wsdl.Message {
	var all []*wsdl.Message
	for _, o := range t.Operations {
		all = append(all, o.Input, o.Output)
		for _, f := range o.Faults {
			all = append(all, f.Message)
		}
	}
	return slices.DeleteFunc(all, func(m *wsdl.Message) bool { return m == nil })
}

func headerMessages(b *wsdl.Binding) []*wsdl.Message {
	var all []*wsdl.Message
	for _, o := range b.Operations {
		for _, h := range slices.Concat(o.Input.Headers, o.Output.Headers) {
			if h.Message != nil {
				all = append(all, h.Message)
			}
		}
	}
	return all
}

// dropImported leaves in needs only what no chain of imports leads to.
func (g *page) dropImported() {
	if len(g.needs) == 0 {
		return
	}
	reached := map[*page]bool{g: true}
	for queue := []*page{g}; len(queue) > 0; queue = queue[1:] {
		for _, next := range queue[0].links {
			if !reached[next] {
				reached[next] = true
				queue = append(queue, next)
			}
		}
	}
	g.needs = slices.DeleteFunc(g.needs, func(other *page) bool { return reached[other] })
}
