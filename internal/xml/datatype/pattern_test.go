package datatype

import (
	"errors"
	"regexp/syntax"
	"strings"
	"testing"
)

var patterns = []struct{ source, matches, others string }{
	{``, "", "a"},
	{`a|bc|`, "a;bc;", "abc;ab"},
	{`^a$`, "^a$", "a"},
	{`.`, "a;😀", "\n;\r;"},
	{`[a-z-[aeiou]]+`, "xyz", "xaz"},
	{`[^a-z-[0-9]]`, "A", "a;1"},
	{`[a-z-[b-y-[m]]]`, "a;m;z", "b"},
	{`[a-[a]]?`, "", "a"},
	{`[-a][a-][\--/][a^][+--[+]]`, "--.^-", "--.^+"},
	{`\i\c*`, "a:b-1;_é", "1a;a b"},
	{`[\i-[:]][\c-[:]]*`, "ab", "a:b"},
	{`\d\D\s\S`, "٣a\tb", "aa b;1a\u00a0b"},
	{`\w\W`, "a_;+ ", "_ ;aa"},
	{`\p{Lu}\P{L}\p{Cn}`, "É1\u0378", "é1\u0378;É1a"},
	{`\p{IsGreek}+\P{IsBasicLatin}`, "αβé", "aβé;αa"},
	{`\p{IsSpecials}`, "\ufeff;\ufffd", "\uff00"},
	{`\n\t\.\\\{\^`, "\n\t.\\{^", "nt.\\{^"},
	{`(ab){2}c{1,}d{0,1}e{0}`, "ababc;ababccd", "abc;abab;ababce"},
	{`a{0,}`, ";aaa", "b"},
	{`a{1500,2500}`, strings.Repeat("a", 1500) + ";" + strings.Repeat("a", 2500), strings.Repeat("a", 1499) + ";" + strings.Repeat("a", 2501)},
	{`(a{600}b){3}`, strings.Repeat(strings.Repeat("a", 600)+"b", 3), strings.Repeat("a", 600) + "b"},
	{`(a*)*b`, "aab", strings.Repeat("a", 5000)},
}

var badPatterns = strings.Fields(`( ) a** a*? (?:a) ? a{ a{,1} a{2,1} a{1 {1} ] [ [] [^] [b-a] [a-c-e] [a-\d] [\d-a] [[a]]
	[a-[b]c] [a- \ \b \1 \x41 \$ \p \p{L \p{Foo} \p{IsFoo} \p{Greek} \p{}`)

func TestPatterns(t *testing.T) {
	for _, c := range patterns {
		p := compilePattern(c.source)
		for text := range strings.SplitSeq(c.matches, ";") {
			if !p.matches(text) {
				t.Errorf("%s does not match %s: %v", c.source, Quote(text), p.err)
			}
		}
		for text := range strings.SplitSeq(c.others, ";") {
			if p.matches(text) {
				t.Errorf("%s matches %s", c.source, Quote(text))
			}
		}
	}
	for _, source := range badPatterns {
		if _, err := translatePattern(source); err == nil || !strings.Contains(err.Error(), "at character") {
			t.Errorf("%s gave %v", source, err)
		}
	}
}

func TestPatternLimits(t *testing.T) {
	for _, source := range []string{
		`((a{1000}){1000}){1000}`, `a{2000000000}`, strings.Repeat("(", 1e5), strings.Repeat("[a-", 1e5), strings.Repeat(`\w`, 1e5),
	} {
		_, err := Restrict(Builtin("string"), Facet{Kind: Pattern, Value: source}).Parse("a", nil)
		if err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%s gave %v", Quote(source), err)
		}
	}
}

func TestHugeCountsAreRefusedBeforeTheyAreWrittenOut(t *testing.T) {
	for _, source := range []string{`(a{900}b){88883}`, `(a{900}){4000}(b{900}){4000}`} {
		if expr, err := translatePattern(source); !errors.Is(err, errPatternLimit) || len(expr) > 200_000 {
			t.Errorf("%s gave %d bytes and %v", source, len(expr), err)
		}
	}
}

// FuzzPattern checks that package regexp refuses a translation only for its size.
func FuzzPattern(f *testing.F) {
	for _, c := range patterns {
		f.Add(c.source)
	}
	for _, source := range badPatterns {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		expr, err := translatePattern(source)
		if err != nil {
			return
		}
		_, err = syntax.Parse(expr, syntax.Perl)
		if e, ok := errors.AsType[*syntax.Error](err); ok && e.Code != syntax.ErrLarge && e.Code != syntax.ErrNestingDepth {
			t.Errorf("%q became %s: %v", source, Quote(expr), e.Code)
		}
	})
}
