package soap

import (
	"cmp"
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// layout says where the parts of one message lie in an envelope.
type layout struct {
	defs    *wsdl.Definitions
	message *wsdl.Message
	// wrapper is around the body's parts in the rpc style, and else nil.
	wrapper *wrapper
	body    []slot
	headers []slot
	// foreign are the headers that the binding takes from other messages: they
	// are understood, but no part holds them.
	foreign []slot
	// lenient ignores the elements that follow the parts.
	lenient bool
}

// wrapper is the element that stands for an rpc call or its result.
type wrapper struct {
	name tree.Name
	// anyNamespace is set if the binding names none, so that peers must guess.
	anyNamespace bool
	start, end   string
}

// slot is a part, and the element that carries it.
type slot struct {
	*wsdl.Part
	// name is that of the part's element or, for a part with a type, the
	// part's own.
	name tree.Name
}

func newSlot(p *wsdl.Part, namespace string) slot {
	if p.IsElement() {
		return slot{p, p.ElementName}
	}
	return slot{p, tree.Name{Space: namespace, Local: p.Name}}
}

func (p *Port) newLayout(m *wsdl.Message, b *wsdl.BoundMessage, style wsdl.Style, rpcName string) (*layout, error) {
	if m.Undefined {
		return nil, m.Errorf("message %s is not defined", m.Name)
	}
	l := &layout{defs: p.defs, message: m, lenient: p.manners.Lenient}
	for _, h := range b.Headers {
		switch {
		case h.Part == nil:
			return nil, h.Errorf("the header's message or part is not defined")
		case h.Message == m:
			l.headers = append(l.headers, newSlot(h.Part, h.Namespace))
		default:
			l.foreign = append(l.foreign, newSlot(h.Part, h.Namespace))
		}
	}
	for _, name := range b.Parts {
		if m.Part(name) == nil {
			return nil, b.Errorf("message %s has no part %q", m.Name, name)
		}
	}
	for _, part := range m.Parts {
		inHeader := slices.ContainsFunc(l.headers, func(s slot) bool { return s.Part == part })
		if b.Parts == nil && !inHeader || slices.Contains(b.Parts, part.Name) {
			l.body = append(l.body, newSlot(part, ""))
		}
	}
	if style == wsdl.RPCStyle {
		l.wrapper = newWrapper(tree.Name{Space: cmp.Or(b.Namespace, p.portType.Name.Space), Local: rpcName})
		l.wrapper.anyNamespace = b.Namespace == ""
	}
	return l, nil
}

// faultLayout is that of a fault's detail, which is always in the document
// style (WSDL 1.1 §3.6).
func faultLayout(defs *wsdl.Definitions, m *wsdl.Message) *layout {
	l := &layout{defs: defs, message: m}
	for _, part := range m.Parts {
		l.body = append(l.body, newSlot(part, ""))
	}
	return l
}

func newWrapper(name tree.Name) *wrapper {
	if name.Space == "" {
		return &wrapper{name: name, start: "<" + name.Local + ">", end: "</" + name.Local + ">"}
	}
	return &wrapper{
		name:  name,
		start: "<m:" + name.Local + ` xmlns:m="` + attributeText(name.Space) + `">`,
		end:   "</m:" + name.Local + ">",
	}
}

func (w *wrapper) accepts(name tree.Name) bool {
	return name == w.name || w.anyNamespace && name.Local == w.name.Local
}

// accepts reports whether an element of that name can carry the slot's part.
// Peers disagree on the namespace of an element that is named after a part.
func (l *layout) accepts(s slot, name tree.Name) bool {
	switch {
	case name == s.name:
		return true
	case !s.IsElement():
		return name.Local == s.name.Local
	default:
		member := l.defs.Schemas.Element(name)
		return member != nil && s.Element != nil && member.Substitutes(s.Element)
	}
}

// first returns the name of the body's first element: zero if it is empty.
func (l *layout) first() tree.Name {
	switch {
	case l.wrapper != nil:
		return l.wrapper.name
	case len(l.body) > 0:
		return l.body[0].name
	default:
		return tree.Name{}
	}
}

// startsWith reports whether the body may start with an element of that name.
func (l *layout) startsWith(name tree.Name) bool {
	switch {
	case l.wrapper != nil:
		return l.wrapper.accepts(name)
	case len(l.body) > 0:
		return l.accepts(l.body[0], name)
	default:
		return name == tree.Name{}
	}
}

// headerSlot returns the part that a header block stands for, or nil. A nil
// layout has none.
func (l *layout) headerSlot(name tree.Name) *slot {
	if l == nil {
		return nil
	}
	for i, s := range l.headers {
		if l.accepts(s, name) {
			return &l.headers[i]
		}
	}
	return nil
}

// understands reports whether a header block means something here.
func (l *layout) understands(name tree.Name) bool {
	return isAddressing(name) || l.headerSlot(name) != nil || l.isForeign(name)
}

// How deep the parts of a body lie in each style, with the envelope at depth 1.
const (
	documentDepth = 3
	rpcDepth      = 4
)

// partDepth is how deep the body's parts lie. A nil layout has none.
func (l *layout) partDepth() int {
	if l != nil && l.wrapper != nil {
		return rpcDepth
	}
	return documentDepth
}
