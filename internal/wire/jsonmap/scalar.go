package jsonmap

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/xml/datatype"
	"github.com/tutti/tutti/internal/xml/tree"
)

// kindOf returns the JSON type of a simple type. A union is a string.
func kindOf(t *datatype.Type) Kind {
	switch {
	case t.Variety == datatype.List:
		return Array
	case t.Variety == datatype.Union:
		return String
	case t.Kind == datatype.KindBoolean:
		return Bool
	case t.Kind == datatype.KindDecimal, isFloat(t):
		return Number
	}
	return String
}

func isFloat(t *datatype.Type) bool {
	return t.Kind == datatype.KindFloat || t.Kind == datatype.KindDouble
}

func isInteger(t *datatype.Type) bool {
	return t != nil && (t.Builtin == "integer" || isInteger(t.Base))
}

// isUnbounded reports whether a float's text is one that JSON has no number for.
func isUnbounded(text string) bool { return text == "INF" || text == "-INF" || text == "NaN" }

// text returns the lexical form of a scalar. A QName adds its prefix to scope.
func (d *decoder) text(v *Value, t *datatype.Type, scope **tree.Scope) (string, error) {
	want := kindOf(t)
	loose := d.mode != Strict || t.Variety == datatype.Union || t.Kind == datatype.KindAny && want == String
	switch {
	case v.Kind == Array && want == Array:
		return d.list(v, t.Item, scope)
	case v.Kind == want:
	case v.Kind == String && isFloat(t) && isUnbounded(v.Text):
	case !loose || v.Kind == Null || v.Kind >= Array:
		return "", d.errorf(v, "expected %s, found %s", want, v.describe())
	}
	switch {
	case v.Kind == Number && want == Number:
		return d.number(v, t)
	case t.Kind == datatype.KindQName && strings.HasPrefix(v.Text, "{"):
		name, _ := nameOf(v.Text, "")
		return d.qname(name, scope), nil
	}
	if i := strings.IndexFunc(v.Text, isForbidden); i >= 0 && d.mode != Foreign {
		r, _ := utf8.DecodeRuneInString(v.Text[i:])
		return "", d.errorf(v, "XML cannot hold the character %U", r)
	}
	return v.Text, nil
}

// isForbidden follows XML 1.0 §2.2.
func isForbidden(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF
}

func (d *decoder) list(v *Value, item *datatype.Type, scope **tree.Scope) (string, error) {
	texts := make([]string, len(v.Items))
	for i, it := range v.Items {
		var err error
		if texts[i], err = d.text(it, item, scope); err != nil {
			return "", err
		}
		if texts[i] == "" || strings.ContainsAny(texts[i], " \t\r\n") {
			return "", d.errorf(it, "an item of this list cannot be empty or hold a space")
		}
	}
	return strings.Join(texts, " "), nil
}

func (d *decoder) qname(name tree.Name, scope **tree.Scope) string {
	if name.Space == "" {
		return name.Local
	}
	prefix, bound := (*scope).PrefixOf(name.Space)
	if !bound {
		d.prefixes++
		prefix = "q" + strconv.Itoa(d.prefixes)
		*scope = (*scope).Bind(prefix, name.Space)
	}
	return prefix + ":" + name.Local
}

func (d *decoder) number(v *Value, t *datatype.Type) (string, error) {
	text, ok := WithoutExponent(v.Text)
	if !ok && !isFloat(t) {
		return "", d.errorf(v, "the exponent is past the limit of %d", config.MaxJSONExponent)
	}
	if whole, fraction, ok := strings.Cut(text, "."); ok && strings.Trim(fraction, "0") == "" && isInteger(t) {
		return whole, nil
	}
	return text, nil
}

// WithoutExponent moves the point of a JSON number in place of its exponent, which
// neither xsd:decimal nor XPath 1.0 can read. If the exponent is past
// [config.MaxJSONExponent], it returns the number as it is, and false.
func WithoutExponent(number string) (string, bool) {
	i := strings.IndexAny(number, "eE")
	if i < 0 {
		return number, true
	}
	exponent, err := strconv.Atoi(number[i+1:])
	if err != nil || exponent < -config.MaxJSONExponent || exponent > config.MaxJSONExponent {
		return number, false
	}
	return movePoint(number[:i], exponent), true
}

func movePoint(number string, by int) string {
	digits, negative := strings.CutPrefix(number, "-")
	whole, fraction, _ := strings.Cut(digits, ".")
	point := len(whole) + by
	digits = strings.Repeat("0", max(0, -point)) + whole + fraction + strings.Repeat("0", max(0, by-len(fraction)))
	return string(appendDigits(nil, negative, digits[:max(0, point)], digits[max(0, point):]))
}

func appendDigits(dst []byte, negative bool, whole, fraction string) []byte {
	if negative {
		dst = append(dst, '-')
	}
	if whole = strings.TrimLeft(whole, "0"); whole == "" {
		whole = "0"
	}
	if dst = append(dst, whole...); fraction != "" {
		dst = append(append(dst, '.'), fraction...)
	}
	return dst
}

// appendScalar writes a text as the JSON type of t or, if it is no value of that
// type, as a string.
func appendScalar(dst []byte, text string, t *datatype.Type, scope *tree.Scope) []byte {
	trimmed := tree.TrimSpace(text)
	switch kindOf(t) {
	case Array:
		dst = append(dst, '[')
		for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r <= ' ' }) {
			dst = appendScalar(separate(dst), item, t.Item, scope)
		}
		return append(dst, ']')
	case Bool:
		if truth := trimmed == "true" || trimmed == "1"; truth || trimmed == "false" || trimmed == "0" {
			return strconv.AppendBool(dst, truth)
		}
	case Number:
		if number, ok := appendNumber(dst, trimmed); ok {
			return number
		}
	default:
		if t.Kind != datatype.KindQName {
			break
		}
		if name, err := scope.Resolve(text); err == nil {
			text = name.String()
		}
	}
	return appendString(dst, text)
}

// appendNumber writes what XML Schema allows and JSON does not, such as +007 or
// .5, with the same digits.
func appendNumber(dst []byte, text string) ([]byte, bool) {
	exponent := ""
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		text, exponent = text[:i], text[i:]
		if digits := unsigned(exponent[1:]); digits == "" || !allDigits(digits) {
			return dst, false
		}
	}
	whole, fraction, _ := strings.Cut(unsigned(text), ".")
	if len(whole)+len(fraction) == 0 || !allDigits(whole) || !allDigits(fraction) {
		return dst, false
	}
	return append(appendDigits(dst, text[0] == '-', whole, fraction), exponent...), true
}

func unsigned(s string) string {
	if s != "" && (s[0] == '+' || s[0] == '-') {
		return s[1:]
	}
	return s
}

func allDigits(s string) bool { return strings.Trim(s, "0123456789") == "" }

// appendString escapes "<" too, so that no browser can take the JSON for a page.
func appendString(dst []byte, s string) []byte {
	dst = append(dst, '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r == '\n':
			dst = append(dst, `\n`...)
		case r < ' ' || r == '<':
			dst = fmt.Appendf(dst, `\u%04x`, r)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}

// separate writes a comma, unless an object or array has just begun.
func separate(dst []byte) []byte {
	if last := dst[len(dst)-1]; last == '{' || last == '[' {
		return dst
	}
	return append(dst, ',')
}

func appendKey(dst []byte, key string) []byte { return append(appendString(separate(dst), key), ':') }
