package value

import (
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// OfPart returns the value of a part from the element that carries it.
func OfPart(p *wsdl.Part, carrier *tree.Node) Value {
	// The text of a QName means nothing without its prefixes.
	if p.IsSimple() && !p.Type.DerivesFrom("QName") {
		return Text(carrier.Text())
	}
	return Element(carrier)
}

// Carrier returns the element that carries v as part p.
func (v Value) Carrier(p *wsdl.Part) *tree.Node {
	switch n := v.Element(); {
	case n == nil:
		return tree.NewElement(p.Carrier(), "", nil, nil, tree.NewText(v.Text()))
	case p.IsElement():
		return n
	default:
		return n.WithName(p.Carrier(), "")
	}
}
