package value

// Message is an instance of a WSDL message.
type Message struct {
	// Parts are in the order of the WSDL. A part that is declared with a type, not
	// an element, is an element of any name around its content.
	Parts []*Element
	// Headers are the SOAP headers that no part stands for.
	Headers []*Element
}

// NewMessage returns a message of some parts.
func NewMessage(parts ...*Element) Message { return Message{Parts: parts} }

// Fault is a named error that a process can raise and catch.
type Fault struct {
	// Name is, for a fault that an operation declares, in the namespace of the
	// port type.
	Name Name
	// Data is the message of a declared fault. Any other fault has at most one part.
	Data Message
	// Reason tells a person what went wrong.
	Reason string
}

// Error returns the name of the fault, and its reason if it has one.
func (f *Fault) Error() string {
	if f.Reason == "" {
		return f.Name.String()
	}
	return f.Name.String() + ": " + f.Reason
}
