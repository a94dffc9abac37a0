package wsdl

import "github.com/tutti/tutti/internal/xml/tree"

// Carrier returns the name of the element that holds the part's value: its own
// element or, for a part with a type, one that is named after the part.
func (p *Part) Carrier() tree.Name {
	if p.IsElement() {
		return p.ElementName
	}
	return tree.Name{Local: p.Name}
}
