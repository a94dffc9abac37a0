package xpath

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/tutti/tutti/internal/xml/datatype"
	"github.com/tutti/tutti/internal/xml/tree"
)

// A caster converts an item to one type (Functions and Operators §17).
type caster func(item) (item, error)

// casterFor returns the cast to a built-in type, or nil.
func casterFor(local string) caster {
	switch local {
	case "untypedAtomic":
		return func(i item) (item, error) { return item{kind: untypedItem, text: i.String()}, nil }
	case "string":
		return func(i item) (item, error) { return stringOf(i.String()), nil }
	case "dayTimeDuration", "yearMonthDuration":
		return func(i item) (item, error) { return durationPart(i, local == "yearMonthDuration") }
	case "float":
		local = "double"
	}
	for kind := boolItem; kind <= timeItem; kind++ {
		if kind.String() == local {
			return func(i item) (item, error) { return i.cast(kind) }
		}
	}
	t := datatype.Builtin(local)
	if t == nil || local == "QName" || local == "NOTATION" {
		return nil
	}
	return func(i item) (item, error) {
		result := stringOf(normalizeSpace(i.String()))
		if t.Kind == datatype.KindDecimal { // a kind of integer
			var err error
			if result, err = toInteger(i); err != nil {
				return i, err
			}
		}
		_, err := t.Parse(result.String(), nil)
		return result, err
	}
}

func toInteger(i item) (item, error) {
	if i.kind.textual() && strings.Contains(i.String(), ".") {
		return i, cannotCast(i, "integer")
	}
	i, err := i.cast(decimalItem)
	if err != nil {
		return i, err
	}
	return decimalOf(truncate(i.decimal)), nil
}

func truncate(r *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Quo(r.Num(), r.Denom())) }

func cannotCast(i item, to string) error { return fmt.Errorf("%.80q is not an xs:%s", i.String(), to) }

// cast converts to a kind that is not textual.
func (i item) cast(to itemKind) (item, error) {
	result, ok := i, i.kind == to
	switch text := tree.TrimSpace(i.String()); {
	case ok:
	case to >= durationItem:
		result, ok = castTemporal(i, to)
	case i.kind >= durationItem:
	case to == boolItem && i.kind.textual():
		result, ok = boolOf(text == "true" || text == "1"), text == "true" || text == "1" || text == "false" || text == "0"
	case to == boolItem:
		result, ok = boolOf(numberBool(i.number())), true
	case i.kind == boolItem:
		return integerOf(int64(i.double)).cast(to)
	case to == doubleItem:
		result = doubleOf(0)
		result.double, ok = parseDouble(text)
	default:
		result, ok = parseDecimal(text)
	}
	if !ok {
		return i, cannotCast(i, to.String())
	}
	return result, nil
}

func parseDecimal(s string) (item, bool) {
	digits := strings.TrimLeft(s, "+-")
	if digits == "" || len(s)-len(digits) > 1 || numberLength(digits) != len(digits) || len(s) > maxDecimalDigits {
		return item{}, false
	}
	r, ok := new(big.Rat).SetString(s)
	return decimalOf(r), ok
}
