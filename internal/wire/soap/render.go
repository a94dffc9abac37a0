package soap

import (
	"slices"
	"strconv"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

func wsdlName(local string) tree.Name { return tree.Name{Space: wsdl.Namespace, Local: local} }

func schemaName(local string) tree.Name { return tree.Name{Space: wsdl.SchemaNamespace, Local: local} }

// render returns the root element of a page, for a server at address.
func (p *publication) render(g *page, address string) *tree.Node {
	root := g.relink(g.doc.Root(), address)
	if g.isSchema() {
		return root
	}
	r := renderer{
		page: g, address: address, invented: map[tree.Name]bool{},
		scope: root.Scope().Bind("", "").Bind("tns", g.targetNamespace()).Bind("wsdl", wsdl.Namespace),
	}
	root = mapChildren(root, func(n *tree.Node) *tree.Node {
		if n.Name() == wsdlName("service") {
			return r.service(n, p.ports)
		}
		return n
	})
	for _, port := range p.ports {
		if port.declared == nil && port.home() == g.doc {
			root = root.Splice(root.Len(), root.Len(), r.invent(port)...)
		}
	}
	return r.addImports(root)
}

// relink points the imports under parent at the server.
func (g *page) relink(parent *tree.Node, address string) *tree.Node {
	return mapChildren(parent, func(n *tree.Node) *tree.Node {
		if holdsLinks(n) {
			return g.relink(n, address)
		}
		if target := g.links[n]; target != nil {
			attribute, _ := locationAttribute(n)
			return withAttribute(n, attribute, target.url(address))
		}
		return n
	})
}

func (g *page) url(address string) string { return address + "?" + g.query }

// renderer makes the changes that only a WSDL page needs.
type renderer struct {
	*page
	address string
	// scope is that of new elements. In it, qname gives the page's own names.
	scope    *tree.Scope
	invented map[tree.Name]bool
}

// service keeps of a service only the ports that are served, if there are any.
func (r *renderer) service(service *tree.Node, served []*Port) *tree.Node {
	service = mapChildren(service, func(n *tree.Node) *tree.Node {
		if n.Name() != wsdlName("port") {
			return n
		}
		i := slices.IndexFunc(served, func(p *Port) bool { return p.declared != nil && p.declared.Node == n })
		if i < 0 {
			return nil
		}
		old := served[i].declared.AddressNode
		if old == nil {
			return n.Splice(0, 0, r.soapAddress(served[i]))
		}
		return mapChildren(n, func(child *tree.Node) *tree.Node {
			if child == old {
				return withAttribute(old, "location", r.address)
			}
			return child
		})
	})
	if service.Element(wsdlName("port")) == nil {
		return nil
	}
	return service
}

// invent returns a service for a port that has none, after a binding if it
// lacks that too.
func (r *renderer) invent(p *Port) []*tree.Node {
	var added []*tree.Node
	base := p.portType.Name.Local
	var binding string
	if p.binding != nil {
		binding = p.binding.Name.Local
	} else {
		binding = r.freeName(base+"Binding", func(n tree.Name) bool { return r.defs.Binding(n) != nil })
		added = append(added, r.binding(p, binding), tree.NewText("\n"))
	}
	service := r.freeName(base+"Service", func(n tree.Name) bool { return r.defs.Service(n) != nil })
	port := r.wsdl("port", attrs("name", base+"Port", "binding", r.qname(binding)), r.soapAddress(p))
	return append(added, r.wsdl("service", attrs("name", service), port), tree.NewText("\n"))
}

func (r *renderer) freeName(wanted string, taken func(tree.Name) bool) string {
	name := tree.Name{Space: r.targetNamespace(), Local: wanted}
	for i := 2; taken(name) || r.invented[name]; i++ {
		name.Local = wanted + strconv.Itoa(i)
	}
	r.invented[name] = true
	return name.Local
}

func (r *renderer) binding(p *Port, name string) *tree.Node {
	children := []*tree.Node{r.soap(p, "binding", attrs("style", "document", "transport", httpTransport))}
	for _, op := range p.operations {
		children = append(children, r.operation(op))
	}
	return r.wsdl("binding", attrs("name", name, "type", r.qname(p.portType.Name.Local)), children...)
}

func (r *renderer) operation(op *operation) *tree.Node {
	style, body := "document", attrs("use", "literal")
	if w := op.input.wrapper; w != nil {
		style, body = "rpc", attrs("use", "literal", "namespace", w.name.Space)
	}
	children := []*tree.Node{
		r.soap(op.port, "operation", attrs("soapAction", op.soapAction, "style", style)),
		r.wsdl("input", nil, r.soap(op.port, "body", body)),
	}
	if op.output != nil {
		children = append(children, r.wsdl("output", nil, r.soap(op.port, "body", body)))
	}
	for _, f := range op.Faults {
		bound := r.soap(op.port, "fault", attrs("name", f.Name.Local, "use", "literal"))
		children = append(children, r.wsdl("fault", attrs("name", f.Name.Local), bound))
	}
	return r.wsdl("operation", attrs("name", op.Name), children...)
}

// addImports makes a page import what it needs: a WSDL with wsdl:import, and a
// schema with xsd:import, as the WS-I Basic Profile asks.
func (r *renderer) addImports(root *tree.Node) *tree.Node {
	var imports, schemas []*tree.Node
	for _, other := range r.needs {
		namespace, url := other.targetNamespace(), other.url(r.address)
		switch {
		case !other.isSchema():
			imports = append(imports, r.wsdl("import", attrs("namespace", namespace, "location", url)))
		case namespace == "":
			schemas = append(schemas, r.schema(r.xsd("include", attrs("schemaLocation", url))))
		default:
			schemas = append(schemas, r.schema(r.xsd("import", attrs("namespace", namespace, "schemaLocation", url))))
		}
	}
	if len(schemas) > 0 {
		types, at := root.Element(wsdlName("types")), indexAfter(root, "documentation", "import")
		if types == nil {
			root = root.Splice(at, at, r.wsdl("types", nil, schemas...))
		} else {
			at = slices.Index(slices.Collect(root.Children()), types)
			root = root.Splice(at, at+1, types.Splice(types.Len(), types.Len(), schemas...))
		}
	}
	at := indexAfter(root, "documentation")
	return root.Splice(at, at, imports...)
}

// indexAfter returns the place after the last child that has one of some names.
func indexAfter(root *tree.Node, locals ...string) int {
	for i := root.Len(); i > 0; i-- {
		if name := root.Child(i - 1).Name(); name.Space == wsdl.Namespace && slices.Contains(locals, name.Local) {
			return i
		}
	}
	return 0
}

func (r *renderer) qname(local string) string {
	if r.targetNamespace() == "" {
		return local
	}
	return "tns:" + local
}

func (r *renderer) wsdl(local string, attrs []*tree.Node, children ...*tree.Node) *tree.Node {
	return tree.NewElement(wsdlName(local), "wsdl", r.scope, attrs, children...)
}

func (r *renderer) xsd(local string, attrs []*tree.Node, children ...*tree.Node) *tree.Node {
	return tree.NewElement(schemaName(local), "xsd", r.scope, attrs, children...)
}

func (r *renderer) schema(link *tree.Node) *tree.Node { return r.xsd("schema", nil, link) }

func (r *renderer) soap(p *Port, local string, attrs []*tree.Node) *tree.Node {
	name := tree.Name{Space: pick(p.version, wsdl.SOAP11Namespace, wsdl.SOAP12Namespace), Local: local}
	return tree.NewElement(name, pick(p.version, "soap", "soap12"), r.scope, attrs)
}

func (r *renderer) soapAddress(p *Port) *tree.Node {
	return r.soap(p, "address", attrs("location", r.address))
}

// attrs makes unqualified attributes from pairs of a name and a value.
func attrs(pairs ...string) []*tree.Node {
	var list []*tree.Node
	for pair := range slices.Chunk(pairs, 2) {
		list = append(list, tree.NewAttr(tree.Name{Local: pair[0]}, "", pair[1]))
	}
	return list
}

func withAttribute(n *tree.Node, local, text string) *tree.Node {
	others := slices.DeleteFunc(slices.Clone(n.Attrs()), func(a *tree.Node) bool { return a.Name() == tree.Name{Local: local} })
	return n.WithAttrs(append(others, attrs(local, text)...))
}

// mapChildren replaces each child element by what change gives, or drops it if
// that is nil.
func mapChildren(parent *tree.Node, change func(*tree.Node) *tree.Node) *tree.Node {
	var children []*tree.Node
	for n := range parent.Children() {
		if n.Kind() == tree.ElementNode {
			n = change(n)
		}
		if n != nil {
			children = append(children, n)
		}
	}
	return tree.NewElement(parent.Name(), parent.Prefix(), parent.Scope(), parent.Attrs(), children...)
}
