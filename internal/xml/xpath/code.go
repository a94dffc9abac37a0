package xpath

import (
	"fmt"

	"github.com/tutti/tutti/internal/xml/tree"
)

// Bool evaluates an expression as a boolean.
type Bool func(*Context) (bool, error)

// Number evaluates an expression as a number.
type Number func(*Context) (float64, error)

// String evaluates an expression as a string.
type String func(*Context) (string, error)

// Nodes evaluates an expression as a node-set: in document order, with no
// duplicates. The caller must not change the slice.
type Nodes func(*Context) ([]tree.Cursor, error)

// Tally evaluates a node-set for its size and its first node, without that one's place.
type Tally func(*Context) (first *tree.Node, count int, err error)

// Func evaluates an expression as a value of its own type.
type Func func(*Context) (Value, error)

// Code is a compiled expression: its static type and a closure for each way to
// use it.
//
// In Code that it gives to the compiler, a host fills in Type and at least that
// type's closure: Value for AnyType, and Nodes or Node for NodesType. The
// compiler derives the rest and keeps those given.
type Code struct {
	Type   Type
	Bool   Bool
	Number Number
	String String
	Nodes  Nodes // fails if the value is not a node-set
	Value  Func
	// Node is set only if the value is always exactly one node.
	Node func(*Context) (tree.Cursor, error)
	// Tally, unless it is nil, is quicker than Nodes and Node. Its first node is
	// never a document node.
	Tally Tally
	// SchemaType may name the built-in XSD type, such as decimal or date, of which
	// a string from the host is the lexical form. Only XPath 2.0 looks at it.
	SchemaType string
}

// usable reports whether the other closures can be derived from those present.
func (k Code) usable() bool {
	switch k.Type {
	case BoolType:
		return k.Bool != nil
	case NumberType:
		return k.Number != nil
	case StringType:
		return k.String != nil
	case NodesType:
		return k.Nodes != nil || k.Node != nil
	default:
		return k.Value != nil
	}
}

// complete derives the closures that usable code lacks.
func (k Code) complete() Code {
	var d Code
	switch {
	case k.Type == BoolType:
		d = fromBool(k.Bool)
	case k.Type == NumberType:
		d = fromNumber(k.Number)
	case k.Type == StringType:
		d = fromString(k.String)
	case k.Type == AnyType:
		d = fromValue(k.Value)
	case k.Node != nil:
		d = fromNode(k.Node)
	default:
		d = fromNodes(k.Nodes)
	}
	if k.Bool == nil {
		k.Bool = d.Bool
	}
	if k.String == nil {
		k.String = d.String
	}
	if k.Number == nil {
		k.Number = d.Number
	}
	if k.Number == nil {
		k.Number = parsed(k.String)
	}
	if k.Nodes == nil {
		k.Nodes = d.Nodes
	}
	if k.Value == nil {
		k.Value = d.Value
	}
	return k
}

func parsed(text String) Number {
	return func(c *Context) (float64, error) {
		s, err := text(c)
		return ParseNumber(s), err
	}
}

func fromBool(eval Bool) Code {
	return Code{
		Number: func(c *Context) (float64, error) { b, err := eval(c); return boolNumber(b), err },
		String: func(c *Context) (string, error) { b, err := eval(c); return BoolValue(b).String(), err },
		Value:  func(c *Context) (Value, error) { b, err := eval(c); return BoolValue(b), err },
		Nodes:  noNodes(BoolType),
	}
}

func fromNumber(eval Number) Code {
	return Code{
		Bool:   func(c *Context) (bool, error) { f, err := eval(c); return numberBool(f), err },
		String: func(c *Context) (string, error) { f, err := eval(c); return FormatNumber(f), err },
		Value:  func(c *Context) (Value, error) { f, err := eval(c); return NumberValue(f), err },
		Nodes:  noNodes(NumberType),
	}
}

func fromString(eval String) Code {
	return Code{
		Bool:  func(c *Context) (bool, error) { s, err := eval(c); return s != "", err },
		Value: func(c *Context) (Value, error) { s, err := eval(c); return StringValue(s), err },
		Nodes: noNodes(StringType),
	}
}

func fromNodes(eval Nodes) Code {
	return Code{
		Bool:  func(c *Context) (bool, error) { ns, err := eval(c); return len(ns) > 0, err },
		Value: func(c *Context) (Value, error) { ns, err := eval(c); return NodesValue(ns), err },
		String: func(c *Context) (string, error) {
			ns, err := eval(c)
			if err != nil || len(ns) == 0 {
				return "", err
			}
			return c.text(ns[0].Node())
		},
	}
}

func fromNode(eval func(*Context) (tree.Cursor, error)) Code {
	nodes := func(c *Context) ([]tree.Cursor, error) {
		n, err := eval(c)
		if err != nil {
			return nil, err
		}
		return []tree.Cursor{n}, nil
	}
	return Code{
		Nodes: nodes,
		Value: fromNodes(nodes).Value,
		Bool:  func(c *Context) (bool, error) { _, err := eval(c); return err == nil, err },
		String: func(c *Context) (string, error) {
			n, err := eval(c)
			if err != nil {
				return "", err
			}
			return c.text(n.Node())
		},
	}
}

func fromValue(eval Func) Code {
	return Code{
		Bool:   func(c *Context) (bool, error) { v, err := eval(c); return v.Bool(), err },
		Number: func(c *Context) (float64, error) { v, err := eval(c); return v.Number(), err },
		String: func(c *Context) (string, error) { v, err := eval(c); return v.String(), err },
		Nodes: func(c *Context) ([]tree.Cursor, error) {
			v, err := eval(c)
			if err == nil && v.typ != NodesType {
				err = notNodes(v.typ)
			}
			return v.nodes, err
		},
	}
}

func noNodes(t Type) Nodes {
	return func(*Context) ([]tree.Cursor, error) { return nil, notNodes(t) }
}

func notNodes(t Type) error { return fmt.Errorf("expected a node-set, found a %s", t) }

func boolCode(eval Bool) Code     { return Code{Type: BoolType, Bool: eval}.complete() }
func numberCode(eval Number) Code { return Code{Type: NumberType, Number: eval}.complete() }
func stringCode(eval String) Code { return Code{Type: StringType, String: eval}.complete() }
func nodesCode(eval Nodes) Code   { return Code{Type: NodesType, Nodes: eval}.complete() }

func nodeCode(eval func(*Context) (tree.Cursor, error)) Code {
	return Code{Type: NodesType, Node: eval}.complete()
}

// constant returns code for a boolean, number or string, converted ahead of time.
func constant(v Value) Code {
	b, f, s := v.Bool(), v.Number(), v.String()
	return Code{
		Type:   v.typ,
		Bool:   func(*Context) (bool, error) { return b, nil },
		Number: func(*Context) (float64, error) { return f, nil },
		String: func(*Context) (string, error) { return s, nil },
		Value:  func(*Context) (Value, error) { return v, nil },
		Nodes:  noNodes(v.typ),
	}
}
