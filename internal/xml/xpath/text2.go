package xpath

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
)

// textFunction is Functions and Operators §7.
func textFunction(name string) function2 {
	mapping := func(f func(string) string) function2 {
		return pure(1, 1, func(a []sequence) sequence { return sequence{stringOf(f(a[0].text()))} })
	}
	switch name {
	case "upper-case":
		return mapping(func(s string) string { return cases.Upper(language.Und).String(s) })
	case "lower-case":
		return mapping(func(s string) string { return cases.Lower(language.Und).String(s) })
	case "encode-for-uri":
		return mapping(func(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") })
	case "iri-to-uri":
		return mapping(func(s string) string { return escaped(s, " <>\"{}|\\^`") })
	case "escape-html-uri":
		return mapping(func(s string) string { return escaped(s, "") })
	case "normalize-unicode":
		return function2{1, 2, normalizeUnicode}
	case "ends-with":
		return pure(2, 2, func(a []sequence) sequence { return sequence{boolOf(strings.HasSuffix(a[0].text(), a[1].text()))} })
	case "compare", "codepoint-equal":
		return pure(2, 2, func(a []sequence) sequence { return compareTexts(a[0], a[1], name != "compare") })
	case "string-join":
		return function2{1, 2, func(_ *Context, a []sequence) (sequence, error) {
			text, err := a[0].join(append(a, nil)[1].text())
			return sequence{stringOf(text)}, err
		}}
	case "string-to-codepoints":
		return function2{1, 1, codepoints}
	case "codepoints-to-string":
		return pure(1, 1, fromCodepoints)
	case "matches":
		return withPattern(2, func(re *regexp.Regexp, a []sequence) (sequence, error) {
			return one(boolOf(re.MatchString(a[0].text())))
		})
	case "replace":
		return withPattern(3, replace)
	case "tokenize":
		return withPattern(2, tokenize)
	}
	return function2{}
}

// escaped percent-encodes all but printable ASCII, and some of that.
func escaped(s, also string) string {
	var b []byte
	for _, c := range []byte(s) {
		if c < ' ' || c > '~' || strings.IndexByte(also, c) >= 0 {
			b = fmt.Appendf(b, "%%%02X", c)
		} else {
			b = append(b, c)
		}
	}
	return string(b)
}

func normalizeUnicode(_ *Context, a []sequence) (sequence, error) {
	name := "NFC"
	if len(a) > 1 {
		name = strings.ToUpper(strings.TrimSpace(a[1].text()))
	}
	switch form, known := map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}[name]; {
	case known:
		return one(stringOf(form.String(a[0].text())))
	case name == "":
		return one(stringOf(a[0].text()))
	}
	return nil, fmt.Errorf("%.40q is no normalization form", name)
}

func compareTexts(a, b sequence, forEquality bool) sequence {
	switch {
	case len(a) == 0 || len(b) == 0:
		return nil
	case forEquality:
		return sequence{boolOf(a.text() == b.text())}
	}
	return sequence{integerOf(int64(strings.Compare(a.text(), b.text())))}
}

func codepoints(c *Context, a []sequence) (s sequence, err error) {
	runes := []rune(a[0].text())
	if err := c.afford(len(runes)); err != nil {
		return nil, err
	}
	for _, r := range runes {
		s = append(s, integerOf(int64(r)))
	}
	return s, nil
}

func fromCodepoints(a []sequence) sequence {
	var b strings.Builder
	for _, i := range a[0] {
		b.WriteRune(rune(i.number()))
	}
	return sequence{stringOf(b.String())}
}

// withPattern returns a function of so many arguments, the second a regular
// expression, and then optional flags. The syntax is that of Go's regexp, which
// lacks back-references and class subtraction, and so takes linear time.
func withPattern(arguments int, f func(*regexp.Regexp, []sequence) (sequence, error)) function2 {
	var last atomic.Pointer[regexp.Regexp] // a call nearly always has one pattern
	return function2{arguments, arguments + 1, func(_ *Context, a []sequence) (sequence, error) {
		source, err := goPattern(a[1].text(), append(a, nil)[arguments].text())
		re := last.Load()
		if err == nil && (re == nil || re.String() != source) {
			re, err = regexp.Compile(source)
		}
		if err != nil {
			return nil, err
		}
		last.Store(re)
		return f(re, a)
	}}
}

func goPattern(pattern, flags string) (string, error) {
	switch {
	case strings.Trim(flags, "smix") != "":
		return "", fmt.Errorf("%q are not flags of a pattern", flags)
	case strings.Contains(pattern, "-[") && strings.Contains(pattern, "]]"):
		return "", errors.New("the subtraction of character classes is not supported")
	case strings.Contains(flags, "x"):
		pattern, flags = strings.Join(strings.Fields(pattern), ""), strings.ReplaceAll(flags, "x", "")
	}
	return "(?" + flags + ":" + pattern + ")", nil
}

var (
	errMatchesNothing = errors.New("the pattern matches the empty string")
	// replacementPart matches what XPath and Go spell differently in a replacement.
	replacementPart = regexp.MustCompile(`\\[\\$]|\$\d?`)
)

func replace(re *regexp.Regexp, a []sequence) (sequence, error) {
	if re.MatchString("") {
		return nil, errMatchesNothing
	}
	template := replacementPart.ReplaceAllStringFunc(a[2].text(), func(part string) string {
		switch part {
		case `\\`:
			return `\`
		case `\$`, "$":
			return "$$"
		}
		return "${" + part[1:] + "}"
	})
	text, end := a[0].text(), 0
	var result []byte
	for _, match := range re.FindAllStringSubmatchIndex(text, -1) {
		result, end = re.ExpandString(append(result, text[end:match[0]]...), template, text, match), match[1]
		if len(result) > maxText2 {
			return nil, errTextLimit
		}
	}
	return one(stringOf(string(result) + text[end:]))
}

func tokenize(re *regexp.Regexp, a []sequence) (tokens sequence, err error) {
	if re.MatchString("") {
		return nil, errMatchesNothing
	}
	if text := a[0].text(); text != "" {
		for _, token := range re.Split(text, maxSequence+1) {
			tokens = append(tokens, stringOf(token))
		}
	}
	return tokens, nil
}
