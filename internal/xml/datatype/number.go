package datatype

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

// decimal is a number of any size, as parts of its lexical form.
type decimal struct {
	negative bool   // never for zero
	whole    string // without leading zeros
	fraction string // without trailing zeros
}

func cutSign(s string) (negative bool, rest string) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[0] == '-', s[1:]
	}
	return false, s
}

func parseDecimal(s string) (d decimal, ok bool) {
	d.negative, s = cutSign(s)
	d.whole, s = cutDigits(s)
	if s != "" && s[0] == '.' {
		d.fraction, s = cutDigits(s[1:])
	}
	if s != "" || d.whole == "" && d.fraction == "" {
		return decimal{}, false
	}
	d.whole = strings.TrimLeft(d.whole, "0")
	d.fraction = strings.TrimRight(d.fraction, "0")
	d.negative = d.negative && d.digits() > 0
	return d, true
}

func (d decimal) digits() int { return len(d.whole) + len(d.fraction) }

func (d decimal) compare(e decimal) int {
	sign := 1
	if d.negative {
		sign = -1
	}
	switch {
	case d.negative != e.negative:
		return sign
	case len(d.whole) != len(e.whole):
		return sign * cmp.Compare(len(d.whole), len(e.whole))
	}
	return sign * cmp.Or(strings.Compare(d.whole, e.whole), strings.Compare(d.fraction, e.fraction))
}

// canonical returns the shortest form of d, which is lexical itself if that
// has nothing to spare.
func (d decimal) canonical(lexical string) string {
	var sign, point string
	if d.negative {
		sign = "-"
	}
	if d.fraction != "" {
		point = "."
	}
	if d.whole != "" && len(lexical) == len(sign)+len(point)+d.digits() {
		return lexical
	}
	return sign + cmp.Or(d.whole, "0") + point + d.fraction
}

// parseFloat reads a float or a double. One that is too large is infinite.
func parseFloat(s string, bits int) (float64, bool) {
	switch s {
	case "INF":
		return math.Inf(1), true
	case "-INF":
		return math.Inf(-1), true
	case "NaN":
		return math.NaN(), true
	}
	mantissa := s
	if i := strings.IndexAny(s, "eE"); i >= 0 {
		mantissa = s[:i]
		_, exponent := cutSign(s[i+1:])
		if digits, rest := cutDigits(exponent); digits == "" || rest != "" {
			return 0, false
		}
	}
	if _, ok := parseDecimal(mantissa); !ok {
		return 0, false
	}
	f, _ := strconv.ParseFloat(s, bits) // only a range error is left
	return f, true
}

func formatFloat(f float64, bits int) string {
	switch {
	case f == 0: // XSD 1.0 has one zero
		return "0"
	case math.IsInf(f, 1):
		return "INF"
	case math.IsInf(f, -1):
		return "-INF"
	case math.Abs(f) >= 1e-6 && math.Abs(f) < 1e21:
		return strconv.FormatFloat(f, 'f', -1, bits)
	}
	return strconv.FormatFloat(f, 'E', -1, bits)
}

// ParseCount reads an xsd:nonNegativeInteger. One past the range of an int32
// counts as the greatest, which no document can reach.
func ParseCount(s string) (n int, ok bool) {
	s = collapse(s)
	d, ok := parseDecimal(s)
	if !ok || d.negative || !hasNoPoint(s) {
		return 0, false
	}
	return int(saturated(d.whole, math.MaxInt32)), true
}

// saturated returns the value of a string of digits, or limit if that is less.
func saturated(digits string, limit int64) int64 {
	var n int64
	for i := range len(digits) {
		if n = n*10 + int64(digits[i]-'0'); n >= limit {
			return limit
		}
	}
	return n
}
