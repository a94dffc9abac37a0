package dialect

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// A dialect asks its loader for the files of the unit by these locations, so
// that a deployment records them like any import. They are part of the stored format.
const (
	searchPrefix  = "urn:tutti:unit:search:"
	builtinPrefix = "urn:tutti:builtin:"
)

// Search returns what a location asks for, if that is one of the unit's WSDL
// and schema files: the one of that index, from 0, among those of a namespace.
func Search(location string) (namespace string, index int, ok bool) {
	rest, ok := strings.CutPrefix(location, searchPrefix)
	number, namespace, _ := strings.Cut(rest, ":")
	index, err := strconv.Atoi(number)
	return namespace, index, ok && err == nil && index >= 0
}

// imports loads the WSDL of a process in the form that 2.0 gives it, and finds
// what the process uses without importing.
type imports struct {
	tree.Loader
	process   *tree.Document
	rewritten map[*tree.Document]*tree.Document
	builtins  *tree.Files

	searched map[string]bool // namespaces, and locations of services
	found    []*syntax.Import
	// faults has the message of each fault that a catch takes without naming a type.
	faults map[tree.Name]tree.Name
}

func newImports(loader tree.Loader, process *tree.Document) *imports {
	return &imports{
		Loader: loader, process: process, builtins: tree.NewFiles(builtinWSDL),
		rewritten: map[*tree.Document]*tree.Document{}, searched: map[string]bool{}, faults: map[tree.Name]tree.Name{},
	}
}

func (l *imports) Load(from *tree.Document, location string) (*tree.Document, error) {
	if strings.HasPrefix(location, builtinPrefix) {
		return l.builtins.Load(nil, location)
	}
	doc, err := l.Loader.Load(from, location)
	if err != nil {
		return nil, err
	}
	if l.rewritten[doc] == nil {
		l.rewritten[doc] = rewriteWSDL(doc)
	}
	return l.rewritten[doc], nil
}

// supply gives a process that is not yet resolved what has been found for it.
func (l *imports) supply(p *syntax.Process) {
	p.Imports = append(p.Imports, l.found...)
	for c := range untypedCatches(p) {
		if message, ok := l.faults[c.FaultName]; ok {
			c.Message = syntax.QRef[wsdl.Message]{Attr: syntax.Attr(c.Node, "faultVariable"), Name: message}
		}
	}
}

// findMore looks for what a resolved process lacks, and reports whether it found any.
func (l *imports) findMore(p *syntax.Process) bool {
	before := len(l.found) + len(l.faults)
	for _, space := range lacking(p) {
		if !l.searched[space] {
			l.searched[space] = true
			l.search(p, space)
		}
	}
	for c := range untypedCatches(p) {
		if message, ok := faultMessage(p.Definitions, c.FaultName); ok {
			l.faults[c.FaultName] = message
		}
	}
	return len(l.found)+len(l.faults) > before
}

// given imports the files that a descriptor names. One that cannot be read is
// looked for by its namespace, like any other.
func (l *imports) given(locations []string) {
	for _, location := range locations {
		if doc, err := l.Load(l.process, location); err == nil {
			l.found = append(l.found, &syntax.Import{
				Node: l.process.Root(), Namespace: tree.TrimSpace(doc.Root().Get("targetNamespace")),
				Location: location, Type: wsdl.Namespace, Document: doc,
			})
		}
	}
}

// findServices imports one more of the services that p lacks, and reports whether it did.
func (l *imports) findServices(p *syntax.Process, services []Service) bool {
	before := len(l.found)
	for _, s := range services {
		if p.Definitions.Service(s.Name) == nil && !l.searched[s.Location] && len(l.found) == before {
			l.searched[s.Location] = true
			l.given([]string{s.Location})
		}
	}
	return len(l.found) > before
}

func (l *imports) search(p *syntax.Process, space string) {
	add := func(location string) bool {
		doc, err := l.Load(l.process, location)
		if err == nil && p.Definitions.File(doc) == nil {
			l.found = append(l.found, &syntax.Import{
				Node: p.Node, Namespace: space, Location: location, Type: doc.Root().Name().Space, Document: doc,
			})
		}
		return err == nil
	}
	n := 0
	for add(searchPrefix + strconv.Itoa(n) + ":" + space) {
		n++
	}
	if name, ok := builtinName(space); ok && n == 0 {
		add(builtinPrefix + name)
	}
}

func (l *imports) warn(r *diag.Reporter) {
	for _, imp := range l.found {
		if strings.HasPrefix(imp.Location, searchPrefix) {
			r.Warnf(imp.Node, CodeTolerated, "the namespace %q is used, but not imported; it is taken from %s", imp.Namespace, imp.Document.Name)
		}
	}
}

