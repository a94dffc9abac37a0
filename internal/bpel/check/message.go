package check

import (
	"fmt"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// interactions applies the rules on sending and receiving (§9.2, §10.3, §10.4).
func (c *checker) interactions() {
	for _, x := range c.process.Interactions {
		c.portType(x)
		switch x.Kind {
		case syntax.InvokeKind:
			c.payload(x, &x.Out, payloadRule{"inputVariable", "toParts", "SA00051", "SA00048"})
			c.payload(x, &x.In, payloadRule{"outputVariable", "fromParts", "SA00052", "SA00048"})
			c.patterns(x)
		case syntax.ReplyKind:
			c.payload(x, &x.Out, payloadRule{"variable", "toParts", "SA00059", "SA00058"})
		case syntax.ReceiveKind:
			c.payload(x, &x.In, payloadRule{"variable", "fromParts", "SA00055", "SA00058"})
		case syntax.OnMessageKind:
			c.payload(x, &x.In, payloadRule{"variable", "fromParts", "SA00063", "SA00058"})
		case syntax.OnEventKind:
			c.payload(x, &x.In, payloadRule{variable: "variable", parts: "fromParts"})
		}
		c.allPartsSent(&x.Out)
	}
}

func (c *checker) portType(x *syntax.Interaction) {
	ref := x.PortType
	if ref.Decl != nil && ref.Name != (tree.Name{}) && ref.Name != ref.Decl.Name {
		c.Errorf(ref.Attr, "SA00005", "the port type of partner link %q is %q, not %q", x.PartnerLink.Name,
			syntax.Spell(ref.Decl.Name, x.Tag.Scope()), syntax.Spell(ref.Name, x.Tag.Scope()))
	}
}

// A payloadRule holds the words and the codes for one message of one kind of
// interaction. An onEvent has no codes here: see [checker.onEvent].
type payloadRule struct {
	variable, parts string
	both, misfit    string
}

func (c *checker) payload(x *syntax.Interaction, p *syntax.Payload, rule payloadRule) {
	if p.Variable.Written() && p.PartsNode != nil && rule.both != "" {
		c.Errorf(x.Tag, rule.both, "use %s or <%s>, not both", rule.variable, rule.parts)
	}
	m := p.Message
	switch {
	case m == nil:
		return
	case len(m.Parts) == 0 && p.PartsNode != nil:
		c.Errorf(p.PartsNode, "SA00047", "message %q has no parts to list", m.Name.Local)
	case len(m.Parts) > 0 && p.PartsNode == nil && !p.Variable.Written():
		c.Errorf(x.Tag, "SA00047", "message %q has parts, so <%s> needs %s or <%s>",
			m.Name.Local, x.Tag.Name().Local, rule.variable, rule.parts)
	}
	if v := p.Variable.Decl; v != nil && rule.misfit != "" && typeOf(v) != "" && !fits(v, m) {
		c.Errorf(p.Variable.Attr, rule.misfit, "variable %q has %s, but the operation needs %s", v.Name, typeOf(v), needs(m))
	}
}

// soleElement returns the element that makes up all of a message, or the zero name.
func soleElement(m *wsdl.Message) tree.Name {
	if len(m.Parts) != 1 {
		return tree.Name{}
	}
	return m.Parts[0].ElementName
}

func fits(v *syntax.Variable, m *wsdl.Message) bool {
	return v.Message.Name == m.Name || v.Element.Name != tree.Name{} && v.Element.Name == soleElement(m)
}

// typeOf describes how a variable is declared, or returns "" if it has no type.
func typeOf(v *syntax.Variable) string {
	switch scope := v.Node.Scope(); {
	case v.Message.Name.Local != "":
		return fmt.Sprintf("the message type %q", syntax.Spell(v.Message.Name, scope))
	case v.Element.Name.Local != "":
		return fmt.Sprintf("the element %q", syntax.Spell(v.Element.Name, scope))
	case v.Type.Name.Local != "":
		return fmt.Sprintf("the type %q", syntax.Spell(v.Type.Name, scope))
	}
	return ""
}

func needs(m *wsdl.Message) string {
	if e := soleElement(m); e.Local != "" {
		return fmt.Sprintf("the message %q or its element %q", m.Name.Local, e.Local)
	}
	return fmt.Sprintf("the message %q", m.Name.Local)
}

func (c *checker) allPartsSent(p *syntax.Payload) {
	if p.PartsNode == nil || p.Message == nil {
		return
	}
	given := map[string]bool{}
	for _, part := range p.Parts {
		given[part.Part.Name] = true
	}
	for _, part := range p.Message.Parts {
		if !given[part.Name] {
			c.Errorf(p.PartsNode, "SA00050", "no <toPart> gives part %q of message %q", part.Name, p.Message.Name.Local)
		}
	}
}

func (c *checker) patterns(x *syntax.Interaction) {
	op := x.Operation.Decl
	if op == nil {
		return
	}
	for _, k := range x.Correlations {
		switch a := syntax.Attr(k.Node, "pattern"); {
		case a == nil && op.Output != nil:
			c.Errorf(k.Node, "SA00046", "operation %q has a response, so the correlation needs a pattern", op.Name)
		case a != nil && op.Output == nil:
			c.Errorf(a, "SA00046", "operation %q is one-way, so the correlation takes no pattern", op.Name)
		}
	}
}

// onEvent applies the rules on an event handler's variable (§12.7.1).
func (c *checker) onEvent(h *syntax.OnEvent) {
	if h.In.PartsNode != nil && written(h.Node, "variable", "messageType", "element") != "" {
		c.Errorf(h.Node, "SA00085", "an <onEvent> with <fromParts> takes no variable, messageType or element")
	}
	if h.In.Variable.Written() && h.Message.Written() == h.Element.Written() {
		c.Errorf(h.Node, "SA00090", "variable %q needs exactly one of messageType and element", h.In.Variable.Name)
	}
	m := h.In.Message
	if m == nil {
		return
	}
	if name := h.Message.Name; name.Local != "" && name != m.Name {
		c.Errorf(h.Message.Attr, "SA00087", "operation %q receives %s", h.Operation.Name, needs(m))
	}
	if name := h.Element.Name; name.Local != "" && name != soleElement(m) {
		c.Errorf(h.Element.Attr, "SA00087", "operation %q receives %s", h.Operation.Name, needs(m))
	}
}
