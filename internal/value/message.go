package value

import (
	"fmt"

	"github.com/tutti/tutti/internal/xml/tree"
)

// Message is an instance of a WSDL message. It must not be changed once it
// has been handed on.
type Message struct {
	// Parts are in the order of the WSDL message. A part declared with an
	// element is that element; one of a simple type is a simple value; one of
	// any other type is an element, of any name, around its content.
	Parts []Value
	// Headers are those that came with the message and that no part stands for.
	Headers []*tree.Node
}

// NewMessage returns a message of n parts, none of them set.
func NewMessage(n int) *Message {
	if n != 1 {
		return &Message{Parts: make([]Value, n)}
	}
	both := new(struct { // in one allocation, as most messages have one part
		Message
		part [1]Value
	})
	both.Parts = both.part[:]
	return &both.Message
}

// WithPart returns a message of n parts that differs from m in part i only.
// A nil m has no part set.
func (m *Message) WithPart(i, n int, v Value) *Message {
	changed := NewMessage(n)
	if m != nil {
		copy(changed.Parts, m.Parts)
		changed.Headers = m.Headers
	}
	changed.Parts[i] = v
	return changed
}

// Namespace is that of tutti's own BPEL extensions and faults.
const Namespace = "urn:tutti:bpel:1"

// Fault is a named error that a process can raise, catch and send.
type Fault struct {
	Name tree.Name
	// Data is a message, an element, a simple value or unset.
	Data Value
	// Type names the WSDL message type of Data, if Data is a message, and its
	// declared element, if it is an element.
	Type tree.Name
	// Reason tells a person what went wrong. No handler can see it.
	Reason string
}

// Faultf returns a fault with no data.
func Faultf(name tree.Name, format string, args ...any) *Fault {
	return &Fault{Name: name, Reason: fmt.Sprintf(format, args...)}
}

func (f *Fault) Error() string {
	if f.Reason == "" {
		return f.Name.String()
	}
	return f.Name.String() + ": " + f.Reason
}
