package xsd

import (
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
)

// site is where a component is being built.
type site struct {
	*schema
	owner *definition // the top-level definition, unless a local type lies between
}

func (d *definition) site() site { return site{d.schema, d} }

// build makes the components. A reference to a type gives its shell, which is
// filled in from a queue, so that recursive schemas need no recursion here.
func (l *loading) build() {
	l.specialAttrs = l.declareBuiltinAttributes()
	for _, d := range l.ordered {
		l.buildDefinition(d)
	}
	for len(l.queue) > 0 {
		t := l.queue[0]
		l.queue = l.queue[1:]
		l.complete(t, t.Origin)
		l.set.inventory.types = append(l.set.inventory.types, t)
	}
	for _, d := range l.ordered {
		if d.typ != nil && d.typ == l.set.types[d.name] {
			base := d.typ.Base
			for base.Name.Local == "" || base != l.set.types[base.Name] {
				base = base.Base
			}
			base.Derived = append(base.Derived, d.typ)
		}
	}
	l.resolveKeyrefs()
	l.set.inventory.definitions = l.ordered
}

func (l *loading) buildDefinition(d *definition) {
	switch d.kind {
	case elementKind:
		l.set.elements[d.name] = l.globalElement(d)
	case typeKind:
		l.set.types[d.name] = l.globalType(d)
	case attributeKind:
		l.set.attributes[d.name] = l.globalAttribute(d)
	case groupKind:
		l.globalGroup(d, d.Origin)
	case attributeGroupKind:
		l.globalAttributeGroup(d, d.Origin)
	case notationKind:
	}
}

// qname resolves a reference written on n.
func (l *loading) qname(s site, n *tree.Node, text string) (tree.Name, bool) {
	name, err := n.Scope().Resolve(text)
	if err != nil {
		l.fail(s.at(n), "%v", err)
		return tree.Name{Local: text}, false
	}
	if name.Space == "" && s.chameleon {
		name.Space = s.target
	}
	if name.Space != s.target && name.Space != Namespace && name.Space != InstanceNamespace && !s.imports[name.Space] {
		l.object(s.at(n), "the namespace of %s is not imported", name)
	}
	return name, true
}

// lookup finds what a reference names, or reports that nothing has that name.
func (l *loading) lookup(s site, n *tree.Node, k kind, name tree.Name) *definition {
	d := l.definitions[symbol{k, name}]
	if d == nil {
		l.fail(s.at(n), "%s %s is not defined%s", k, name, l.whyUnread(s.schema, name.Space))
	}
	return d
}

// lookupOriginal is lookup for the references by which a redefinition names
// what it redefines.
func (l *loading) lookupOriginal(s site, n *tree.Node, k kind, name tree.Name) *definition {
	if d := s.owner; d != nil && d.redefines != nil && d.symbol == (symbol{k, name}) {
		d.selfRefs++
		return d.redefines
	}
	return l.lookup(s, n, k, name)
}

// enter starts to build d, unless that would go in a circle or too deep.
func (l *loading) enter(d *definition, from Origin) bool {
	if d.building {
		l.fail(from, "%s %s is defined in terms of itself", d.kind, d.name)
		return false
	}
	d.building = l.descend(from)
	return d.building
}

func (l *loading) leave(d *definition) {
	d.building = false
	l.ascend()
}

func (l *loading) globalElement(d *definition) *Element {
	if d.element == nil {
		d.element = &Element{
			Origin: d.Origin, Name: d.name, Global: true,
			Abstract: isTrue(d.Node.Get("abstract")),
			Final:    derivations(d.Node, "final", d.schema.final) & (Extension | Restriction),
		}
		l.joinGroup(d)
		l.fillElement(d.site(), d.element)
	}
	return d.element
}

// joinGroup makes an element a member of its substitution group.
func (l *loading) joinGroup(d *definition) {
	if !has(d.Node, "substitutionGroup") || !l.enter(d, d.Origin) {
		return
	}
	defer l.leave(d)
	name, ok := l.qname(d.site(), d.Node, d.Node.Get("substitutionGroup"))
	if !ok {
		return
	}
	switch head := l.lookup(d.site(), d.Node, elementKind, name); {
	case head == nil:
	case head.building:
		l.fail(d.Origin, "element %s is in its own substitution group", d.name)
	default:
		d.element.Head = l.globalElement(head)
		head.element.Members = append(head.element.Members, d.element)
	}
}

// particleElement returns the element that n declares or refers to.
func (l *loading) particleElement(s site, n *tree.Node) *Element {
	if !has(n, "ref") {
		e := &Element{Origin: s.at(n), Name: l.localName(s, n, s.qualifiedElements)}
		l.fillElement(s, e)
		return e
	}
	name, ok := l.qname(s, n, n.Get("ref"))
	// .NET services refer to xsd:schema, which they never import, to carry a DataSet.
	if ok && (name != xsdName("schema") || l.definitions[symbol{elementKind, name}] != nil) {
		if d := l.lookup(s, n, elementKind, name); d != nil {
			return l.globalElement(d)
		}
	}
	return &Element{Origin: s.at(n), Name: name, Type: l.set.anyType, Nillable: true}
}

