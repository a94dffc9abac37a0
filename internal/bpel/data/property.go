package data

import (
	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// Alias is a compiled property alias (§7.3).
type Alias struct {
	Property *wsdl.Property
	// Part is nil unless the alias is for a message.
	Part *wsdl.Part
	// Header, in place of Part, is the local name of a header. It serves [Alias.Canonical] alone.
	Header string
	// Query is nil if the property is the whole value.
	Query *Query
}

// find returns the property's value in v, and the namespaces in scope there.
func (a *Alias) find(c *xpath.Context, v value.Value) (string, *tree.Scope, error) {
	if a.Query != nil && v.IsSet() {
		a.Query.enter(c, v, 0)
		var err error
		if v, err = selectValue(&a.Query.Code, c); err != nil {
			return "", nil, err
		}
	}
	if !v.IsSet() {
		return "", nil, fault.SelectionFailure.Errorf("there is no value for property %s", a.Property.Name)
	}
	if e := v.Element(); e != nil {
		return e.Text(), e.Scope(), nil
	}
	return v.Text(), nil, nil
}

// Canonical returns the property's value in a message, spelt so that equal
// values are equal strings. One that does not fit its type stays as it is.
func (a *Alias) Canonical(m *value.Message) (string, error) {
	text, scope, err := a.find(&xpath.Context{}, a.place(m))
	if err != nil || a.Property.Type == nil {
		return text, err
	}
	if canonical, err := a.Property.Type.Canonical(text, scope); err == nil {
		return canonical, nil
	}
	return text, nil
}

func (a *Alias) place(m *value.Message) value.Value {
	if a.Part != nil {
		return m.Parts[a.Part.Index]
	}
	for _, n := range m.Headers {
		if n.Name().Local == a.Header {
			return value.Element(n)
		}
	}
	return value.Value{}
}

// Bind returns bpel:getVariableProperty of a place (§8.3): the node that the
// alias selects in it.
func (a *Alias) Bind(p *Place) xpath.Code {
	if a.Query == nil {
		return p.Bind()
	}
	return xpath.Code{Value: func(c *xpath.Context) (xpath.Value, error) {
		v, err := p.Read(execution(c))
		if err != nil {
			return xpath.Value{}, err
		}
		inner := xpath.Context{Budget: c.Budget}
		a.Query.enter(&inner, v, p.document)
		found, err := a.Query.Code.Value(&inner)
		c.Budget = inner.Budget
		if err == nil && found.Type() == xpath.NodesType && len(found.Nodes()) != 1 {
			err = fault.SelectionFailure.Errorf("property %s selects %d nodes in $%s; it must select one", a.Property.Name, len(found.Nodes()), p)
		}
		return found, err
	}}
}
