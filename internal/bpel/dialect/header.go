package dialect

import (
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// headerName returns the element that a header of a message goes by. ODE knows one
// that a binding takes from another message by the name of its part there.
func headerName(defs *wsdl.Definitions, m *wsdl.Message, name string) tree.Name {
	for _, t := range defs.PortTypes {
		for _, b := range defs.Bindings(t) {
			for _, o := range b.Operations {
				var headers []wsdl.Header
				if op := t.Operation(o.Name); op != nil && op.Input == m {
					headers = o.Input.Headers
				} else if op != nil && op.Output == m {
					headers = o.Output.Headers
				}
				for _, h := range headers {
					if h.Part != nil && h.Part.Name == name && h.Part.IsElement() {
						return h.Part.ElementName
					}
				}
			}
		}
	}
	return tree.Name{Local: name}
}

// aliases completes those for a message that name no part: they mean a header, or
// its one part.
func (r *reading) aliases() {
	defs := r.process.Definitions
	for _, a := range defs.Aliases {
		switch header := tree.TrimSpace(a.Node.Get("header")); {
		case a.Message == nil || a.PartName != "":
		case header == "" && len(a.Message.Parts) == 1:
			a.Part = a.Message.Parts[0]
		case header != "":
			if a.Part = a.Message.Part(header); a.Part == nil {
				a.Header = headerName(defs, a.Message, header).Local
			}
		}
		if a.Query != nil {
			r.anchorAlias(a)
		}
	}
}
