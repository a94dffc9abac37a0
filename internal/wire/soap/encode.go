package soap

import (
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
)

const (
	headerStart = "<soapenv:Header>"
	headerEnd   = "</soapenv:Header>"
	bodyStart   = "<soapenv:Body>"
	envelopeEnd = "</soapenv:Body></soapenv:Envelope>"
)

// appendEnvelope writes a whole message. Unless the port's manners say otherwise,
// Message.Headers are left out: they were addressed to this node, not to the next.
func (p *Port) appendEnvelope(dst []byte, v version, l *layout, m *value.Message, a addressing) ([]byte, error) {
	scope := p.scope[v]
	dst = append(dst, v.envelopeStart()...)
	if a.namespace != "" || len(l.headers) > 0 || p.manners.NamedFaults || p.manners.PassHeaders {
		dst = append(dst, headerStart...)
		dst = a.appendTo(dst, l)
		for _, s := range l.headers {
			if part := s.of(m); part.IsSet() {
				dst = s.appendTo(dst, part, scope)
			}
		}
		dst = append(p.appendPassed(dst, v, l, m, a), headerEnd...)
	}
	dst, err := l.appendBody(append(dst, bodyStart...), m, scope)
	return append(dst, envelopeEnd...), err
}

// appendBody writes what goes inside the Body element.
func (l *layout) appendBody(dst []byte, m *value.Message, scope *tree.Scope) ([]byte, error) {
	if l.wrapper != nil {
		dst = append(dst, l.wrapper.start...)
	}
	for _, s := range l.body {
		switch part := s.of(m); {
		case !part.IsSet():
			return dst, fmt.Errorf("part %q of message %s has no value", s.Name, l.message.Name)
		case l.wrapper != nil && s.IsElement():
			dst = appendAll(dst, "<", s.Name, ">")
			dst = s.appendTo(dst, part, scope)
			dst = appendAll(dst, "</", s.Name, ">")
		default:
			dst = s.appendTo(dst, part, scope)
		}
	}
	if l.wrapper != nil {
		dst = append(dst, l.wrapper.end...)
	}
	return dst, nil
}

// of returns the slot's part in m, which may be nil.
func (s slot) of(m *value.Message) value.Value {
	if m == nil || s.Index >= len(m.Parts) {
		return value.Value{}
	}
	return m.Parts[s.Index]
}

// appendTo writes the element that carries v as the slot's part.
func (s slot) appendTo(dst []byte, v value.Value, scope *tree.Scope) []byte {
	n := v.Element()
	switch {
	case n == nil && s.name.Space == "":
		dst = appendAll(dst, "<", s.name.Local, ">")
		dst = appendText(dst, v.Text())
		return appendAll(dst, "</", s.name.Local, ">")
	case n == nil:
		n = tree.NewElement(s.name, "", nil, nil, tree.NewText(v.Text()))
	case !s.IsElement() && n.Name() != s.name:
		n = n.WithName(s.name, "")
	}
	return tree.Append(dst, n, scope)
}

func appendAll(dst []byte, texts ...string) []byte {
	for _, s := range texts {
		dst = append(dst, s...)
	}
	return dst
}

// appendText writes any string as character data.
func appendText(dst []byte, s string) []byte { return tree.Append(dst, tree.NewText(s), nil) }

// attributeText escapes s for a place between quotes.
func attributeText(s string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(s)) // A Builder never fails.
	return b.String()
}
