package tree

// A parser checks the structure of a document and builds its tree, without
// recursion. While it is skimming it makes every check but builds nothing.
type parser struct {
	scanner
	base                int // the offset of src in its document
	maxDepth, lazyDepth int
	depthSetting        string
	prebuild            bool

	open       []openElement
	deepest    int // the greatest len(open) since skimming began
	namespaces declarations
	attrs      []attribute // of the start tag being read
	dtd        dtd
	pending    []*Node // the attributes and children of the open elements

	nodes slab[Node]
	lists slab[*Node]
	names *nameCache
}

// An openElement is one whose end tag has yet to come.
type openElement struct {
	name       string
	node       *Node // nil inside skimmed content
	start      int   // the offset of the start tag
	content    int   // the offset after it
	pending    int   // the lengths of the parser's stacks before it
	namespaces int
}

// document reads the whole source as a document (XML 1.0 §2.1).
func (p *parser) document(allowDoctype bool) (*Node, *syntaxError) {
	if _, err := p.xmlDeclaration(); err != nil {
		return nil, err
	}
	if err := p.prolog(allowDoctype); err != nil {
		return nil, err
	}
	if p.peek(0) != '<' {
		return nil, p.expected("the root element")
	}
	if err := p.startTag(); err != nil {
		return nil, err
	}
	if err := p.content(0); err != nil {
		return nil, err
	}
	if err := p.misc(); err != nil {
		return nil, err
	}
	if p.pos < len(p.src) {
		return nil, p.expected("nothing after the root element")
	}
	n := p.newNode(DocumentNode, nameless, 0)
	n.setList(p.take(0))
	return n.measure(), nil
}

func (p *parser) prolog(allowDoctype bool) *syntaxError {
	if err := p.misc(); err != nil || !p.at("<!DOCTYPE") {
		return err
	}
	if !allowDoctype {
		return errorAt(p.pos, "a DOCTYPE is not allowed here")
	}
	if err := p.doctype(); err != nil {
		return err
	}
	return p.misc()
}

// misc reads what may stand around the root element.
func (p *parser) misc() *syntaxError {
	for p.space(); p.at("<!--") || p.at("<?"); p.space() {
		if err := p.aside(); err != nil {
			return err
		}
	}
	return nil
}

// fragment reads the whole source as the content of an element in scope.
func (p *parser) fragment(scope *Scope) *syntaxError {
	p.namespaces.outer = scope
	p.open, p.deepest = append(p.open, openElement{node: &Node{scope: scope}}), 1
	return p.content(1)
}

// content reads until no element is open or the source ends. The outermost
// implied elements have no tags in the source.
func (p *parser) content(implied int) (err *syntaxError) {
	for err == nil && len(p.open) > 0 && p.pos < len(p.src) {
		if p.dtd.lists == nil { // A DOCTYPE's attribute lists may give a bare tag attributes.
			p.plainContent()
		}
		switch next := p.peek(1); {
		case p.pos == len(p.src):
		case p.src[p.pos] != '<' || next == '!' && p.at(cdataStart):
			err = p.textNode()
		case next == '/' && len(p.open) > implied:
			err = p.endTag()
		case next == '?' || next == '!' && p.at("<!--"):
			err = p.aside()
		default:
			err = p.startTag()
		}
	}
	if err == nil && len(p.open) > implied {
		last := p.open[len(p.open)-1]
		return errorAt(last.start, "element <%.80s> is not closed", last.name)
	}
	return err
}

func (p *parser) textNode() *syntaxError {
	start := p.pos
	text, err := p.text()
	if text != "" && !p.skimming {
		p.addLeaf(TextNode, nameless, text, start)
	}
	return err
}

// aside reads a comment or a processing instruction.
func (p *parser) aside() *syntaxError {
	start := p.pos
	if p.at("<!--") {
		text, err := p.comment()
		if err == nil && !p.skimming {
			p.addLeaf(CommentNode, nameless, text, start)
		}
		return err
	}
	target, data, err := p.instruction()
	if err == nil && !p.skimming {
		p.addLeaf(InstructionNode, p.names.tag("", qname{text: target}), data, start)
	}
	return err
}

