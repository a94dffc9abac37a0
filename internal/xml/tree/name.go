package tree

import (
	"unicode"
	"unicode/utf8"
)

// The namespaces that Namespaces in XML 1.0 §3 reserves.
const (
	XMLNamespace   = "http://www.w3.org/XML/1998/namespace"
	XMLNSNamespace = "http://www.w3.org/2000/xmlns/"
)

// Name is an expanded name: a namespace, which may be empty, and a local part.
type Name struct{ Space, Local string }

// String returns {space}local, or just local for a name in no namespace.
func (n Name) String() string {
	if n.Space == "" {
		return n.Local
	}
	return "{" + n.Space + "}" + n.Local
}

// A tag is a name with the prefix that it was written with. Nodes share tags.
type tag struct {
	Name
	prefix string
}

// nameless is the tag of every node that has no name.
var nameless = &tag{}

func (t *tag) is(name Name) bool { return t.Local == name.Local && t.Space == name.Space }

// IsNCName reports whether s is an XML name without a colon.
func IsNCName(s string) bool { return s != "" && ncNameEnd(s, 0) == len(s) }

// IsSpace reports whether s holds nothing but XML white space.
func IsSpace(s string) bool { return spaceEnd(s, 0) == len(s) }

// TrimSpace returns s without leading and trailing XML white space.
func TrimSpace(s string) string {
	s = s[spaceEnd(s, 0):]
	for s != "" && isSpace(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return s
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r') }

// spaceEnd returns the end of the white space that starts at s[i].
func spaceEnd(s string, i int) int {
	for i < len(s) && isSpace(s[i]) {
		i++
	}
	return i
}

// IsChar reports whether XML 1.0 §2.2 allows r in a document.
func IsChar(r rune) bool {
	if r < ' ' {
		return r == '\t' || r == '\n' || r == '\r'
	}
	return r <= 0xD7FF || 0xE000 <= r && r <= 0xFFFD || 0x10000 <= r && r <= unicode.MaxRune
}

// isNameStart is NameStartChar of XML 1.0 §2.3, without the colon.
func isNameStart(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || r == '_' ||
		0xC0 <= r && r <= 0x2FF && r != 0xD7 && r != 0xF7 ||
		0x370 <= r && r <= 0x1FFF && r != 0x37E ||
		r == 0x200C || r == 0x200D || 0x2070 <= r && r <= 0x218F ||
		0x2C00 <= r && r <= 0x2FEF || 0x3001 <= r && r <= 0xD7FF ||
		0xF900 <= r && r <= 0xFDCF || 0xFDF0 <= r && r <= 0xFFFD ||
		0x10000 <= r && r <= 0xEFFFF
}

// isNameChar is NameChar of XML 1.0 §2.3, without the colon.
func isNameChar(r rune) bool {
	return isNameStart(r) || '0' <= r && r <= '9' || r == '-' || r == '.' ||
		r == 0xB7 || 0x300 <= r && r <= 0x36F || r == 0x203F || r == 0x2040
}

// asciiName says which bytes are, by themselves, a name character.
var asciiName = func() (is [256]bool) {
	for c := range rune(utf8.RuneSelf) {
		is[c] = isNameChar(c)
	}
	return is
}()

// asciiNameEnd is ncNameEnd, but stops at the first character outside ASCII.
func asciiNameEnd(s string, i int) int {
	// Of the ASCII name characters, those that cannot start a name sort first.
	if uint(i) < uint(len(s)) && s[i] > '9' {
		for uint(i) < uint(len(s)) && asciiName[s[i]] {
			i++
		}
	}
	return i
}

// ncNameEnd returns the end of the NCName that starts at s[start], or start
// if none does.
func ncNameEnd(s string, start int) int {
	i := asciiNameEnd(s, start)
	for i < len(s) && (s[i] >= utf8.RuneSelf || i > start && asciiName[s[i]]) {
		r, size := utf8.DecodeRuneInString(s[i:])
		if r == utf8.RuneError && size == 1 || !isNameChar(r) || i == start && !isNameStart(r) {
			break
		}
		i += size
	}
	return i
}
