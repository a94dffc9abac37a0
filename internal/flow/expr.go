package flow

import (
	"errors"
	"fmt"
	"math"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// The numbers that tell apart the trees in an expression.
const (
	dataDocument = iota
	eventDocument
	latestDocument
	fieldDocument
)

// expr is an XPath expression whose context node is the data of a processor.
type expr struct {
	xpath.Code
	// data is nil if the expression needs no context node.
	data *store
}

func (c *compiler) expr(m *machine, s source, attribute string) *expr {
	text := c.required(s, attribute)
	if text == "" {
		return nil
	}
	e, err := m.compileExpr(text, s.Scope(), true)
	if err != nil {
		c.errorf(s, attribute, codeBadExpression, "in %s: %v", attribute, err)
	}
	return e
}

func (m *machine) compileExpr(text string, namespaces *tree.Scope, direct bool) (*expr, error) {
	parsed, err := xpath.Parse(text)
	if err != nil {
		return nil, err
	}
	e := &expr{data: m.data}
	if direct && m.data.readsDirectly(parsed) {
		parsed, e.data = fieldsAsVariables(parsed), nil
	}
	e.Code, err = xpath.Compile(parsed, xpath.Static{Namespaces: namespaces, Variable: m.variable})
	return e, err
}

func (m *machine) variable(name tree.Name) (xpath.Code, error) {
	switch name {
	case tree.Name{Local: "event"}:
		return eventVariable(m.handled, eventDocument), nil
	case tree.Name{Local: "latest"}:
		return eventVariable(m.latest, latestDocument), nil
	case tree.Name{Local: "instance"}:
		return xpath.Code{Type: xpath.StringType, String: func(c *xpath.Context) (string, error) {
			return execution(c).Env().Instance, nil
		}}, nil
	}
	if code, ok := m.data.fieldVariable(name); ok {
		return code, nil
	}
	return xpath.Code{}, fmt.Errorf("unknown variable $%s: choose one of $event, $instance, $latest, or write a field without $", name.Local)
}

func execution(c *xpath.Context) *vm.Execution { return c.Env.(*vm.Execution) }

func eventVariable(slot *vm.Slot, document int) xpath.Code {
	return xpath.Code{Type: xpath.NodesType, Node: func(c *xpath.Context) (tree.Cursor, error) {
		return tree.NewCursor(eventNode(*execution(c).Get(slot)), document), nil
	}}
}

func (e *expr) context(x *vm.Execution) *xpath.Context {
	c := x.Context()
	if e.data != nil {
		c.Node, c.Position, c.Size = tree.NewCursor(e.data.record(x), dataDocument), 1, 1
	}
	return c
}

// evaluate names the setting if an expression does too much work.
func evaluate[T any](eval func(*xpath.Context) (T, error), c *xpath.Context) (T, error) {
	v, err := eval(c)
	if errors.Is(err, xpath.ErrBudget) {
		err = fmt.Errorf("%w (limits.expression_work)", err)
	}
	return v, err
}

func (e *expr) text(x *vm.Execution) (string, error) { return evaluate(e.String, e.context(x)) }
func (e *expr) holds(x *vm.Execution) (bool, error)  { return evaluate(e.Bool, e.context(x)) }

// value evaluates the expression to a simple value, or to the record or list that
// it selects first.
func (e *expr) value(x *vm.Execution) (value.Value, error) {
	v, err := evaluate(e.Value, e.context(x))
	if nodes := v.Nodes(); len(nodes) > 0 && isCompound(nodes[0].Node()) {
		return value.Element(nodes[0].Node()), err
	}
	// A number is kept as one only if its text would read back as the same.
	if v.Type() == xpath.NumberType && v.Number() != 0 && !math.IsInf(v.Number(), 0) {
		return value.Number(v.Number()), err
	}
	return value.Text(v.String()), err
}
