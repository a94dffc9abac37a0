package value

import (
	"errors"
	"fmt"

	"github.com/tutti/tutti/internal/xml/tree"
)

// storedLongText marks a text that is stored as a node. It follows the kinds.
const storedLongText = MessageKind + 1

// Encode writes v in the stored format.
func (v Value) Encode(e *tree.Encoder) {
	if n, long := v.content.(*tree.Node); long && v.kind == TextKind {
		e.Uint(uint64(storedLongText))
		e.Node(n)
		return
	}
	e.Uint(uint64(v.kind))
	switch v.kind {
	case TextKind:
		e.String(v.Text())
	case NumberKind:
		e.Float(v.number)
	case BoolKind:
		e.Bool(v.Bool())
	case ElementKind:
		e.Node(v.Element())
	case MessageKind:
		m := v.Message()
		e.Uint(uint64(len(m.Parts)))
		for _, part := range m.Parts {
			part.Encode(e)
		}
		e.Uint(uint64(len(m.Headers)))
		for _, header := range m.Headers {
			e.Node(header)
		}
	}
}

// Decode reads what Encode wrote. A failure is left in d.
func Decode(d *tree.Decoder) Value {
	kind := d.Uint()
	if kind != uint64(MessageKind) {
		return decodePart(d, kind)
	}
	m := &Message{Parts: make([]Value, d.Len())}
	for i := range m.Parts {
		m.Parts[i] = decodePart(d, d.Uint())
	}
	for range d.Len() {
		m.Headers = append(m.Headers, decodeNode(d, tree.ElementNode))
	}
	return Of(m)
}

func decodePart(d *tree.Decoder, kind uint64) Value {
	switch kind {
	case uint64(Unset):
	case uint64(TextKind):
		return Text(d.String())
	case uint64(NumberKind):
		return Number(d.Float())
	case uint64(BoolKind):
		return Bool(d.Bool())
	case uint64(ElementKind):
		return Element(decodeNode(d, tree.ElementNode))
	case uint64(storedLongText):
		if n := decodeNode(d, tree.TextNode); n != nil {
			return Value{kind: TextKind, content: n}
		}
	default:
		d.Fail(fmt.Errorf("unknown kind of value %d", kind))
	}
	return Value{}
}

func decodeNode(d *tree.Decoder, kind tree.Kind) *tree.Node {
	n := d.Node()
	if n == nil || n.Kind() != kind {
		d.Fail(errors.New("a value holds the wrong kind of node"))
		return nil
	}
	return n
}

// Encode writes f, which may be nil, in the stored format.
func (f *Fault) Encode(e *tree.Encoder) {
	e.Bool(f != nil)
	if f != nil {
		e.Name(f.Name)
		f.Data.Encode(e)
		e.Name(f.Type)
		e.String(f.Reason)
	}
}

// DecodeFault reads what [Fault.Encode] wrote.
func DecodeFault(d *tree.Decoder) *Fault {
	if !d.Bool() {
		return nil
	}
	return &Fault{Name: d.Name(), Data: Decode(d), Type: d.Name(), Reason: d.String()}
}
