package xpath

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/tutti/tutti/internal/xml/tree"
)

// maxString bounds the result of concat, the one function that can give more
// than it is given: doubling a string in a loop must fail, not exhaust memory.
const maxString = 64 << 20

func oneString[T any](args []operand, f func(string) T) func(*Context) (T, error) {
	arg := args[0].String
	return func(c *Context) (T, error) {
		s, err := c.scanning(arg)
		return f(s), err
	}
}

func twoStrings[T any](args []operand, f func(a, b string) T) func(*Context) (T, error) {
	first, second := args[0].String, args[1].String
	return func(c *Context) (result T, err error) {
		a, err := c.scanning(first)
		if err != nil {
			return result, err
		}
		b, err := second(c)
		return f(a, b), err
	}
}

func stringsOf(args []operand) []String {
	list := make([]String, len(args))
	for i, arg := range args {
		list[i] = arg.String
	}
	return list
}

func concat(args []operand) Code {
	parts := stringsOf(args)
	return stringCode(func(c *Context) (string, error) {
		texts, length := make([]string, 0, 8), 0
		for _, part := range parts {
			s, err := part(c)
			if err != nil {
				return "", err
			}
			if length += len(s); length > maxString {
				return "", fmt.Errorf("concat() would pass the limit of %d MB for a string", maxString>>20)
			}
			texts = append(texts, s)
		}
		if !c.Budget.Spend(length / bytesPerCopy) {
			return "", ErrBudget
		}
		return strings.Join(texts, ""), nil
	})
}

func before(s, separator string) string {
	if head, _, found := strings.Cut(s, separator); found {
		return head
	}
	return ""
}

func after(s, separator string) string {
	_, tail, _ := strings.Cut(s, separator)
	return tail
}

func substring(args []operand) Code {
	text, from := args[0].String, args[1].Number
	var length Number
	if len(args) == 3 {
		length = args[2].Number
	}
	return stringCode(func(c *Context) (string, error) {
		s, err := c.scanning(text)
		if err != nil {
			return "", err
		}
		start, err := from(c)
		start, end := Round(start), math.Inf(1)
		if err == nil && length != nil {
			end, err = length(c)
			end = start + Round(end)
		}
		return between(s, start, end), err
	})
}

// between returns the characters at positions p, counted from 1, for which
// start <= p < end.
func between(s string, start, end float64) string {
	if start = max(start, 1); start < end { // not so if either is NaN
		s = s[skipCharacters(s, start-1):]
		return s[:skipCharacters(s, end-start)]
	}
	return ""
}

// skipCharacters returns the offset that follows the first n characters.
func skipCharacters(s string, n float64) int {
	if n < float64(len(s)) {
		left := int(n)
		for i := range s {
			if left == 0 {
				return i
			}
			left--
		}
	}
	return len(s)
}

func isSpaceRune(r rune) bool { return r < utf8.RuneSelf && isSpace(byte(r)) }

func normalizeSpace(s string) string {
	s = tree.TrimSpace(s)
	if !strings.ContainsAny(s, "\t\n\r") && !strings.Contains(s, "  ") {
		return s
	}
	return strings.Join(strings.FieldsFunc(s, isSpaceRune), " ")
}

func translate(args []operand) Code {
	parts := stringsOf(args)
	return stringCode(func(c *Context) (_ string, err error) {
		var texts [3]string
		for i, part := range parts {
			if texts[i], err = c.scanning(part); err != nil {
				return "", err
			}
		}
		var t translation
		t.define(texts[1], texts[2])
		return strings.Map(t.apply, texts[0]), nil
	})
}

// translation maps characters to others, or to -1 to drop them. Zero, which is
// no XML character, leaves one as it is.
type translation struct {
	ascii [utf8.RuneSelf]rune
	other map[rune]rune
}

func (t *translation) define(from, to string) {
	for _, r := range from {
		with, size := utf8.DecodeRuneInString(to)
		if to = to[size:]; size == 0 {
			with = -1
		}
		switch {
		case t.lookup(r) != 0: // the first occurrence counts
		case r < utf8.RuneSelf:
			t.ascii[r] = with
		case t.other == nil:
			t.other = map[rune]rune{r: with}
		default:
			t.other[r] = with
		}
	}
}

func (t *translation) lookup(r rune) rune {
	if r < utf8.RuneSelf {
		return t.ascii[r]
	}
	return t.other[r]
}

func (t *translation) apply(r rune) rune {
	if with := t.lookup(r); with != 0 {
		return with
	}
	return r
}