func (p *parser) startTag() *syntaxError {
	start, declared := p.pos, len(p.namespaces.stack)
	if len(p.open) >= p.maxDepth {
		err := errorAt(start, "elements nest deeper than the limit of %d", p.maxDepth)
		if p.depthSetting != "" {
			err.message += " (" + p.depthSetting + ")"
		}
		return err
	}
	p.pos++
	name, err := p.qname("an element's name")
	if err != nil {
		return err
	}
	p.attrs = p.attrs[:0]
	empty := false
	if p.dtd.lists != nil || !p.accept('>') {
		if empty, err = p.attributes(name, declared); err != nil {
			return err
		}
	}
	space := p.namespaces.uri(name.prefix())
	if space == "" && name.local > 0 {
		return undeclared(start+1, name)
	}
	pending := len(p.pending)
	var n *Node
	if !p.skimming {
		n = p.newElement(p.names.tag(space, name), start, declared)
	}
	p.open = append(p.open, openElement{name.text, n, start, p.pos, pending, declared})
	if len(p.open) == p.lazyDepth && !p.prebuild {
		p.skimming, p.deepest = true, 0
	}
	p.deepest = max(p.deepest, len(p.open))
	if empty {
		p.close(p.pos)
	}
	return nil
}

func undeclared(offset int, name qname) *syntaxError {
	return errorAt(offset, "prefix %.80q of %.80q is not declared", name.prefix(), name.text)
}

// scope returns that of the innermost open element, which is being built.
func (p *parser) scope() *Scope {
	if len(p.open) == 0 {
		return nil
	}
	return p.open[len(p.open)-1].node.scope
}

// newElement starts an element, with the attributes and declarations just read.
func (p *parser) newElement(t *tag, start, declared int) *Node {
	n := p.newNode(ElementNode, t, start)
	n.scope = p.scope()
	if own := p.namespaces.stack[declared:]; len(own) > 0 {
		n.scope = p.names.scope(n.scope, own)
	}
	for i := range p.attrs {
		a := &p.attrs[i]
		if attr := p.addLeaf(AttributeNode, p.names.tag(a.space, a.name), a.value, a.offset); a.id {
			attr.form |= holdsID
		}
	}
	n.attrs = int32(len(p.attrs))
	return n
}

func (p *parser) endTag() *syntaxError {
	start, want := p.pos, p.open[len(p.open)-1].name
	p.pos += len("</")
	if p.at(want) && p.peek(len(want)) == '>' {
		p.pos += len(want) + 1
		p.close(start)
		return nil
	}
	name, err := p.qname("an element's name")
	if err != nil {
		return err
	}
	if name.text != want {
		return errorAt(start, "end tag </%.80s> does not match <%.80s>", name.text, want)
	}
	if p.space(); !p.accept('>') {
		return p.expected("the end of the tag")
	}
	p.close(start)
	return nil
}

// close finishes the innermost open element, whose content stops at end.
func (p *parser) close(end int) {
	depth := len(p.open)
	e := &p.open[depth-1]
	p.open = p.open[:depth-1]
	if len(p.namespaces.stack) > e.namespaces {
		p.namespaces.popTo(e.namespaces)
	}
	n := e.node
	if n == nil {
		return
	}
	n.setList(p.take(e.pending))
	if depth == p.lazyDepth && end > e.content {
		if !p.skimming {
			p.deepest = depth + n.measure().Depth() - 1
		}
		n.setLazy(p.src[e.content:end], n.scope, e.content, p.deepest-depth)
	}
	p.skimming = false
	p.pending = append(p.pending, n.measure())
}

func (p *parser) addLeaf(kind Kind, t *tag, value string, start int) *Node {
	n := p.newNode(kind, t, start)
	n.setLeaf(value)
	p.pending = append(p.pending, n)
	return n
}
