package xpath

import (
	"iter"
	"math"
	"strconv"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
)

// Type is the type of a value, or what is known of an expression's type.
type Type uint8

// The types of XPath 1.0 §1.
const (
	AnyType Type = iota // known only when the expression runs
	BoolType
	NumberType
	StringType
	NodesType
)

// String returns the standard's name for the type.
func (t Type) String() string {
	return [...]string{"value", "boolean", "number", "string", "node-set"}[t]
}

// Value is the result of an expression. Its methods convert as the functions
// boolean, number and string do. The zero Value has AnyType, and converts as an
// empty node-set does. The representation is hidden so that it can take more
// types.
type Value struct {
	typ    Type
	number float64
	text   string
	nodes  []tree.Cursor
	name   *tree.Name
}

// BoolValue returns a boolean.
func BoolValue(b bool) Value { return Value{typ: BoolType, number: boolNumber(b)} }

// NumberValue returns a number.
func NumberValue(f float64) Value { return Value{typ: NumberType, number: f} }

// StringValue returns a string.
func StringValue(s string) Value { return Value{typ: StringType, text: s} }

// NodesValue returns a node-set. The nodes must be distinct and in document
// order.
func NodesValue(nodes []tree.Cursor) Value { return Value{typ: NodesType, nodes: nodes} }

// Type returns the type of v.
func (v Value) Type() Type { return v.typ }

// Nodes returns the members of a node-set, and nil for any other value.
func (v Value) Nodes() []tree.Cursor { return v.nodes }

// QName returns the expanded name of a string that is an xs:QName of XPath 2.0.
func (v Value) QName() (tree.Name, bool) {
	if v.name == nil {
		return tree.Name{}, false
	}
	return *v.name, true
}

// Bool converts v to a boolean (§4.3).
func (v Value) Bool() bool {
	switch v.typ {
	case BoolType, NumberType:
		return numberBool(v.number)
	case StringType:
		return v.text != ""
	default:
		return len(v.nodes) > 0
	}
}

// Number converts v to a number (§4.4).
func (v Value) Number() float64 {
	if v.typ == BoolType || v.typ == NumberType {
		return v.number
	}
	return ParseNumber(v.String())
}

// String converts v to a string (§4.2).
func (v Value) String() string {
	switch v.typ {
	case BoolType:
		return strconv.FormatBool(v.number != 0)
	case NumberType:
		return FormatNumber(v.number)
	case StringType:
		return v.text
	default:
		return firstText(v.nodes)
	}
}

// Strings yields the string-value of each member of a node-set, or any other
// value as one string.
func (v Value) Strings() iter.Seq[string] {
	return func(yield func(string) bool) {
		if v.typ != NodesType {
			yield(v.String())
			return
		}
		for _, n := range v.nodes {
			if !yield(n.Node().Text()) {
				return
			}
		}
	}
}

func firstText(nodes []tree.Cursor) string {
	if len(nodes) == 0 {
		return ""
	}
	return nodes[0].Node().Text()
}

func numberBool(f float64) bool { return f != 0 && !math.IsNaN(f) }

func boolNumber(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// maxExact is the bound below which a float64 holds every integer.
const maxExact = 1 << 53

// FormatNumber writes f as the function string does (§4.2): with no exponent,
// and with as many digits as tell it from every other number.
func FormatNumber(f float64) string {
	switch {
	case math.Abs(f) < maxExact && f == math.Trunc(f):
		return strconv.FormatInt(int64(f), 10)
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// ParseNumber reads s as the function number does (§4.4): a decimal with an
// optional minus sign and white space around it. Anything else is NaN.
func ParseNumber(s string) float64 {
	if f, ok := shortDecimal(s); ok {
		return f
	}
	s = tree.TrimSpace(s)
	digits := strings.TrimPrefix(s, "-")
	if digits == "" || numberLength(digits) != len(digits) {
		return math.NaN()
	}
	f, _ := strconv.ParseFloat(s, 64) // out of range, it gives the infinity that IEEE 754 asks for
	return f
}

// shortDecimal reads digits, with at most one point after the first, that are so few
// that both they and their scale are exact as a float64. The quotient of the two is
// then rounded correctly.
func shortDecimal(s string) (f float64, ok bool) {
	if s == "" || len(s) > 15 {
		return 0, false
	}
	var digits, scale int64
	for i := range len(s) {
		switch digit := s[i] - '0'; {
		case digit <= 9:
			digits, scale = digits*10+int64(digit), scale*10
		case s[i] == '.' && scale == 0 && i > 0:
			scale = 1
		default:
			return 0, false
		}
	}
	if scale == 0 {
		return float64(digits), true
	}
	return float64(digits) / float64(scale), true
}
