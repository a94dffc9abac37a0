package soap

import (
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
)

// decode reads the message in an envelope. A part whose header is missing, or
// that the binding leaves out, stays unset.
func (l *layout) decode(e *envelope) (*value.Message, error) {
	m := value.NewMessage(len(l.message.Parts))
	if err := l.decodeHeaders(e, m); err != nil {
		return nil, err
	}
	decode := l.decodeDocument
	if l.wrapper != nil {
		decode = l.decodeRPC
	}
	if err := decode(e, m); err != nil {
		return nil, err
	}
	return m, nil
}

func (l *layout) decodeHeaders(e *envelope, m *value.Message) error {
	for _, block := range e.headers {
		name := block.Name()
		if e.version.mustUnderstand(block) && !l.understands(name) {
			return &notUnderstoodError{name, e.doc.Position(block)}
		}
		s := l.headerSlot(name)
		if s == nil {
			m.Headers = append(m.Headers, block)
			continue
		}
		if err := s.decode(e, withoutEnvelopeAttrs(block, e.version), m, l.lenient); err != nil {
			return err
		}
	}
	return nil
}

// withoutEnvelopeAttrs drops mustUnderstand and its like. They address this
// node alone, and are no part of the value or of its schema.
func withoutEnvelopeAttrs(block *tree.Node, v version) *tree.Node {
	ofEnvelope := func(attr *tree.Node) bool { return attr.Name().Space == v.namespace() }
	if !slices.ContainsFunc(block.Attrs(), ofEnvelope) {
		return block
	}
	return block.WithAttrs(slices.DeleteFunc(slices.Clone(block.Attrs()), ofEnvelope))
}

func (l *layout) decodeDocument(e *envelope, m *value.Message) error {
	for i, s := range l.body {
		if i == len(e.content) {
			return e.doc.Errorf(e.body, "the body lacks element %s, for part %q", s.name, s.Name)
		}
		n := e.content[i]
		if !l.accepts(s, n.Name()) {
			return e.doc.Errorf(n, "expected element %s, for part %q, found %s", s.name, s.Name, n.Name())
		}
		if err := s.decode(e, n, m, l.lenient); err != nil {
			return err
		}
	}
	if l.lenient {
		return nil
	}
	return e.endsAfter(len(l.body))
}

func (e *envelope) endsAfter(n int) error {
	if len(e.content) > n {
		return e.doc.Errorf(e.content[n], "stray element %s in the body", e.content[n].Name())
	}
	return nil
}

func (l *layout) decodeRPC(e *envelope, m *value.Message) error {
	if len(e.content) == 0 {
		return e.doc.Errorf(e.body, "the body lacks element %s", l.wrapper.name)
	}
	call := e.content[0]
	if !l.wrapper.accepts(call.Name()) {
		return e.doc.Errorf(call, "expected element %s, found %s", l.wrapper.name, call.Name())
	}
	accessors, err := e.elements(make([]*tree.Node, 0, 8), call)
	if err != nil {
		return err
	}
	for _, n := range accessors {
		if err := l.decodeAccessor(e, n, m); err != nil {
			return err
		}
	}
	for _, s := range l.body {
		if !m.Parts[s.Index].IsSet() {
			return e.doc.Errorf(call, "%s lacks part %q", call.Name().Local, s.Name)
		}
	}
	if l.lenient {
		return nil
	}
	return e.endsAfter(1)
}

// decodeAccessor reads one child of an rpc wrapper. WSDL 1.1 §3.5 puts a part's
// element inside an accessor, but some peers put it in the accessor's place.
func (l *layout) decodeAccessor(e *envelope, n *tree.Node, m *value.Message) error {
	name := n.Name()
	for _, s := range l.body {
		switch {
		case name.Local != s.Name:
		case !s.IsElement():
			return s.decode(e, n, m, l.lenient)
		default:
			if inner, _ := e.elements(nil, n); len(inner) == 1 && l.accepts(s, inner[0].Name()) {
				return s.decode(e, inner[0], m, l.lenient)
			}
			if !l.accepts(s, name) {
				return e.doc.Errorf(n, "part %q must hold one element %s", s.Name, s.name)
			}
		}
	}
	for _, s := range l.body {
		if !m.Parts[s.Index].IsSet() && l.accepts(s, name) {
			return s.decode(e, n, m, l.lenient)
		}
	}
	if l.lenient || name == (tree.Name{Space: "http://www.w3.org/2003/05/soap-rpc", Local: "result"}) {
		return nil // It only points at the return value (SOAP 1.2 Part 2 §4.2.2).
	}
	parts := make([]string, len(l.body))
	for i, s := range l.body {
		parts[i] = s.Name
	}
	return e.doc.Errorf(n, "stray element %s; the parts are [%s]", name, strings.Join(parts, ", "))
}

// decode sets the slot's part from the element that carries it.
func (s slot) decode(e *envelope, n *tree.Node, m *value.Message, lenient bool) error {
	if m.Parts[s.Index].IsSet() {
		return e.doc.Errorf(n, "part %q is given twice", s.Name)
	}
	if !s.IsSimple() {
		m.Parts[s.Index] = value.Element(n)
		return nil
	}
	for child := range n.Elements() {
		if lenient {
			m.Parts[s.Index] = value.Element(n)
			return nil
		}
		return e.doc.Errorf(n, "part %q has a simple type, but holds element %s", s.Name, child.Name())
	}
	if s.Type.DerivesFrom("QName") {
		m.Parts[s.Index] = value.Element(n) // Its text means nothing without its prefixes.
	} else {
		m.Parts[s.Index] = value.Text(n.Text())
	}
	return nil
}

// validate checks the parts that came in a message against their schemas.
func (l *layout) validate(m *value.Message) error {
	for i, v := range m.Parts {
		if !v.IsSet() {
			continue
		}
		if err := v.ValidatePart(l.defs, l.message.Parts[i]); err != nil {
			return err
		}
	}
	return nil
}
