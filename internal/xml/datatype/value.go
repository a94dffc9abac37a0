package datatype

import (
	"cmp"
	"encoding/base64"
	"iter"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tutti/tutti/internal/xml/tree"
)

// Kind is a primitive type, and so a value space. Values of two kinds are
// never equal.
type Kind uint8

// The primitive types (Part 2 §3.2), after that of anySimpleType.
const (
	KindAny Kind = iota
	KindString
	KindBoolean
	KindDecimal
	KindFloat
	KindDouble
	KindDuration
	KindDateTime
	KindTime
	KindDate
	KindYearMonth
	KindYear
	KindMonthDay
	KindDay
	KindMonth
	KindHexBinary
	KindBase64Binary
	KindAnyURI
	KindQName
	KindNotation
	kindList
)

// String returns the local name of the primitive type.
func (k Kind) String() string {
	return [...]string{
		anySimpleType, "string", "boolean", "decimal", "float", "double", "duration", "dateTime", "time",
		"date", "gYearMonth", "gYear", "gMonthDay", "gDay", "gMonth", "hexBinary", "base64Binary",
		"anyURI", "QName", "NOTATION", "list",
	}[k]
}

func (k Kind) isOrdered() bool { return KindDecimal <= k && k <= KindMonth }

// Value is a member of a value space.
type Value struct {
	kind    Kind
	role    Role
	lexical string // with white space normalised

	decimal  decimal
	float    float64
	duration Duration
	moment   moment

	// A list keeps no items, so that a long one costs no memory.
	item  *Type
	scope *tree.Scope // of a list or a QName
}

// verdict is the outcome of reading a lexical form.
type verdict uint8

const (
	wellFormed verdict = iota
	malformed
	tooLarge
	unbound
)

func verdictOf(ok bool) verdict {
	if ok {
		return wellFormed
	}
	return malformed
}

// parse reads v.lexical as a value of v.kind.
func (v *Value) parse(scope *tree.Scope) (result verdict) {
	s, ok := v.lexical, true
	switch v.kind {
	case KindAny, KindString:
	case KindBoolean:
		ok = s == "true" || s == "false" || s == "1" || s == "0"
	case KindDecimal:
		v.decimal, ok = parseDecimal(s)
	case KindFloat, KindDouble:
		v.float, ok = parseFloat(s, v.floatBits())
	case KindDuration:
		v.duration, result = parseDuration(s)
		return result
	case KindHexBinary:
		ok = isHexBinary(s)
	case KindBase64Binary:
		_, err := base64.StdEncoding.Strict().DecodeString(strings.ReplaceAll(s, " ", ""))
		ok = err == nil
	case KindAnyURI:
		ok = isURI(s)
	case KindQName, KindNotation:
		v.scope = scope
		return checkQName(s, scope)
	default:
		v.moment, result = parseMoment(s, v.kind)
		return result
	}
	return verdictOf(ok)
}

func checkQName(s string, scope *tree.Scope) verdict {
	prefix, local, prefixed := strings.Cut(s, ":")
	if !tree.IsNCName(prefix) || prefixed && !tree.IsNCName(local) {
		return malformed
	}
	if _, err := scope.Resolve(s); err != nil {
		return unbound
	}
	return wellFormed
}

func (v *Value) floatBits() int {
	if v.kind == KindFloat {
		return 32
	}
	return 64
}

// Role returns the role of the type that the value, or an item of it, matched.
func (v *Value) Role() Role { return v.role }

// Atoms yields the items of a list, or else the value itself.
func (v Value) Atoms() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.kind != kindList {
			yield(v)
			return
		}
		var item Value
		for word := range words(v.lexical) {
			v.item.parse(&item, word, v.scope)
			if !yield(item) {
				return
			}
		}
	}
}

// Canonical returns a text that equal values share and unequal values of one
// kind do not. A whole number has no decimal point, a moment with a zone is in
// UTC, and a QName is {space}local.
func (v *Value) Canonical() string {
	switch v.kind {
	case KindAny, KindString, KindAnyURI:
		return v.lexical
	case KindBoolean:
		return strconv.FormatBool(v.lexical == "true" || v.lexical == "1")
	case KindDecimal:
		return v.decimal.canonical(v.lexical)
	case KindFloat, KindDouble:
		return formatFloat(v.float, v.floatBits())
	case KindDuration:
		return v.duration.String()
	case KindHexBinary:
		return strings.ToUpper(v.lexical)
	case KindBase64Binary:
		return strings.ReplaceAll(v.lexical, " ", "")
	case KindQName, KindNotation:
		name, _ := v.scope.Resolve(v.lexical) // parse has resolved it once
		return name.String()
	case kindList:
		var items []string
		for item := range v.Atoms() {
			items = append(items, item.Canonical())
		}
		return strings.Join(items, " ")
	}
	return v.moment.format(v.kind)
}

// Key is comparable, and the same for two values just when they are equal.
type Key struct {
	kind  Kind
	text  string
	kinds string // of the items of a list
}

// StringKey returns the key of an xsd:string.
func StringKey(s string) Key { return Key{kind: KindString, text: s} }

// Append returns the key of a sequence of values: those of k, which is zero
// for none, and then next.
func (k Key) Append(next Key) Key {
	k.text += next.text + "\x00" // no XML text holds a NUL
	k.kinds += string(rune(next.kind)) + next.kinds
	return k
}

// String returns the canonical form of the value whose key it is.
func (k Key) String() string { return k.text }

// Key returns the identity of the value.
func (v *Value) Key() Key {
	switch v.kind {
	case KindAny:
		return StringKey(v.lexical)
	case kindList:
		var kinds []byte
		for item := range v.Atoms() {
			kinds = append(kinds, byte(item.kind))
		}
		return Key{kindList, v.Canonical(), string(kinds)}
	}
	return Key{kind: v.kind, text: v.Canonical()}
}

// length returns what the length facets measure; a QName has no length.
func (v *Value) length() (n int, ok bool) {
	s := v.lexical
	switch v.kind {
	case KindQName, KindNotation:
		return 0, false
	case KindHexBinary:
		return len(s) / 2, true
	case KindBase64Binary:
		return (len(s) - strings.Count(s, " ") - strings.Count(s, "=")) * 3 / 4, true
	case kindList:
		return strings.Count(s, " ") + min(len(s), 1), true
	}
	return utf8.RuneCountInString(s), true
}

// order is the relation of two values in a partial order. Its values are
// bits, so that a set of them is a mask.
type order uint8

const (
	less order = 1 << iota
	equal
	greater
	unordered
)

func orderOf(c int) order { return less << (c + 1) }

// compare orders two values of one ordered kind.
func compare(a, b *Value) order {
	switch a.kind {
	case KindDecimal:
		return orderOf(a.decimal.compare(b.decimal))
	case KindFloat, KindDouble:
		if math.IsNaN(a.float) != math.IsNaN(b.float) {
			return unordered
		}
		return orderOf(cmp.Compare(a.float, b.float))
	case KindDuration:
		return a.duration.compare(b.duration)
	}
	return a.moment.compare(b.moment)
}
