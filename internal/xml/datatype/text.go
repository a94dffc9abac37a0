package datatype

import (
	"iter"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
)

// whiteSpace is a value of the whiteSpace facet; a greater one is stricter.
type whiteSpace uint8

const (
	preserveSpace whiteSpace = iota
	replaceSpace
	collapseSpace
)

func (w whiteSpace) apply(s string) string {
	switch w {
	case replaceSpace:
		return strings.Map(func(r rune) rune {
			if isSpace(r) {
				return ' '
			}
			return r
		}, s)
	case collapseSpace:
		return collapse(s)
	}
	return s
}

func isSpace(r rune) bool { return r == ' ' || r == '\t' || r == '\n' || r == '\r' }

func words(s string) iter.Seq[string] { return strings.FieldsFuncSeq(s, isSpace) }

// collapse trims s and makes each run of white space one space. It allocates
// only if something changes between the words.
func collapse(s string) string {
	s = tree.TrimSpace(s)
	for i := range len(s) {
		if c := s[i]; c <= ' ' && isSpace(rune(c)) && (c != ' ' || s[i-1] == ' ') {
			return strings.Join(strings.FieldsFunc(s, isSpace), " ")
		}
	}
	return s
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isHex(c byte) bool    { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }

// cutDigits splits s after its leading digits.
func cutDigits(s string) (digits, rest string) {
	i := 0
	for i < len(s) && isDigit(s[i]) {
		i++
	}
	return s[:i], s[i:]
}

func isName(s string) bool      { return tree.IsNCName(strings.ReplaceAll(s, ":", "_")) }
func isNameToken(s string) bool { return s != "" && isName("_"+s) }

// isLanguage matches [a-zA-Z]{1,8}(-[a-zA-Z0-9]{1,8})*.
func isLanguage(s string) bool {
	first := true
	for part := range strings.SplitSeq(s, "-") {
		if part == "" || len(part) > 8 {
			return false
		}
		for i := range len(part) {
			if !isLetter(part[i]) && (first || !isDigit(part[i])) {
				return false
			}
		}
		first = false
	}
	return true
}

// isURI reports whether s is a URI reference once the characters that XLink
// §5.4 escapes are escaped. That leaves the rules for %, # and the scheme.
func isURI(s string) bool {
	for i := range len(s) {
		if s[i] == '%' && (i+2 >= len(s) || !isHex(s[i+1]) || !isHex(s[i+2])) {
			return false
		}
	}
	if strings.Count(s, "#") > 1 {
		return false
	}
	end := strings.IndexAny(s, ":/?#")
	if end < 0 || s[end] != ':' {
		return true
	}
	for i := range end {
		if c := s[i]; !isLetter(c) && !isDigit(c) && c != '+' && c != '-' && c != '.' {
			return false
		}
	}
	return isLetter(s[0]) && end+1 < len(s)
}

func isHexBinary(s string) bool {
	for i := range len(s) {
		if !isHex(s[i]) {
			return false
		}
	}
	return len(s)%2 == 0
}