// lacking lists the namespaces of the names that did not resolve.
func lacking(p *syntax.Process) []string {
	var spaces []string
	want := func(name tree.Name, resolved bool) {
		if !resolved && name.Space != "" {
			spaces = append(spaces, name.Space)
		}
	}
	for v := range allVariables(p) {
		want(v.Message.Name, v.Message.Decl != nil)
		want(v.Element.Name, v.Element.Decl != nil)
		want(v.Type.Name, v.Type.Decl != nil)
	}
	for s := range syntax.All[*syntax.Scope](p) {
		for _, link := range s.PartnerLinks {
			want(link.Type.Name, link.Type.Decl != nil)
		}
		for _, set := range s.CorrelationSets {
			for _, property := range set.Properties {
				want(property.Name, property.Decl != nil)
			}
		}
	}
	for _, missing := range p.Definitions.Unresolved {
		want(missing.Name, false)
	}
	return spaces
}

func faultMessage(defs *wsdl.Definitions, fault tree.Name) (tree.Name, bool) {
	for _, t := range defs.PortTypes {
		for _, op := range t.Operations {
			if f := op.Fault(fault); f != nil && f.Message != nil {
				return f.Message.Name, true
			}
		}
	}
	return tree.Name{}, false
}

// rewriteWSDL returns doc itself if it is no WSDL, or needs no change.
func rewriteWSDL(doc *tree.Document) *tree.Document {
	root := doc.Root()
	if root.Name().Space != wsdl.Namespace {
		return doc
	}
	changed := mapElements(root, func(n *tree.Node) *tree.Node {
		switch name := n.Name(); {
		case name == tree.Name{Space: wsdl.Namespace, Local: "service"}:
			return mapElements(n, func(port *tree.Node) *tree.Node { return mapElements(port, withDefaultPort) })
		case slices.Contains([]string{partnerLink11, partnerLinkDraft, wsdl.PartnerLinkNamespace}, name.Space):
			return mapElements(moved(n, wsdl.PartnerLinkNamespace), role)
		case isOld(name.Space) || name.Space == syntax.Namespace || name.Space == wsdl.PropertyNamespace:
			return property(doc, moved(n, wsdl.PropertyNamespace))
		}
		return n
	})
	if changed == root {
		return doc
	}
	return doc.WithRoot(changed)
}

// mapElements returns n with each child element changed, or n itself if none is.
func mapElements(n *tree.Node, change func(*tree.Node) *tree.Node) *tree.Node {
	children, same := slices.Collect(n.Children()), true
	for i, c := range children {
		if c.Kind() == tree.ElementNode {
			children[i] = change(c)
			same = same && children[i] == c
		}
	}
	if same {
		return n
	}
	return n.Splice(0, n.Len(), children...)
}

func moved(n *tree.Node, space string) *tree.Node {
	return n.WithName(tree.Name{Space: space, Local: n.Name().Local}, n.Prefix())
}

func without(n, attr *tree.Node) *tree.Node {
	return n.WithAttrs(slices.DeleteFunc(slices.Clone(n.Attrs()), func(a *tree.Node) bool { return a == attr }))
}

// withDefaultPort fills in the port at which OpenESB listens unless it is told another.
func withDefaultPort(address *tree.Node) *tree.Node {
	a := syntax.Attr(address, "location")
	if a == nil || !strings.Contains(a.Text(), "${") {
		return address
	}
	filled := a.WithText(strings.NewReplacer(defaultPort, "9080", "${HttpsDefaultPort}", "9181").Replace(a.Text())).At(a)
	return address.WithAttrs(append(without(address, a).Attrs(), filled))
}

// role turns the portType child of a role into its attribute.
func role(n *tree.Node) *tree.Node {
	child := n.Element(tree.Name{Space: n.Name().Space, Local: "portType"})
	if n.Name().Local != "role" {
		return n
	}
	n = moved(n, wsdl.PartnerLinkNamespace)
	if child == nil || syntax.Attr(child, "name") == nil || syntax.Attr(n, "portType") != nil {
		return n
	}
	attr := syntax.Attr(child, "name").WithName(tree.Name{Local: "portType"}, "")
	return n.Splice(0, n.Len()).WithScope(child.Scope()).WithAttrs(append(n.Attrs(), attr))
}

// property translates a property or an alias.
func property(doc *tree.Document, n *tree.Node) *tree.Node {
	if a := syntax.Attr(n, "query"); a != nil {
		if n = without(n, a); tree.IsSpace(a.Text()) {
			return n
		}
		text := tree.NewText(fromPart(a.Text(), n.Get("part"))).At(doc.ValueOf(a))
		query := tree.NewElement(tree.Name{Space: wsdl.PropertyNamespace, Local: "query"}, n.Prefix(), n.Scope(), nil, text)
		return n.Splice(0, n.Len(), query.At(a))
	}
	return mapElements(n, func(q *tree.Node) *tree.Node {
		if q.Name().Local != "query" {
			return q
		}
		if a := syntax.Attr(q, "queryLanguage"); a != nil && strings.Contains(a.Text(), "REC-xpath") {
			q = without(q, a)
		}
		return moved(q, wsdl.PropertyNamespace)
	})
}

// fromPart rewrites a path that starts above a part, with the part's name, to
// start at the part. One that starts with the name of its element needs no change.
func fromPart(query, part string) string {
	rest, ok := strings.CutPrefix(tree.TrimSpace(query), "/"+part)
	if ok && part != "" && (rest == "" || rest[0] == '/') {
		return "." + rest
	}
	return query
}
