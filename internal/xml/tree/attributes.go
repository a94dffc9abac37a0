package tree

// An attribute is as the start tag has it, before it becomes a node.
type attribute struct {
	name         qname
	space, value string
	offset       int
	id           bool
}

// attributes reads the rest of a start tag, and reports whether it ends with
// "/>". The tag's own declarations go on the stack from place declared.
func (p *parser) attributes(element qname, declared int) (empty bool, err *syntaxError) {
	start := p.pos
	for {
		spaced := p.space()
		if empty = p.accept('/'); p.accept('>') {
			break
		}
		if empty || !spaced {
			return false, p.expected("the end of the tag")
		}
		a := attribute{offset: p.pos}
		if a.name, err = p.qname("an attribute's name or the end of the tag"); err != nil {
			return false, err
		}
		if err := p.equals(); err != nil {
			return false, err
		}
		if a.value, err = p.attrValue(!p.skimming || a.declares()); err != nil {
			return false, err
		}
		p.attrs = append(p.attrs, a)
	}
	if p.dtd.lists != nil {
		if p.attrs, err = p.dtd.apply(element.text, p.attrs, start); err != nil {
			return false, err
		}
	}
	if err := p.takeDeclarations(declared); err != nil {
		return false, err
	}
	return empty, p.resolveAttrs()
}

func (a *attribute) declares() bool { return a.name.text == "xmlns" || a.name.prefix() == "xmlns" }

// takeDeclarations applies the attributes that declare namespaces, and leaves
// only the others.
func (p *parser) takeDeclarations(declared int) *syntaxError {
	others := p.attrs[:0]
	for _, a := range p.attrs {
		if !a.declares() {
			others = append(others, a)
		} else if err := p.declare(a, declared); err != nil {
			return err
		}
	}
	p.attrs = others
	return nil
}

// declare applies a namespace declaration (Namespaces in XML 1.0 §3).
func (p *parser) declare(a attribute, declared int) *syntaxError {
	prefix, uri := "", a.value
	if a.name.local > 0 {
		prefix = a.name.localPart()
	}
	switch {
	case p.namespaces.place(prefix) >= declared:
		return repeated(a)
	case isReserved(prefix, uri) && (prefix != "xml" || uri != XMLNamespace):
		return errorAt(a.offset, "%.80s binds a reserved prefix or namespace", a.name.text)
	case uri == "" && prefix != "":
		return errorAt(a.offset, "prefix %.80q cannot be bound to an empty namespace name", prefix)
	case len(uri) > maxNamespace:
		return errorAt(a.offset, "the namespace name is longer than the limit of %d bytes", maxNamespace)
	}
	if !p.skimming {
		prefix, uri = p.names.intern(prefix), p.names.intern(uri)
	}
	p.namespaces.push(prefix, uri)
	return nil
}

func repeated(a attribute) *syntaxError {
	return errorAt(a.offset, "attribute %.80s is repeated", a.name.text)
}

// resolveAttrs finds the namespace of each attribute, and checks that no two
// have the same expanded name (Namespaces in XML 1.0 §6.3).
func (p *parser) resolveAttrs() *syntaxError {
	var seen map[Name]bool
	if len(p.attrs) > shortList {
		seen = make(map[Name]bool, len(p.attrs))
	}
	for i := range p.attrs {
		a := &p.attrs[i]
		if a.name.local > 0 {
			if a.space = p.namespaces.uri(a.name.prefix()); a.space == "" {
				return undeclared(a.offset, a.name)
			}
		}
		name := a.expanded()
		if seen != nil {
			if seen[name] {
				return repeated(*a)
			}
			seen[name] = true
			continue
		}
		for j := range i {
			if p.attrs[j].expanded() == name {
				return repeated(*a)
			}
		}
	}
	return nil
}

func (a *attribute) expanded() Name { return Name{a.space, a.name.localPart()} }
