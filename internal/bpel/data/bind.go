package data

import (
	"math"
	"strconv"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

func execution(c *xpath.Context) *vm.Execution { return c.Env.(*vm.Execution) }

// Bind returns the place as XPath sees it (§8.2.2): an element is a node, a
// boolean is a boolean, a float, int or unsignedInt is a number, and any other
// simple value is a string, so that a long or a decimal keeps all its digits.
func (p *Place) Bind() xpath.Code {
	if !p.Simple() {
		return xpath.Code{Type: xpath.NodesType, Node: p.node, Tally: p.tally}
	}
	switch t := p.Type; {
	case t.DerivesFrom("boolean"):
		return xpath.Code{Type: xpath.BoolType, Bool: p.truth}
	case t.DerivesFrom("float"), t.DerivesFrom("int"), t.DerivesFrom("unsignedInt"):
		return xpath.Code{Type: xpath.NumberType, Number: p.number(schemaNumber)}
	}
	code := xpath.Code{Type: xpath.StringType, String: p.text, Number: p.number(xpath.ParseNumber)}
	for _, primitive := range [...]string{"double", "decimal", "duration", "dateTime", "date", "time"} {
		if p.Type.DerivesFrom(primitive) {
			code.SchemaType, code.Number = primitive, p.number(schemaNumber)
		}
	}
	return code
}

func (p *Place) node(c *xpath.Context) (tree.Cursor, error) {
	n, _, err := p.tally(c)
	return tree.NewCursor(n, p.document), err
}

func (p *Place) tally(c *xpath.Context) (*tree.Node, int, error) {
	v, err := p.Read(execution(c))
	if err != nil {
		return nil, 0, err
	}
	return asNode(v), 1, nil
}

func (p *Place) text(c *xpath.Context) (string, error) {
	v, err := p.Read(execution(c))
	return v.Text(), err
}

func (p *Place) truth(c *xpath.Context) (bool, error) {
	text, err := p.text(c)
	text = tree.TrimSpace(text)
	return text == "true" || text == "1", err
}

// number reads the place without a detour through text if it holds a number.
func (p *Place) number(parse func(string) float64) xpath.Number {
	return func(c *xpath.Context) (float64, error) {
		if v := p.peek(execution(c)); v.Kind() == value.NumberKind {
			return v.Number(), nil
		}
		text, err := p.text(c)
		return parse(text), err
	}
}

// schemaNumber reads a number as XSD spells it, which unlike XPath allows a
// plus sign, an exponent and INF.
func schemaNumber(text string) float64 {
	f, err := strconv.ParseFloat(tree.TrimSpace(text), 64)
	if err != nil && !math.IsInf(f, 0) {
		return math.NaN()
	}
	return f
}

// asNode returns an element, or a simple value as a text node.
func asNode(v value.Value) *tree.Node {
	if e := v.Element(); e != nil {
		return e
	}
	return tree.NewText(v.Text())
}

// BindLink returns the status of a link as a join condition sees it (§8.2.5).
func BindLink(link *vm.Slot) xpath.Code {
	return xpath.Code{Type: xpath.BoolType, Bool: func(c *xpath.Context) (bool, error) {
		status, _ := execution(c).Link(link)
		return status, nil
	}}
}

// Failing returns code that gives err whenever it is evaluated.
func Failing(err error) xpath.Code {
	return xpath.Code{
		Bool:   func(*xpath.Context) (bool, error) { return false, err },
		Number: func(*xpath.Context) (float64, error) { return 0, err },
		String: func(*xpath.Context) (string, error) { return "", err },
		Nodes:  func(*xpath.Context) ([]tree.Cursor, error) { return nil, err },
		Value:  func(*xpath.Context) (xpath.Value, error) { return xpath.Value{}, err },
	}
}
