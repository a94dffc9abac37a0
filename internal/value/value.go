// Package value is the data that processes hold and exchange: simple values,
// XML elements, messages and faults.
//
// Everything here is immutable, so a copy costs a few words and may cross
// goroutines. A value keeps the form it was given; the reader converts.
// The package knows nothing of processes or of wire formats.
package value

import (
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// Kind says what a Value holds. The numbers are part of the stored format.
type Kind uint8

// The kinds of value.
const (
	Unset Kind = iota
	TextKind
	NumberKind
	BoolKind
	ElementKind
	MessageKind
)

// Value is the content of a variable or of a message part. The zero Value is
// unset.
//
// It is four words, the most that the compiler keeps in registers.
type Value struct {
	kind    Kind
	number  float64
	content any // a string, a *tree.Node or a *Message
}

// longText is the size from which a text is held as a node, whose
// identity lets the state codec store it once rather than at every step.
const longText = 2048

// Text returns a simple value in its lexical form.
func Text(s string) Value {
	if len(s) >= longText {
		return Value{kind: TextKind, content: tree.NewText(s)}
	}
	return Value{kind: TextKind, content: s}
}

// Number returns a simple value that is a number.
func Number(f float64) Value { return Value{kind: NumberKind, number: f} }

// Bool returns a simple value that is true or false.
func Bool(b bool) Value {
	v := Value{kind: BoolKind}
	if b {
		v.number = 1
	}
	return v
}

// Element returns a value that is an XML element. A value of a complex type
// is an element whose name means nothing.
func Element(n *tree.Node) Value { return Value{kind: ElementKind, content: n} }

// Of returns a value that is a whole message, or an unset one if m is nil.
func Of(m *Message) Value {
	if m == nil {
		return Value{}
	}
	return Value{kind: MessageKind, content: m}
}

// Kind says what v holds.
func (v Value) Kind() Kind { return v.kind }

// IsSet reports whether v holds anything.
func (v Value) IsSet() bool { return v.kind != Unset }

// Number returns the number that v holds, if it is of NumberKind.
func (v Value) Number() float64 { return v.number }

// Bool returns the truth value that v holds, if it is of BoolKind.
func (v Value) Bool() bool { return v.number != 0 }

// Element returns the element that v holds, or nil.
func (v Value) Element() *tree.Node {
	if v.kind != ElementKind {
		return nil
	}
	return v.content.(*tree.Node)
}

// Message returns the message that v holds, or nil.
func (v Value) Message() *Message {
	m, _ := v.content.(*Message)
	return m
}

// Text returns the lexical form of a simple value or the string-value of an
// element, and "" for anything else.
func (v Value) Text() string {
	switch v.kind {
	case NumberKind:
		return xpath.FormatNumber(v.number)
	case BoolKind:
		return xpath.BoolValue(v.Bool()).String()
	}
	if n, ok := v.content.(*tree.Node); ok {
		return n.Text()
	}
	text, _ := v.content.(string)
	return text
}
