package tutti

import (
	"fmt"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
	"github.com/tutti/tutti/value"
)

// WithFunction adds an XPath function of so many arguments to BPEL. It runs inside
// a step, so it must be pure and quick. Its error or panic raises
// bpel:subLanguageExecutionFault. A nil element is an empty node-set.
func WithFunction[R string | float64 | bool | *value.Element](name value.Name, arity int, f func(args []Argument) (R, error)) Option {
	switch {
	case name.Space == "" || arity < 0:
		return refused("WithFunction: %q needs a namespace, and an arity of 0 or more", name.Local)
	case f == nil:
		return refused("WithFunction: %q needs a function", name.Local)
	}
	function := syntax.Function{MinArgs: arity, MaxArgs: arity}
	function.Compile = func(call syntax.Call) (xpath.Code, error) {
		return xpath.Code{Type: xpath.AnyType, Value: func(c *xpath.Context) (result xpath.Value, err error) {
			args := make([]Argument, len(call.Args))
			for i, arg := range call.Args {
				if args[i].value, err = arg.Value(c); err != nil {
					return result, err
				}
			}
			defer func() {
				if p := recover(); p != nil {
					err = fmt.Errorf("function %s panicked: %v", name.Local, p)
				}
			}()
			r, err := f(args)
			if e, ok := any(r).(*value.Element); ok && err == nil {
				err = (*tree.Node)(e).Flaw()
			}
			if err != nil {
				return result, fmt.Errorf("function %s: %w", name.Local, err)
			}
			return xpathValue(r, call.Document), nil
		}}, nil
	}
	return option(func(o *app.Options) {
		if o.Languages.Functions == nil {
			o.Languages.Functions = map[tree.Name]syntax.Function{}
		}
		o.Languages.Functions[tree.Name(name)] = function
	})
}

func xpathValue(result any, document int) xpath.Value {
	switch r := result.(type) {
	case string:
		return xpath.StringValue(r)
	case float64:
		return xpath.NumberValue(r)
	case bool:
		return xpath.BoolValue(r)
	}
	if e := result.(*value.Element); e != nil {
		return xpath.NodesValue([]tree.Cursor{tree.NewCursor((*tree.Node)(e), document)})
	}
	return xpath.NodesValue(nil)
}

// Argument is a value that is given to an XPath function.
type Argument struct{ value xpath.Value }

// String converts as XPath's string() does.
func (a Argument) String() string { return a.value.String() }

// Number converts as XPath's number() does.
func (a Argument) Number() float64 { return a.value.Number() }

// Bool converts as XPath's boolean() does.
func (a Argument) Bool() bool { return a.value.Bool() }

// Elements returns the elements of a node-set, in document order. Any other value has none.
func (a Argument) Elements() []*value.Element {
	var elements []*value.Element
	for _, c := range a.value.Nodes() {
		if n := c.Node(); n.Kind() == tree.ElementNode {
			elements = append(elements, (*value.Element)(n))
		}
	}
	return elements
}
