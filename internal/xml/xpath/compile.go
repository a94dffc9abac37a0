package xpath

import (
	"fmt"

	"github.com/tutti/tutti/internal/xml/tree"
)

// Static is what the names in an expression mean. Any field may be nil.
type Static struct {
	// Namespaces resolves prefixes. A name without one is in no namespace.
	Namespaces *tree.Scope
	// Variable returns the code for a variable reference. Its value must not
	// depend on the context node, position or size.
	Variable func(name tree.Name) (Code, error)
	// Function returns the code for a call, and is asked before the core library.
	// The code may read the context node, but not the position or size, except
	// through its arguments.
	Function func(name tree.Name, args []Code, call *Call) (code Code, known bool, err error)
}

// Compile turns a syntax tree into code, every closure of which is set (but for
// Node and Tally). Errors from s come back as they are; any other is a *SyntaxError.
func Compile(e Expr, s Static) (Code, error) {
	x, err := (&compiler{static: s}).expr(e)
	return x.Code, err
}

// focus is a set of the parts of the context that an expression reads.
type focus uint8

const (
	readsNode focus = 1 << iota
	readsPosition
	readsSize
)

type compiler struct {
	static Static
	// reads gathers what the innermost predicate being compiled depends on.
	reads focus
	// plain turns the fast paths off, so that tests can compare the two.
	plain bool
}

// operand is a compiled subexpression.
type operand struct {
	Code
	// direct is set if the nodes can be visited without cursors.
	direct *directPath
}

func (cc *compiler) expr(e Expr) (operand, error) {
	var code Code
	var err error
	switch e := e.(type) {
	case *Path:
		return cc.path(e)
	case *Literal:
		code = constant(StringValue(e.Value))
	case *Numeral:
		code = constant(NumberValue(e.Value))
	case *Variable:
		code, err = cc.variable(e)
	case *Call:
		code, err = cc.call(e)
	case *Negation:
		code, err = cc.negation(e)
	case *Operation:
		code, err = cc.operation(e)
	case *Filter:
		code, err = cc.filter(e)
	case *Version2:
		code, err = cc.version2(e)
	default:
		panic(fmt.Sprintf("xpath: unknown expression %T", e))
	}
	return operand{Code: code}, err
}

func (cc *compiler) exprs(list []Expr) ([]operand, error) {
	operands := make([]operand, len(list))
	for i, e := range list {
		var err error
		if operands[i], err = cc.expr(e); err != nil {
			return nil, err
		}
	}
	return operands, nil
}

// resolve expands a name that was written at offset.
func resolve(name QName, namespaces *tree.Scope, offset int) (tree.Name, error) {
	if name.Prefix == "" {
		return tree.Name{Local: name.Local}, nil
	}
	uri, ok := namespaces.Lookup(name.Prefix)
	if !ok {
		return tree.Name{}, errorAt(offset, "prefix %q is not declared", name.Prefix)
	}
	return tree.Name{Space: uri, Local: name.Local}, nil
}

func (cc *compiler) variable(v *Variable) (Code, error) {
	name, err := resolve(v.Name, cc.static.Namespaces, v.Offset())
	if err != nil {
		return Code{}, err
	}
	if cc.static.Variable == nil {
		return Code{}, errorAt(v.Offset(), "variable $%s is not declared", v.Name)
	}
	code, err := cc.static.Variable(name)
	if err != nil {
		return Code{}, err
	}
	return hosted(code, v)
}

func (cc *compiler) call(call *Call) (Code, error) {
	name, err := resolve(call.Name, cc.static.Namespaces, call.Offset())
	if err != nil {
		return Code{}, err
	}
	args, err := cc.exprs(call.Args)
	if err != nil {
		return Code{}, err
	}
	if cc.static.Function != nil {
		codes := make([]Code, len(args))
		for i, arg := range args {
			codes[i] = arg.Code
		}
		code, known, err := cc.static.Function(name, codes, call)
		if err != nil {
			return Code{}, err
		}
		if known {
			cc.reads |= readsNode
			return hosted(code, call)
		}
	}
	return cc.coreCall(name, args, call)
}

// hosted completes the code that the host gave for e.
func hosted(code Code, e Expr) (Code, error) {
	if !code.usable() {
		return Code{}, errorAt(e.Offset(), "the host gave no code for this %s", code.Type)
	}
	return code.complete(), nil
}

func (cc *compiler) negation(e *Negation) (Code, error) {
	x, err := cc.expr(e.Operand)
	if err != nil {
		return Code{}, err
	}
	return mapNumber(x.Number, func(f float64) float64 { return -f }), nil
}

func (cc *compiler) operation(e *Operation) (Code, error) {
	list, ops := []Expr{e.First}, make([]Op, len(e.Rest))
	for i, t := range e.Rest {
		list, ops[i] = append(list, t.Operand), t.Op
	}
	operands, err := cc.exprs(list)
	if err != nil {
		return Code{}, err
	}
	switch ops[0] {
	case Or, And:
		return boolCode(logic(ops[0], operands)), nil
	case Add, Subtract, Multiply, Divide, Modulo:
		return numberCode(arithmetic(ops, operands)), nil
	case Union:
		return union(operands), nil
	default:
		return boolCode(comparisons(ops, operands)), nil
	}
}
