package xpath

import (
	"strings"
	"unicode/utf8"

	"github.com/tutti/tutti/internal/xml/tree"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	badToken           // text is the complaint
	symbolToken
	nameToken // a QName or prefix:*
	variableToken
	literalToken
	numberToken
)

// token is a lexical unit. Whether a name is an operator, an axis or a
// function (XPath 1.0 §3.7) is left to the parser, which knows what it expects.
type token struct {
	kind     tokenKind
	pos, end int
	text     string // without the quotes of a literal or the dollar of a variable
}

func (t token) is(symbol string) bool { return t.kind == symbolToken && t.text == symbol }

func (t token) qname() QName {
	if prefix, local, ok := strings.Cut(t.text, ":"); ok {
		return QName{prefix, local}
	}
	return QName{Local: t.text}
}

// scan returns the first token at or after offset i.
func scan(src string, i int) token {
	for i < len(src) && isSpace(src[i]) {
		i++
	}
	rest := src[i:]
	made := func(kind tokenKind, length int) token { return token{kind, i, i + length, rest[:length]} }
	bad := func(complaint string) token { return token{badToken, i, len(src), complaint} }
	if rest == "" {
		return made(endToken, 0)
	}
	if n := numberLength(rest); n > 0 {
		return made(numberToken, n)
	}
	switch rest[:min(2, len(rest))] {
	case "//", "::", "..", "!=", "<=", ">=":
		return made(symbolToken, 2)
	}
	switch rest[0] {
	case '(', ')', '[', ']', '.', '@', ',', '/', '|', '+', '-', '=', '<', '>', '*':
		return made(symbolToken, 1)
	case '"', '\'':
		text, _, closed := strings.Cut(rest[1:], rest[:1])
		if !closed {
			return bad("the string has no closing quote")
		}
		return token{literalToken, i, i + len(text) + 2, text}
	case '$':
		n := qnameLength(rest[1:])
		if n == 0 {
			return bad(`expected a variable name after "$"`)
		}
		return token{variableToken, i, i + 1 + n, rest[1 : 1+n]}
	}
	if n := ncnameLength(rest); n > 0 && strings.HasPrefix(rest[n:], ":*") {
		return made(nameToken, n+2)
	}
	if n := qnameLength(rest); n > 0 {
		return made(nameToken, n)
	}
	_, size := utf8.DecodeRuneInString(rest)
	return made(symbolToken, size) // no rule takes it, so the parser reports it
}

// numberLength measures the Number (§3.7) that s starts with, if any.
func numberLength(s string) int {
	n := digitsLength(s)
	if n < len(s) && s[n] == '.' {
		if fraction := digitsLength(s[n+1:]); n+fraction > 0 {
			return n + 1 + fraction
		}
	}
	return n
}

func digitsLength(s string) int {
	n := 0
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return n
}

func qnameLength(s string) int {
	n := ncnameLength(s)
	if n > 0 && n < len(s) && s[n] == ':' {
		if local := ncnameLength(s[n+1:]); local > 0 {
			return n + 1 + local
		}
	}
	return n
}

func ncnameLength(s string) int {
	for i, r := range s {
		name := string(r)
		if i > 0 {
			name = "_" + name // digits and some marks may follow, but not start
		}
		if r == utf8.RuneError || !tree.IsNCName(name) {
			return i
		}
	}
	return len(s)
}

func isSpace(b byte) bool { return b == ' ' || b == '\t' || b == '\n' || b == '\r' }
