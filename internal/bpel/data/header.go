package data

import (
	"cmp"
	"slices"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// Header is a header of a message variable for which no part stands.
type Header struct {
	Variable *Variable
	// Name is that of a header that is made. One that is there is found by the local name.
	Name tree.Name
	// Query selects inside the header, or is nil.
	Query *Query
	// Document tells the header from every other tree in the query.
	Document int
}

func (h *Header) index(m *value.Message) int {
	return slices.IndexFunc(m.Headers, func(n *tree.Node) bool { return n.Name().Local == h.Name.Local })
}

func (h *Header) context(x *vm.Execution, header *tree.Node) *xpath.Context {
	c := x.Context()
	h.Query.enter(c, value.Element(header), h.Document)
	return c
}

// From copies the header. It selects nothing if the message has none.
func (h *Header) From(x *vm.Execution) (value.Value, error) {
	m := x.Get(h.Variable.Slot).Message()
	if m == nil {
		return value.Value{}, uninitialized(h.Variable.Slot.Name)
	}
	switch i := h.index(m); {
	case i < 0:
		return value.Value{}, nil
	case h.Query != nil:
		return selectValue(&h.Query.Code, h.context(x, m.Headers[i]))
	default:
		return value.Element(m.Headers[i]), nil
	}
}

// To stages the header. An element of the header's name keeps its namespace.
func (h *Header) To(x *vm.Execution, v value.Value) error {
	m := value.Message{Parts: make([]value.Value, len(h.Variable.Message.Parts))}
	if old := h.Variable.message(x); old != nil {
		m = *old
	}
	m.Headers = slices.Clone(m.Headers)
	i := h.index(&m)
	if i < 0 {
		i, m.Headers = len(m.Headers), append(m.Headers, tree.NewElement(h.Name, "", nil, nil))
	}
	n, err := h.written(x, m.Headers[i], v)
	if err == nil {
		err = h.Variable.Place(nil).checkSize(value.Element(n), x.Env())
	}
	if err != nil {
		return err
	}
	m.Headers[i] = n
	x.Stage(h.Variable.Slot, value.Of(&m))
	return nil
}

func (h *Header) written(x *vm.Execution, old *tree.Node, v value.Value) (*tree.Node, error) {
	if h.Query == nil {
		if e := v.Element(); e != nil {
			return rename(e, tree.Name{Space: cmp.Or(h.Name.Space, e.Name().Space), Local: h.Name.Local}, e.Prefix()), nil
		}
		return replace(old, v)
	}
	nodes, err := h.Query.Code.Nodes(h.context(x, old))
	if err != nil {
		return nil, err
	}
	at, err := oneNode(nodes, "to")
	if err == nil && at.Document() != h.Document {
		_, err = oneNode(nil, "to")
	}
	if err != nil {
		return nil, err
	}
	n, err := replace(at.Node(), v)
	return at.Replace(n), err
}
