package app

import (
	"errors"
	"fmt"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	public "github.com/tutti/tutti/value"
)

// exportMessage returns m as Go code sees it. No element is looked into.
func exportMessage(m *value.Message, t *wsdl.Message) public.Message {
	out := public.Message{Parts: make([]*public.Element, len(t.Parts))}
	for i, p := range t.Parts {
		var v value.Value
		if m != nil && i < len(m.Parts) {
			v = m.Parts[i]
		}
		out.Parts[i] = exportValue(v, p.Name)
	}
	if m != nil {
		for _, h := range m.Headers {
			out.Headers = append(out.Headers, (*public.Element)(h))
		}
	}
	return out
}

func exportValue(v value.Value, name string) *public.Element {
	if e := v.Element(); e != nil {
		return (*public.Element)(e)
	}
	return public.Leaf(public.Name{Local: name}, v.Text())
}

// importMessage checks that what Go code made has the parts of t.
func importMessage(m public.Message, t *wsdl.Message) (*value.Message, error) {
	switch len(m.Parts) {
	case len(t.Parts):
	case 0: // which is what generated code makes of a nil pointer
		return nil, fmt.Errorf("message %s is nil or empty", t.Name.Local)
	default:
		return nil, fmt.Errorf("the number of parts of message %s is %d, not %d", t.Name.Local, len(t.Parts), len(m.Parts))
	}
	in := value.NewMessage(len(t.Parts))
	for i, p := range t.Parts {
		switch e := (*tree.Node)(m.Parts[i]); {
		case e == nil:
			return nil, fmt.Errorf("part %q of message %s is nil", p.Name, t.Name.Local)
		case p.IsSimple():
			in.Parts[i] = value.Text(e.Text())
		case e.Flaw() != nil:
			return nil, fmt.Errorf("part %q of message %s: %w", p.Name, t.Name.Local, e.Flaw())
		case p.IsElement() && e.Name() != p.ElementName && !substitutes(p, e.Name()):
			return nil, fmt.Errorf("part %q of message %s is element %s, not %s", p.Name, t.Name.Local, p.ElementName, e.Name())
		default:
			in.Parts[i] = value.Element(e)
		}
	}
	for _, h := range m.Headers {
		if err := (*tree.Node)(h).Flaw(); err != nil {
			return nil, fmt.Errorf("a header of message %s: %w", t.Name.Local, err)
		}
		if h != nil {
			in.Headers = append(in.Headers, (*tree.Node)(h))
		}
	}
	return in, nil
}

func substitutes(p *wsdl.Part, name tree.Name) bool {
	if p.Element == nil {
		return false
	}
	for e := range p.Element.Alternatives() {
		if e.Name == name {
			return true
		}
	}
	return false
}

// importError turns a fault that Go code returned into one that a process can catch.
func importError(err error, o *wsdl.Operation) error {
	f, ok := errors.AsType[*public.Fault](err)
	if !ok {
		return err
	}
	in := &value.Fault{Name: tree.Name(f.Name), Reason: f.Reason}
	switch declared := o.Fault(in.Name); {
	case declared != nil:
		m, err := importMessage(f.Data, declared.Message)
		if err != nil {
			return fmt.Errorf("fault %s is invalid: %w", f.Name.Local, err)
		}
		in.Data, in.Type = value.Of(m), declared.Message.Name
	case f.Name.Local == "":
		return errors.New("it returned a fault with no name")
	case in.Name.Check() != nil:
		return fmt.Errorf("the name of its fault is invalid: %w", in.Name.Check())
	case len(f.Data.Parts) > 1:
		return fmt.Errorf("operation %s does not declare fault %s, which can thus have one part at most", o.Name, f.Name)
	case len(f.Data.Parts) == 1 && f.Data.Parts[0] != nil:
		e := (*tree.Node)(f.Data.Parts[0])
		if err := e.Flaw(); err != nil {
			return fmt.Errorf("fault %s is invalid: %w", f.Name.Local, err)
		}
		in.Data, in.Type = value.Element(e), e.Name()
	}
	return in
}

// exportError turns a fault of a process into one that Go code can look into.
func exportError(err error, defs *wsdl.Definitions) error {
	f, ok := errors.AsType[*value.Fault](err)
	if !ok {
		return err
	}
	out := &public.Fault{Name: public.Name(f.Name), Reason: f.Reason}
	switch m := f.Data.Message(); {
	case m != nil && defs.Message(f.Type) != nil:
		out.Data = exportMessage(m, defs.Message(f.Type))
	case m == nil && f.Data.IsSet():
		out.Data = public.NewMessage(exportValue(f.Data, "data"))
	}
	return out
}
