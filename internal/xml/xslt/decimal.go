package xslt

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// decimalFormat is the symbols of format-number() (XSLT 1.0 §12.3).
type decimalFormat struct {
	point, group, minus, percent, perMille, zero, digit, separator rune
	infinity, nan                                                  string
}

func defaultDecimalFormat() *decimalFormat {
	return &decimalFormat{'.', ',', '-', '%', '‰', '0', '#', ';', "Infinity", "NaN"}
}

func (c *compiler) decimalFormat(e *element) {
	d := defaultDecimalFormat()
	for _, symbol := range []struct {
		attr string
		r    *rune
	}{
		{"decimal-separator", &d.point}, {"grouping-separator", &d.group}, {"minus-sign", &d.minus},
		{"percent", &d.percent}, {"per-mille", &d.perMille}, {"zero-digit", &d.zero}, {"digit", &d.digit},
		{"pattern-separator", &d.separator},
	} {
		if value, ok := e.attr(symbol.attr); utf8.RuneCountInString(value) == 1 {
			*symbol.r, _ = utf8.DecodeRuneInString(value)
		} else if ok {
			c.fail(e.attrPlace(symbol.attr), "%s must be one character", symbol.attr)
		}
	}
	if value, ok := e.attr("infinity"); ok {
		d.infinity = value
	}
	if value, ok := e.attr("NaN"); ok {
		d.nan = value
	}
	name := c.name(e, "name")
	if earlier := c.formats[name]; earlier != nil && *earlier != *d {
		c.fail(e.place, "this decimal format is already declared with other symbols")
	}
	c.formats[name] = d
}

// formatNumber is format-number().
func (s site) formatNumber(args []xpath.Code, call *xpath.Call) (xpath.Code, error) {
	symbols, fixed, err := s.decimalFormatOf(args, call)
	if err != nil {
		return xpath.Code{}, err
	}
	parse := func(c *xpath.Context) (*picture, error) {
		src, err := args[1].String(c)
		if err != nil {
			return nil, err
		}
		d, err := symbols(c)
		if err != nil {
			return nil, err
		}
		return d.parse(src)
	}
	if _, literal := call.Args[1].(*xpath.Literal); literal && fixed {
		parse, err = once(parse)
	}
	return formatted(args[0], parse), err
}

// FormatNumber returns format-number() with the default symbols, for use outside a stylesheet.
func FormatNumber(number, pattern xpath.Code) xpath.Code {
	symbols := defaultDecimalFormat()
	return formatted(number, func(c *xpath.Context) (*picture, error) {
		src, err := pattern.String(c)
		if err != nil {
			return nil, err
		}
		return symbols.parse(src)
	})
}

func formatted(number xpath.Code, parse getter[*picture]) xpath.Code {
	return xpath.Code{Type: xpath.StringType, String: func(c *xpath.Context) (string, error) {
		f, err := number.Number(c)
		if err != nil {
			return "", err
		}
		p, err := parse(c)
		if err != nil {
			return "", err
		}
		return p.write(f), nil
	}}
}

// decimalFormatOf returns a way to get the format that a call names, and whether
// that needs no context.
func (s site) decimalFormatOf(args []xpath.Code, call *xpath.Call) (getter[*decimalFormat], bool, error) {
	formats := s.formats
	if len(args) == 2 {
		d := formats[tree.Name{}]
		if d == nil {
			d = defaultDecimalFormat()
		}
		return func(*xpath.Context) (*decimalFormat, error) { return d, nil }, true, nil
	}
	_, fixed := call.Args[2].(*xpath.Literal)
	named, err := byName(s, args[2], call.Args[2], func(name tree.Name) (*decimalFormat, error) {
		if formats[name] == nil {
			return nil, fmt.Errorf("decimal format %q is not declared", name)
		}
		return formats[name], nil
	})
	return named, fixed, err
}

// picture is a parsed format pattern, in the syntax of JDK 1.1's DecimalFormat.
type picture struct {
	symbols            *decimalFormat
	positive, negative affixes
	scale              float64
	grouping           grouping

	minInteger, minFraction, maxFraction int
	alwaysPoint                          bool
}

