package tree

import "strings"

// A dtd is what applies of a DOCTYPE: the attribute lists of its internal
// subset (XML 1.0 §5.1).
type dtd struct {
	lists map[string]*attrList // by element name, as written
	// allowance is how many more attributes may be defaulted. Without it, a
	// few long lists could turn a small file into a huge tree.
	allowance int
}

type attrList struct {
	types    map[string]string // by attribute name, as written
	defaults []attribute
}

// doctype reads a DOCTYPE. Of declarations other than attribute lists, it
// knows only enough to find their end.
func (p *parser) doctype() *syntaxError {
	start := p.pos
	if p.pos += len("<!DOCTYPE"); !p.space() {
		return p.expected("white space after DOCTYPE")
	}
	if _, err := p.qname("the name of the root element"); err != nil {
		return err
	}
	if p.skipTo("[>"); p.accept('[') {
		if err := p.internalSubset(); err != nil {
			return err
		}
	}
	if p.space(); !p.accept('>') {
		return errorAt(start, "the DOCTYPE is not closed")
	}
	return nil
}

// skipTo moves to the next of some bytes that is not inside quotes.
func (s *scanner) skipTo(stops string) {
	for s.pos < len(s.src) && strings.IndexByte(stops, s.src[s.pos]) < 0 {
		c := s.src[s.pos]
		if s.pos++; c == '"' || c == '\'' {
			s.until(string(c))
		}
	}
}

func (p *parser) internalSubset() (err *syntaxError) {
	// A parameter entity is not read, and might override whatever follows it.
	trusted := true
	for p.space(); err == nil && !p.accept(']'); p.space() {
		switch {
		case p.at("<!--"):
			_, err = p.comment()
		case p.at("<?"):
			_, _, err = p.instruction()
		case p.at("<!ATTLIST") && trusted:
			err = p.attrList()
		case p.at("<!"):
			p.skipTo(">")
			p.accept('>')
		case p.accept('%'):
			trusted = false
			p.until(";")
		default:
			err = p.expected(`a declaration or "]"`)
		}
	}
	return err
}

// attrList reads an attribute-list declaration (XML 1.0 §3.3).
func (p *parser) attrList() *syntaxError {
	p.pos += len("<!ATTLIST")
	p.space()
	element, err := p.qname("an element's name")
	if err != nil {
		return err
	}
	if p.dtd.lists == nil {
		p.dtd = dtd{map[string]*attrList{}, len(p.src)}
		p.lazyDepth = 0 // content would not mean the same without the DOCTYPE
	}
	list := p.dtd.lists[element.text]
	if list == nil {
		list = &attrList{types: map[string]string{}}
		p.dtd.lists[element.text] = list
	}
	for p.space(); !p.accept('>'); p.space() {
		if err := p.attrDefinition(list); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) attrDefinition(list *attrList) *syntaxError {
	name, err := p.qname("an attribute's name")
	if err != nil {
		return err
	}
	attrType := p.keyword()
	if p.accept('(') {
		p.until(")")
		p.space()
		attrType = "enumeration"
	}
	if attrType == "" {
		return p.expected("an attribute's type")
	}
	// The first definition of an attribute is the one that counts.
	first := list.types[name.text] == ""
	if first {
		list.types[name.text] = attrType
	}
	if p.accept('#') && p.keyword() != "FIXED" {
		return nil
	}
	value, err := p.attrValue(true)
	if first {
		list.defaults = append(list.defaults, list.typed(attribute{name: name, value: value}))
	}
	return err
}

// keyword reads a name, if there is one, with the white space around it.
func (s *scanner) keyword() string {
	s.space()
	word := s.src[s.pos:ncNameEnd(s.src, s.pos)]
	s.pos += len(word)
	s.space()
	return word
}

// typed returns a as its declared type has it (XML 1.0 §3.3.3).
func (l *attrList) typed(a attribute) attribute {
	if attrType := l.types[a.name.text]; attrType != "" && attrType != "CDATA" {
		a.value = strings.Join(strings.FieldsFunc(a.value, func(r rune) bool { return r == ' ' }), " ")
		a.id = attrType == "ID"
	}
	return a
}

// apply gives the attributes of a start tag their types and defaults.
func (d *dtd) apply(element string, attrs []attribute, offset int) ([]attribute, *syntaxError) {
	list := d.lists[element]
	if list == nil {
		return attrs, nil
	}
	given := map[string]bool{}
	for i, a := range attrs {
		attrs[i], given[a.name.text] = list.typed(a), true
	}
	for _, a := range list.defaults {
		if given[a.name.text] {
			continue
		}
		if d.allowance--; d.allowance < 0 {
			return nil, errorAt(offset, "default attributes pass the limit of one for each byte of the document")
		}
		a.offset = offset
		attrs = append(attrs, a)
	}
	return attrs, nil
}
