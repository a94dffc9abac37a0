package sample

import (
	"encoding/base64"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti/tutti/internal/xml/datatype"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// maxText bounds a text, whatever its facets ask for.
const maxText = 1000

// refers reports whether a value must name an element, which a guess does not.
func refers(t *xsd.Type) bool { return t.DerivesFrom("IDREF") || t.DerivesFrom("IDREFS") }

// value returns a text for the element or attribute of that name.
func (m *maker) value(name string, t *xsd.Type, given *xsd.Default) string {
	if given != nil {
		return given.Text
	}
	if t.Datatype.Role == datatype.ID {
		m.ids++
		name += strconv.Itoa(m.ids)
	}
	return text(name, t.Datatype)
}

// text returns the first guess that is valid, or else the first.
func text(name string, t *datatype.Type) string {
	var guesses []string
	for _, f := range t.Effective(datatype.Enumeration) {
		guesses = append(guesses, f.Value)
	}
	guesses = slices.Concat(guesses, plainGuesses(name, t), boundGuesses(t))
	for _, f := range t.Effective(datatype.Pattern) {
		guesses = append(guesses, match(f.Value))
	}
	valid := slices.IndexFunc(guesses, func(guess string) bool {
		_, err := t.Parse(guess, nil)
		return err == nil
	})
	return guesses[max(0, valid)]
}

func plainGuesses(name string, t *datatype.Type) []string {
	n := 1 // of items, characters or bytes
	for _, f := range slices.Concat(t.Effective(datatype.Length), t.Effective(datatype.MinLength)) {
		count, _ := datatype.ParseCount(f.Value)
		n = min(max(n, count), maxText)
	}
	switch {
	case t.Variety == datatype.List:
		return []string{strings.TrimSpace(strings.Repeat(text(name, t.Item)+" ", n))}
	case t.Variety == datatype.Union && len(t.Members) > 0:
		return []string{text(name, t.Members[0])}
	}
	switch t.Kind {
	case datatype.KindBoolean:
		return []string{"true"}
	case datatype.KindDecimal, datatype.KindFloat, datatype.KindDouble:
		return []string{"1", "0", "-1", "0.5"}
	case datatype.KindDuration:
		return []string{"PT1S"}
	case datatype.KindDateTime:
		return []string{"2030-01-01T00:00:00Z"}
	case datatype.KindTime:
		return []string{"12:00:00Z"}
	case datatype.KindDate:
		return []string{"2030-01-01"}
	case datatype.KindYearMonth, datatype.KindYear, datatype.KindMonthDay, datatype.KindDay, datatype.KindMonth:
		return []string{"2030-01", "2030", "--01-01", "---01", "--01"}
	case datatype.KindHexBinary:
		return []string{strings.Repeat("00", n)}
	case datatype.KindBase64Binary:
		return []string{base64.StdEncoding.EncodeToString(make([]byte, n))}
	case datatype.KindAnyURI:
		return []string{"urn:example:" + name}
	}
	return []string{name, "en", strings.Repeat("x", n)}
}

// boundGuesses returns the bounds of a type, and the numbers beside them.
func boundGuesses(t *datatype.Type) []string {
	var guesses []string
	for _, kind := range []datatype.FacetKind{datatype.MinInclusive, datatype.MinExclusive, datatype.MaxInclusive, datatype.MaxExclusive} {
		for _, f := range t.Effective(kind) {
			guesses = append(guesses, f.Value)
			if bound, err := strconv.ParseFloat(f.Value, 64); err == nil {
				guesses = append(guesses, strconv.FormatFloat(bound+1, 'f', -1, 64), strconv.FormatFloat(bound-1, 'f', -1, 64))
			}
		}
	}
	return guesses
}

// match returns a short text that matches a pattern. It reads that as Go would,
// which is right for all but a few, and the caller checks.
func match(pattern string) string {
	re, err := syntax.Parse(strings.NewReplacer(`\\`, `\\`, `\i`, "x", `\c`, "x", "$", `\$`).Replace(pattern), syntax.Perl)
	if err != nil {
		return ""
	}
	return string(appendMatch(nil, re))
}

func appendMatch(dst []rune, re *syntax.Regexp) []rune {
	switch re.Op {
	case syntax.OpLiteral:
		return append(dst, re.Rune...)
	case syntax.OpCharClass:
		return append(dst, memberOf(re.Rune))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return append(dst, 'x')
	case syntax.OpAlternate, syntax.OpCapture, syntax.OpPlus, syntax.OpStar:
		return appendMatch(dst, re.Sub[0])
	case syntax.OpRepeat:
		for i := 0; i < max(re.Min, min(re.Max, 1)) && len(dst) < maxText; i++ {
			dst = appendMatch(dst, re.Sub[0])
		}
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			dst = appendMatch(dst, sub)
		}
	}
	return dst
}

// memberOf picks a readable character from ranges, which come in pairs.
func memberOf(ranges []rune) rune {
	for _, r := range "A1a" {
		for pair := range slices.Chunk(ranges, 2) {
			if pair[0] <= r && r <= pair[1] {
				return r
			}
		}
	}
	if len(ranges) == 0 {
		return 'x'
	}
	return max(ranges[0], ' ')
}