type affixes struct{ prefix, suffix string }

func (d *decimalFormat) parse(src string) (*picture, error) {
	p := &picture{symbols: d, scale: 1}
	var number, rest string
	p.positive, number, rest = p.subpattern(src)
	if !p.parseNumber(number) {
		return nil, fmt.Errorf("%q is not a valid pattern for format-number()", src)
	}
	// Of the negative subpattern, only the prefix and suffix count.
	p.negative, _, _ = (&picture{symbols: d}).subpattern(rest)
	if rest == "" || p.negative == p.positive {
		p.negative = affixes{string(d.minus) + p.positive.prefix, p.positive.suffix}
	}
	return p, nil
}

// subpattern splits src, up to the pattern separator, into its digits and what is
// around them.
func (p *picture) subpattern(src string) (a affixes, number, rest string) {
	d := p.symbols
	var prefix, digits, suffix strings.Builder
	quoted := false
	for src != "" {
		r, size := utf8.DecodeRuneInString(src)
		src = src[size:]
		switch {
		case !quoted && (r == d.digit || r == d.zero || r == d.group || r == d.point):
			digits.WriteRune(r)
			continue
		case r == '\'' && strings.HasPrefix(src, "'"):
			src = src[1:]
		case r == '\'':
			quoted = !quoted
			continue
		case quoted:
		case r == d.separator:
			return affixes{prefix.String(), suffix.String()}, digits.String(), src
		case r == d.percent:
			p.scale = 100
		case r == d.perMille:
			p.scale = 1000
		}
		if digits.Len() == 0 {
			prefix.WriteRune(r)
		} else {
			suffix.WriteRune(r)
		}
	}
	return affixes{prefix.String(), suffix.String()}, digits.String(), ""
}

// parseNumber reads the digits of a subpattern, and reports whether they are valid.
func (p *picture) parseNumber(number string) bool {
	d := p.symbols
	zero, digit, group := string(d.zero), string(d.digit), string(d.group)
	integer, fraction, point := strings.Cut(number, string(d.point))
	if i := strings.LastIndex(integer, group); i >= 0 {
		p.grouping = grouping{group, utf8.RuneCountInString(integer[i:]) - 1}
		integer = strings.ReplaceAll(integer, group, "")
	}
	p.minInteger, p.minFraction = strings.Count(integer, zero), strings.Count(fraction, zero)
	p.maxFraction, p.alwaysPoint = utf8.RuneCountInString(fraction), point && fraction == ""
	if point && p.minInteger+p.minFraction == 0 { // #.## means 0.##, and .## means .0#
		if integer != "" {
			p.minInteger = 1
		} else {
			p.minFraction = min(1, p.maxFraction)
		}
	}
	return strings.TrimRight(strings.TrimLeft(integer, digit), zero) == "" &&
		strings.TrimRight(strings.TrimLeft(fraction, zero), digit) == ""
}

func (p *picture) write(f float64) string {
	d, a := p.symbols, p.positive
	if f < 0 {
		a = p.negative
	}
	switch f = math.Abs(f) * p.scale; {
	case math.IsNaN(f):
		return d.nan
	case math.IsInf(f, 0):
		return a.prefix + d.infinity + a.suffix
	}
	integer, fraction, _ := strings.Cut(xpath.FormatNumber(f), ".")
	if len(fraction) > p.maxFraction {
		integer, fraction, _ = strings.Cut(strconv.FormatFloat(f, 'f', p.maxFraction, 64), ".")
	}
	integer, fraction = padded(strings.TrimLeft(integer, "0"), p.minInteger), strings.TrimRight(fraction, "0")
	fraction += padded("", p.minFraction-len(fraction))
	if integer == "" && fraction == "" {
		integer = "0"
	}
	point := ""
	if fraction != "" || p.alwaysPoint {
		point = string(d.point)
	}
	return a.prefix + p.grouping.write(integer, d.zero) + point + grouping{}.write(fraction, d.zero) + a.suffix
}
