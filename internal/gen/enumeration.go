package gen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tutti/tutti/internal/xml/datatype"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// enumeration returns the values of t, as Decode gives them.
func enumeration(t *xsd.Type) []string {
	var values []string
	if t.Datatype != nil {
		space := whiteSpaceOf(t.Datatype)
		for _, f := range t.Datatype.Effective(datatype.Enumeration) {
			if v := space.apply(f.Value); !slices.Contains(values, v) {
				values = append(values, v)
			}
		}
	}
	return values
}

// constants declares the type of an enumeration with its values.
func (g *generator) constants(t *goType) {
	values := enumeration(t.source)
	named := nameConstants(g.names, t.name, values)
	g.line("type %s string\n", t.name)
	g.comment("The values of %s.", t.name)
	g.line("const (")
	for _, v := range values {
		g.line("%s %s = %q", named[v], t.name, v)
	}
	g.line(")\n")
}

// nameConstants returns the name for each value, whatever their order. Values that
// would share a name are spelled more fully, all but the plain one.
func nameConstants(taken names, prefix string, values []string) map[string]string {
	spellings := []func(string) string{
		func(v string) string { return spelled(v, false) },
		func(v string) string { return spelled(v, true) },
		func(v string) string { return spelled(v, true) + caseOf(v, values) },
	}
	named, left := map[string]string{}, slices.Sorted(slices.Values(values))
	for _, spell := range spellings {
		rivals := map[string][]string{}
		for _, v := range left {
			name := spell(v)
			rivals[name] = append(rivals[name], v)
		}
		for name, group := range rivals {
			if v, ok := plainest(name, group); ok && !taken[prefix+name] {
				named[v] = taken.claim(prefix + name)
			}
		}
		left = slices.DeleteFunc(left, func(v string) bool { return named[v] != "" })
	}
	for _, v := range left {
		named[v] = taken.claim(prefix + spelled(v, true) + "Value")
	}
	return named
}

// plainest returns the value that has the best right to a name, if one has.
func plainest(name string, values []string) (string, bool) {
	if slices.Contains(values, name) {
		return name, true
	}
	if len(values) > 1 {
		values = slices.DeleteFunc(slices.Clone(values), func(v string) bool { return v == "" || strings.ContainsFunc(v, isSymbol) })
	}
	if len(values) != 1 {
		return "", false
	}
	return values[0], true
}

// caseOf tells a value from those that differ from it only in case.
func caseOf(v string, values []string) string {
	switch upper, lower := strings.ToUpper(v), strings.ToLower(v); {
	case !slices.ContainsFunc(values, func(other string) bool { return other != v && strings.EqualFold(other, v) }):
		return ""
	case v == upper && v != lower:
		return "Upper"
	case v == lower && v != upper:
		return "Lower"
	}
	return ""
}

func isSymbol(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// spelled returns a value as part of an identifier, with words for all of its
// symbols, or only for those that do more than set words apart.
func spelled(v string, all bool) string {
	runes := []rune(v)
	all = all || !slices.ContainsFunc(runes, func(r rune) bool { return !isSymbol(r) })
	var name strings.Builder
	start := 0
	for i, r := range runes {
		if !isSymbol(r) {
			continue
		}
		before, after := runes[:i], runes[i+1:]
		if all || matters(before, r, after) {
			name.WriteString(camel(string(runes[start:i])) + symbolName(before, r, after))
			start = i + 1
		}
	}
	return cmp.Or(name.String()+camel(string(runes[start:])), "Empty")
}

// matters reports whether a value would read as another without one of its symbols.
func matters(before []rune, r rune, after []rune) bool {
	isWord := func(r rune) bool { return !isSymbol(r) }
	switch {
	case startsWithDigit(after) && len(before) > 0 && unicode.IsDigit(before[len(before)-1]):
		return true
	case strings.ContainsRune(`_,;'"()[]`, r) || unicode.IsSpace(r) || unicode.IsMark(r):
		return false
	case strings.ContainsRune("-./:", r):
		return !slices.ContainsFunc(before, isWord) || !slices.ContainsFunc(after, isWord) || isSign(before, r, after)
	}
	return true
}

func startsWithDigit(runes []rune) bool { return len(runes) > 0 && unicode.IsDigit(runes[0]) }

// isSign reports whether r is a minus, and no hyphen.
func isSign(before []rune, r rune, after []rune) bool {
	return r == '-' && (len(before) == 0 || len(after) == 0 || startsWithDigit(after) && isSymbol(before[len(before)-1]))
}

func symbolName(before []rune, r rune, after []rune) string {
	switch {
	case isSign(before, r, after):
		return "Minus"
	case r == '.' && startsWithDigit(after):
		return "Point"
	case r == '!' && len(after) > 0 && after[0] == '=':
		return "Not"
	}
	return cmp.Or(map[rune]string{
		' ': "Space", '!': "Exclamation", '"': "Quote", '#': "Hash", '$': "Dollar", '%': "Percent", '&': "And",
		'\'': "Apostrophe", '(': "OpenParen", ')': "CloseParen", '*': "Star", '+': "Plus", ',': "Comma", '-': "Dash",
		'.': "Dot", '/': "Slash", ':': "Colon", ';': "Semicolon", '<': "Less", '=': "Equal", '>': "Greater",
		'?': "Question", '@': "At", '[': "OpenBracket", '\\': "Backslash", ']': "CloseBracket", '^': "Caret",
		'_': "Underscore", '`': "Backquote", '{': "OpenBrace", '|': "Bar", '}': "CloseBrace", '~': "Tilde",
		'£': "Pound", '¥': "Yen", '€': "Euro", '°': "Degree",
	}[r], fmt.Sprintf("U%04X", r))
}
