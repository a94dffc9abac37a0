package xpath

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/xml/tree"
)

type itemKind uint8

const (
	untypedItem itemKind = iota
	nodeItem
	qnameItem
	stringItem
	boolItem
	decimalItem // integers too
	doubleItem
	durationItem
	dateTimeItem
	dateItem
	timeItem
)

func (k itemKind) String() string {
	return [...]string{"untypedAtomic", "node", "QName", "string", "boolean", "decimal", "double", "duration", "dateTime", "date", "time"}[k]
}

func (k itemKind) textual() bool { return k <= stringItem }
func (k itemKind) numeric() bool { return k == decimalItem || k == doubleItem }
func (k itemKind) moment() bool  { return k >= dateTimeItem }

// An item is a node or an atomic value of XPath 2.0.
type item struct {
	kind    itemKind
	zoned   bool // of a moment; one without a zone is in UTC
	node    tree.Cursor
	text    string
	name    *tree.Name // of a QName, whose text is as it was written
	double  float64    // of a boolean too
	decimal *big.Rat
	moment  time.Time
	// A duration has months or microseconds, or both with one sign.
	months, micros int64
}

// A sequence is a value of XPath 2.0. Nobody changes one that they were given.
type sequence []item

func nodeOf(n tree.Cursor) item    { return item{kind: nodeItem, node: n} }
func stringOf(s string) item       { return item{kind: stringItem, text: s} }
func boolOf(b bool) item           { return item{kind: boolItem, double: boolNumber(b)} }
func doubleOf(f float64) item      { return item{kind: doubleItem, double: f} }
func decimalOf(r *big.Rat) item    { return item{kind: decimalItem, decimal: r} }
func integerOf(n int64) item       { return decimalOf(big.NewRat(n, 1)) }
func one(i item) (sequence, error) { return sequence{i}, nil }

func nodeSequence(nodes []tree.Cursor) sequence {
	s := make(sequence, len(nodes))
	for i, n := range nodes {
		s[i] = nodeOf(n)
	}
	return s
}

// atom gives a node's text, untyped, and any other item as it is.
func (i item) atom() item {
	if i.kind == nodeItem {
		return item{kind: untypedItem, text: i.node.Node().Text()}
	}
	return i
}

// decimalPlaces is the precision of a quotient of decimals.
const decimalPlaces = 18

// String writes a double as XPath 1.0 does, with no exponent, so that it fits
// the integer and decimal fields that processes copy it to.
func (i item) String() string {
	switch i.kind {
	case nodeItem, untypedItem, qnameItem, stringItem:
		return i.atom().text
	case boolItem:
		return strconv.FormatBool(i.double != 0)
	case doubleItem:
		return strings.Replace(FormatNumber(i.double), "Infinity", "INF", 1)
	case decimalItem:
		places, _ := i.decimal.FloatPrec()
		return i.decimal.FloatString(places)
	default:
		return formatTemporal(i)
	}
}

// number converts as the function number does.
func (i item) number() float64 {
	switch i.kind {
	case boolItem, doubleItem:
		return i.double
	case decimalItem:
		f, _ := i.decimal.Float64()
		return f
	}
	f, _ := parseDouble(i.String())
	return f
}

func parseDouble(s string) (float64, bool) {
	s = tree.TrimSpace(s)
	if s != "INF" && s != "-INF" && s != "NaN" && strings.Trim(s, "0123456789+-.eE") != "" {
		return math.NaN(), false
	}
	f, err := strconv.ParseFloat(s, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return math.NaN(), false
	}
	return f, true
}

// truth is the effective boolean value (XPath 2.0 §2.4.3).
func (s sequence) truth() (bool, error) {
	switch {
	case len(s) == 0 || s[0].kind == nodeItem:
		return len(s) > 0, nil
	case len(s) > 1:
		return false, fmt.Errorf("a sequence of %d values is neither true nor false", len(s))
	case s[0].kind.textual():
		return s[0].text != "", nil
	case s[0].kind > doubleItem:
		return false, fmt.Errorf("a %s is neither true nor false", s[0].kind)
	}
	return numberBool(s[0].number()), nil
}

// text returns the first item as a string, or "".
func (s sequence) text() string {
	if len(s) == 0 {
		return ""
	}
	return s[0].String()
}

func (s sequence) number() float64 {
	if len(s) == 0 {
		return math.NaN()
	}
	return s[0].number()
}

func (s sequence) join(separator string) (string, error) {
	var b strings.Builder
	for i, it := range s {
		if i > 0 {
			b.WriteString(separator)
		}
		if b.WriteString(it.String()); b.Len() > maxText2 {
			return "", errTextLimit
		}
	}
	return b.String(), nil
}

// onlyNodes returns the items as nodes, and false if any is not one.
func (s sequence) onlyNodes() ([]tree.Cursor, bool) {
	nodes := make([]tree.Cursor, len(s))
	for i, it := range s {
		if nodes[i] = it.node; it.kind != nodeItem {
			return nil, false
		}
	}
	return nodes, true
}

// atomDocuments starts the document numbers of values that stand in for nodes.
const atomDocuments = math.MaxInt32 - maxSequence

// asNodes returns the items in their own order, with a text node for each value.
func (s sequence) asNodes() []tree.Cursor {
	nodes := make([]tree.Cursor, len(s))
	for i, it := range s {
		if nodes[i] = it.node; it.kind != nodeItem {
			nodes[i] = tree.NewCursor(tree.NewText(it.String()), atomDocuments+i)
		}
	}
	return nodes
}

// value returns s as the host sees it. A decimal that no float can hold is a
// string, and so keeps its digits.
func (s sequence) value() Value {
	if len(s) != 1 || s[0].kind == nodeItem {
		return NodesValue(s.asNodes())
	}
	switch i := s[0]; {
	case i.kind == boolItem:
		return BoolValue(i.double != 0)
	case i.kind == doubleItem, i.kind == decimalItem && FormatNumber(i.number()) == i.String():
		return NumberValue(i.number())
	}
	return Value{typ: StringType, text: s[0].String(), name: s[0].name}
}

// sequenceOf returns a value of XPath 1.0. A string is given the kind.
func sequenceOf(v Value, textKind itemKind) sequence {
	switch v.typ {
	case BoolType:
		return sequence{boolOf(v.Bool())}
	case StringType:
		if v.name != nil {
			textKind = qnameItem
		}
		return sequence{{kind: textKind, text: v.text, name: v.name}}
	case NumberType:
		if math.Abs(v.number) < maxExact && v.number == math.Trunc(v.number) {
			return sequence{integerOf(int64(v.number))}
		}
		return sequence{doubleOf(v.number)}
	default:
		return nodeSequence(v.nodes)
	}
}