func (l *loading) localName(s site, n *tree.Node, qualified bool) tree.Name {
	name := tree.Name{Local: token(n, "name")}
	if name.Local == "" {
		l.fail(s.at(n), "an %s needs a name or a ref", tag(n))
	}
	if form := token(n, "form"); form == "qualified" || form == "" && qualified {
		name.Space = s.target
	}
	return name
}

func (l *loading) fillElement(s site, e *Element) {
	n := e.Node
	e.Nillable = isTrue(n.Get("nillable"))
	e.Default = defaultOf(n)
	e.Block = derivations(n, "block", s.block) & (Extension | Restriction | Substitution)
	switch e.Type = l.typeOf(s, n, "type"); {
	case e.Type != nil:
	case e.Head != nil:
		e.Type = e.Head.Type
	default:
		e.Type = l.set.anyType
	}
	for i := range n.Len() {
		if k := slices.Index([]string{"unique", "key", "keyref"}, tag(n.Child(i))); k >= 0 {
			l.addIdentity(s, e, n.Child(i), IdentityKind(k))
		}
	}
	l.set.inventory.elements = append(l.set.inventory.elements, e)
}

func defaultOf(n *tree.Node) *Default {
	if text, ok := n.Attr(tree.Name{Local: "fixed"}); ok {
		return &Default{Text: text, Scope: n.Scope(), Fixed: true}
	}
	if text, ok := n.Attr(tree.Name{Local: "default"}); ok {
		return &Default{Text: text, Scope: n.Scope()}
	}
	return nil
}

// keyref is a constraint whose key may not have been read yet.
type keyref struct {
	*Identity
	refer tree.Name
}

func (l *loading) addIdentity(s site, e *Element, n *tree.Node, k IdentityKind) {
	c := &Identity{Origin: s.at(n), Name: tree.Name{Space: s.target, Local: token(n, "name")}, Kind: k}
	if first := l.identities[c.Name]; first != nil {
		l.object(c.Origin, "identity constraint %s is already defined at %s", c.Name, first.Position())
	} else {
		l.identities[c.Name] = c
	}
	if !l.readSelections(s, c) {
		return
	}
	if k == KeyRef {
		refer, ok := l.qname(s, n, n.Get("refer"))
		if !ok {
			return
		}
		l.keyrefs = append(l.keyrefs, keyref{c, refer})
	}
	e.Identities = append(e.Identities, c)
}

func (l *loading) readSelections(s site, c *Identity) bool {
	for n := range c.Node.Elements() {
		isField := tag(n) == "field"
		if !isField && tag(n) != "selector" {
			continue
		}
		sel, err := parseSelection(n.Get("xpath"), n.Scope(), isField)
		switch {
		case err != nil:
			l.fail(s.at(n), "bad %s %q: %v", tag(n), n.Get("xpath"), err)
			return false
		case isField:
			c.fields = append(c.fields, sel)
		default:
			c.selector = sel
		}
		c.noteTests(sel)
	}
	if c.selector.paths == nil || c.fields == nil {
		l.fail(c.Origin, "identity constraint %s needs a selector and a field", c.Name)
		return false
	}
	return true
}

func (l *loading) resolveKeyrefs() {
	for _, r := range l.keyrefs {
		switch key := l.identities[r.refer]; {
		case key == nil || key.Kind == KeyRef:
			l.fail(r.Origin, "no key or unique constraint is named %s", r.refer)
		case len(key.fields) != len(r.fields):
			l.fail(r.Origin, "keyref %s has %d fields, but %s has %d", r.Name, len(r.fields), key.Name, len(key.fields))
		default:
			r.Refer = key
		}
	}
}

func wildcardOf(s site, n *tree.Node) *Wildcard {
	w := &Wildcard{Except: !has(n, "namespace"), Process: Strict}
	switch token(n, "processContents") {
	case "lax":
		w.Process = Lax
	case "skip":
		w.Process = Skip
	}
	for word := range strings.FieldsSeq(n.Get("namespace")) {
		switch word {
		case "##any":
			return &Wildcard{Except: true, Process: w.Process}
		case "##other":
			w.Except, w.Namespaces = true, append(w.Namespaces, "", s.target)
		case "##targetNamespace":
			w.Namespaces = append(w.Namespaces, s.target)
		case "##local":
			w.Namespaces = append(w.Namespaces, "")
		default:
			w.Namespaces = append(w.Namespaces, word)
		}
	}
	w.Namespaces = sortedSet(w.Namespaces)
	return w
}
