package xslt

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tutti/tutti/internal/xml/xpath"
)

// listFormat writes the list of numbers that xsl:number finds (XSLT 1.0 §7.7.1).
type listFormat struct {
	prefix, suffix string
	tokens         []formatToken // never empty
}

type formatToken struct {
	separator string // before the number, unless that is the first
	write     func(int64) string
}

// parseListFormat takes format, letter-value, grouping-separator and grouping-size.
func parseListFormat(values []string) (listFormat, error) {
	g := grouping{separator: values[2]}
	if size := xpath.Round(xpath.ParseNumber(values[3])); size >= 1 {
		g.size = int(min(size, math.MaxInt32))
	}
	var f listFormat
	var rest, token string
	f.prefix, rest = span(values[0], false)
	for separator := "."; rest != ""; separator = f.suffix {
		token, rest = span(rest, true)
		f.suffix, rest = span(rest, false)
		f.tokens = append(f.tokens, formatToken{separator, numbering(token, values[1] == "alphabetic", g)})
	}
	if f.tokens == nil {
		f.tokens, f.suffix = []formatToken{{".", numbering("1", false, g)}}, f.prefix
	}
	return f, nil
}

// span splits s after its leading characters that are, or are not, alphanumeric.
func span(s string, alphanumeric bool) (head, rest string) {
	rest = strings.TrimLeftFunc(s, func(r rune) bool { return unicode.In(r, unicode.L, unicode.N) == alphanumeric })
	return s[:len(s)-len(rest)], rest
}

func (f listFormat) write(numbers []int64) string {
	if len(numbers) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString(f.prefix)
	for i, n := range numbers {
		token := f.tokens[min(i, len(f.tokens)-1)]
		if i > 0 {
			b.WriteString(token.separator)
		}
		b.WriteString(token.write(n))
	}
	b.WriteString(f.suffix)
	return b.String()
}

// numbering returns the sequence that starts with token, or else that of "1".
func numbering(token string, alphabetic bool, g grouping) func(int64) string {
	switch {
	case token == "I" && !alphabetic:
		return roman
	case token == "i" && !alphabetic:
		return func(n int64) string { return strings.ToLower(roman(n)) }
	}
	if letters := []rune(alphabet(token)); len(letters) > 0 {
		return func(n int64) string { return lettered(n, letters) }
	}
	one, _ := utf8.DecodeLastRuneInString(token)
	zero, width := one-1, utf8.RuneCountInString(token)
	if !isZeroDigit(zero) || strings.TrimLeft(token, string(zero)) != string(one) {
		zero, width = '0', 1
	}
	return func(n int64) string { return g.write(padded(strconv.FormatInt(n, 10), width), zero) }
}

// isZeroDigit relies on Unicode's having each script's digits in a run from zero.
func isZeroDigit(r rune) bool {
	first := r
	for unicode.IsDigit(first - 1) {
		first--
	}
	return unicode.IsDigit(r) && (r-first)%10 == 0
}

func padded(digits string, width int) string {
	return strings.Repeat("0", max(0, width-len(digits))) + digits
}

// alphabet returns the letters of the sequence that starts with token, if any.
func alphabet(token string) string {
	for _, letters := range [...]string{
		"abcdefghijklmnopqrstuvwxyz",
		"αβγδεζηθικλμνξοπρστυφχψω",
		"абвгдежзиклмнопрстуфхцчшщыэюя",
		"アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヰヱヲン",
		"イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセス",
	} {
		for _, letters := range [...]string{letters, strings.ToUpper(letters)} {
			if first, _ := utf8.DecodeRuneInString(letters); token == string(first) {
				return letters
			}
		}
	}
	return ""
}

// lettered counts a, b … z, aa, ab.
func lettered(n int64, letters []rune) string {
	if n == 0 {
		return "0"
	}
	var word []rune
	for base := int64(len(letters)); n > 0; n = (n - 1) / base {
		word = append(word, letters[(n-1)%base])
	}
	slices.Reverse(word)
	return string(word)
}

func roman(n int64) string {
	if n == 0 || n >= 4000 {
		return strconv.FormatInt(n, 10)
	}
	var b strings.Builder
	symbols := [...]string{"M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I"}
	for i, value := range [...]int64{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1} {
		for ; n >= value; n -= value {
			b.WriteString(symbols[i])
		}
	}
	return b.String()
}

// grouping separates the digits of an integer. The zero grouping does not.
type grouping struct {
	separator string
	size      int
}

// write groups ASCII digits, and turns them into those that start at zero.
func (g grouping) write(digits string, zero rune) string {
	if g.size == 0 && zero == '0' {
		return digits
	}
	var b strings.Builder
	for i, d := range digits {
		if i > 0 && g.size > 0 && (len(digits)-i)%g.size == 0 {
			b.WriteString(g.separator)
		}
		b.WriteRune(d - '0' + zero)
	}
	return b.String()
}
