package xpath

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/tutti/tutti/internal/xml/tree"
)

// function describes a function of the core library.
type function struct {
	min, max int
	// reads is what it needs of the context, besides its arguments.
	reads focus
	// compile gets the context node in place of a sole, omitted argument.
	compile func(args []operand) Code
}

// IsCoreFunction reports whether XPath 1.0 §4 defines a function of that name.
func IsCoreFunction(name tree.Name) bool { return coreFunction(name).compile != nil }

func (cc *compiler) coreCall(name tree.Name, args []operand, call *Call) (Code, error) {
	f := coreFunction(name)
	if f.compile == nil {
		return Code{}, errorAt(call.Offset(), "function %s() is not defined", call.Name)
	}
	if err := call.CheckArity(f.min, f.max); err != nil {
		return Code{}, err
	}
	if len(args) == 0 && f.max == 1 {
		args, f.reads = []operand{{Code: nodeCode(contextNode)}}, readsNode
	}
	cc.reads |= f.reads
	return f.compile(args), nil
}

// CheckArity returns a *SyntaxError unless the call has from least to most
// arguments; most is math.MaxInt if there is no bound.
func (c *Call) CheckArity(least, most int) error {
	var want string
	switch n := len(c.Args); {
	case least <= n && n <= most:
		return nil
	case least == 1 && most == 1:
		want = "1 argument"
	case least == most:
		want = fmt.Sprintf("%d arguments", least)
	case most == math.MaxInt:
		want = fmt.Sprintf("at least %d arguments", least)
	default:
		want = fmt.Sprintf("%d or %d arguments", least, most)
	}
	return errorAt(c.Offset(), "%s() takes %s, not %d", c.Name, want, len(c.Args))
}

// coreFunction returns the zero function for a name that it does not know.
func coreFunction(name tree.Name) function {
	if name.Space != "" {
		return function{}
	}
	for _, section := range [...]func(string) function{nodeFunction, stringFunction, boolFunction, numberFunction} {
		if f := section(name.Local); f.compile != nil {
			return f
		}
	}
	return function{}
}

// nodeFunction is §4.1.
func nodeFunction(name string) function {
	switch name {
	case "last":
		return function{0, 0, readsSize, func([]operand) Code { return numberCode(size) }}
	case "position":
		return function{0, 0, readsPosition, func([]operand) Code { return numberCode(position) }}
	case "count":
		return function{1, 1, 0, count}
	case "id":
		return function{1, 1, readsNode, id}
	case "local-name":
		return function{0, 1, 0, naming(func(n *tree.Node) string { return n.Name().Local })}
	case "namespace-uri":
		return function{0, 1, 0, naming(func(n *tree.Node) string { return n.Name().Space })}
	case "name":
		return function{0, 1, 0, naming((*tree.Node).WrittenName)}
	}
	return function{}
}

// stringFunction is §4.2.
func stringFunction(name string) function {
	switch name {
	case "string":
		return function{0, 1, 0, func(args []operand) Code { return stringCode(args[0].String) }}
	case "concat":
		return function{2, math.MaxInt, 0, concat}
	case "starts-with":
		return function{2, 2, 0, func(args []operand) Code { return boolCode(twoStrings(args, strings.HasPrefix)) }}
	case "contains":
		return function{2, 2, 0, func(args []operand) Code { return boolCode(twoStrings(args, strings.Contains)) }}
	case "substring-before":
		return function{2, 2, 0, func(args []operand) Code { return stringCode(twoStrings(args, before)) }}
	case "substring-after":
		return function{2, 2, 0, func(args []operand) Code { return stringCode(twoStrings(args, after)) }}
	case "substring":
		return function{2, 3, 0, substring}
	case "string-length":
		length := func(s string) float64 { return float64(utf8.RuneCountInString(s)) }
		return function{0, 1, 0, func(args []operand) Code { return numberCode(oneString(args, length)) }}
	case "normalize-space":
		return function{0, 1, 0, func(args []operand) Code { return stringCode(oneString(args, normalizeSpace)) }}
	case "translate":
		return function{3, 3, 0, translate}
	}
	return function{}
}

// boolFunction is §4.3.
func boolFunction(name string) function {
	switch name {
	case "boolean":
		return function{1, 1, 0, func(args []operand) Code { return boolCode(args[0].Bool) }}
	case "not":
		return function{1, 1, 0, not}
	case "true", "false":
		return function{0, 0, 0, func([]operand) Code { return constant(BoolValue(name == "true")) }}
	case "lang":
		return function{1, 1, readsNode, lang}
	}
	return function{}
}

// numberFunction is §4.4.
func numberFunction(name string) function {
	switch name {
	case "number":
		return function{0, 1, 0, func(args []operand) Code { return numberCode(args[0].Number) }}
	case "sum":
		return function{1, 1, 0, sum}
	case "floor":
		return function{1, 1, 0, func(args []operand) Code { return mapNumber(args[0].Number, math.Floor) }}
	case "ceiling":
		return function{1, 1, 0, func(args []operand) Code { return mapNumber(args[0].Number, math.Ceil) }}
	case "round":
		return function{1, 1, 0, func(args []operand) Code { return mapNumber(args[0].Number, Round) }}
	}
	return function{}
}

func not(args []operand) Code {
	test := args[0].Bool
	return boolCode(func(c *Context) (bool, error) {
		b, err := test(c)
		return !b, err
	})
}

func mapNumber(arg Number, f func(float64) float64) Code {
	return numberCode(func(c *Context) (float64, error) {
		x, err := arg(c)
		return f(x), err
	})
}

// Round is the function round (§4.4): halves go up, and the sign of zero is kept.
func Round(f float64) float64 {
	rounded := math.Floor(f)
	if f-rounded >= 0.5 {
		rounded++
	}
	return math.Copysign(rounded, f)
}
