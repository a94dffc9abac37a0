package datatype

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

const (
	maxPatternDepth = 200     // of groups and class subtractions
	maxPatternSize  = 4 << 20 // of the translation, in bytes
	maxPatternAtoms = 1 << 22 // with the counts multiplied out; package regexp takes no more
	maxGoRepeat     = 1000    // package regexp's bound on the product of nested counts
	endOfPattern    = -1
)

var errPatternLimit = errors.New("the pattern is past the limit of size or nesting")

// pattern is a compiled pattern facet. A broken one matches nothing.
type pattern struct {
	source string
	re     *regexp.Regexp
	err    error
}

func compilePattern(source string) *pattern {
	p := &pattern{source: source}
	var expr string
	if expr, p.err = translatePattern(source); p.err != nil {
		return p
	}
	if p.re, p.err = regexp.Compile(expr); p.err != nil {
		p.err = errPatternLimit // a translation has no other fault
	}
	return p
}

func (p *pattern) matches(s string) bool { return p.err == nil && p.re.MatchString(s) }

func describePatterns(patterns []*pattern) string {
	sources := make([]string, len(patterns))
	for i, p := range patterns {
		sources[i] = p.source
		if p.err != nil {
			sources[i] = fmt.Sprintf("%s (which cannot be used: %v)", Quote(p.source), p.err)
		}
	}
	return "a match of the pattern " + strings.Join(sources, " or ")
}

// translatePattern turns a regular expression of Part 2 appendix F into one
// for package regexp, which matches in linear time.
func translatePattern(source string) (string, error) {
	p := patternParser{source: []rune(source)}
	f := p.alternatives()
	if p.peek(0) != endOfPattern {
		p.fail("unmatched )")
	}
	return `^(?:` + f.expr + `)$`, p.err
}

// patternParser keeps its first error, and from then on sees the end of input.
type patternParser struct {
	source []rune
	at     int
	depth  int
	err    error
}

// fragment is a translated part of a pattern.
type fragment struct {
	expr    string
	repeats int // the greatest product of nested counts in it
	atoms   int // with the counts multiplied out
}

func (p *patternParser) peek(ahead int) rune {
	if p.err != nil || p.at+ahead >= len(p.source) {
		return endOfPattern
	}
	return p.source[p.at+ahead]
}

func (p *patternParser) next() rune {
	r := p.peek(0)
	if r != endOfPattern {
		p.at++
	}
	return r
}

func (p *patternParser) take(r rune) bool { return p.peek(0) == r && p.next() == r }

func (p *patternParser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf("%s at character %d of the pattern", fmt.Sprintf(format, args...), max(p.at, 1))
	}
}

func (p *patternParser) within(n, limit int) bool {
	if n > limit && p.err == nil {
		p.err = errPatternLimit
	}
	return p.err == nil
}

func (p *patternParser) alternatives() fragment {
	var b strings.Builder
	repeats, atoms := 1, 0
	for p.peek(0) != endOfPattern && p.peek(0) != ')' && p.within(b.Len(), maxPatternSize) {
		if p.take('|') {
			b.WriteByte('|')
			continue
		}
		piece := p.quantified(p.atom())
		b.WriteString(piece.expr)
		repeats, atoms = max(repeats, piece.repeats), atoms+piece.atoms
		p.within(atoms, maxPatternAtoms)
	}
	return fragment{b.String(), repeats, atoms}
}

func (p *patternParser) atom() fragment {
	var set runeSet
	switch r := p.next(); r {
	case '(':
		p.depth++
		p.within(p.depth, maxPatternDepth)
		f := p.alternatives()
		p.depth--
		if !p.take(')') {
			p.fail("missing )")
		}
		return fragment{"(?:" + f.expr + ")", f.repeats, max(f.atoms, 1)}
	case '[':
		set = p.class()
	case '\\':
		set, _ = p.escape()
	case '.':
		set = setOf('\n', '\n', '\r', '\r').complement()
	case '?', '*', '+', '{', '}', ']':
		p.fail("unexpected %c", r)
	default:
		return fragment{regexp.QuoteMeta(string(r)), 1, 1}
	}
	return fragment{set.String(), 1, 1}
}

func (p *patternParser) quantified(atom fragment) fragment {
	if r := p.peek(0); r == '?' || r == '*' || r == '+' {
		return fragment{atom.expr + string(p.next()), atom.repeats, atom.atoms}
	}
	if !p.take('{') {
		return atom
	}
	least := p.count()
	most, open := least, false
	if p.take(',') {
		if open = p.peek(0) == '}'; !open {
			most = p.count()
		}
	}
	if !p.take('}') || most < least {
		p.fail("bad quantifier")
	}
	f := p.repeat(atom, least, most)
	if open {
		f.expr += atom.expr + "*"
	}
	return f
}

func (p *patternParser) count() int {
	start := p.at
	for '0' <= p.peek(0) && p.peek(0) <= '9' {
		p.next()
	}
	n, ok := ParseCount(string(p.source[start:p.at]))
	if !ok {
		p.fail("bad quantifier")
	}
	return n
}

// repeat writes atom{least,most}, in several runs if one would be past what
// package regexp accepts.
func (p *patternParser) repeat(atom fragment, least, most int) fragment {
	var b strings.Builder
	if !p.within(most, maxPatternAtoms/atom.atoms) {
		return atom
	}
	run, atoms := min(most, maxGoRepeat/atom.repeats), most*atom.atoms
	for most > 0 && p.within(b.Len(), maxPatternSize) {
		lo, hi := min(least, run), min(most, run)
		fmt.Fprintf(&b, "%s{%d,%d}", atom.expr, lo, hi)
		least, most = least-lo, most-hi
	}
	return fragment{b.String(), atom.repeats * max(run, 1), atoms}
}

// class reads a character class after its [.
func (p *patternParser) class() runeSet {
	p.depth++
	p.within(p.depth, maxPatternDepth)
	negated := p.take('^')
	set := p.group()
	if negated {
		set = set.complement()
	}
	if p.take('-') && p.take('[') {
		set = set.minus(p.class())
	}
	if !p.take(']') {
		p.fail("missing ]")
	}
	p.depth--
	return set
}

// group reads the characters and ranges of a class, up to a ] or a subtraction.
func (p *patternParser) group() runeSet {
	var set runeSet
	for start := p.at; p.within(len(set), maxPatternSize); {
		r, after := p.peek(0), p.peek(1)
		switch {
		case r == endOfPattern || r == ']' || r == '-' && after == '[':
			if p.at == start {
				p.fail("empty character class")
			}
			return set.normalized()
		case r == '-':
			if p.at != start && !p.endsGroup(1) {
				p.fail("unescaped -")
			}
			set = append(set, runeRange{p.next(), '-'})
		default:
			set = append(set, p.classRange()...)
		}
	}
	return nil
}

func (p *patternParser) endsGroup(ahead int) bool {
	return p.peek(ahead) == ']' || p.peek(ahead) == '-' && p.peek(ahead+1) == '['
}

func (p *patternParser) classRange() runeSet {
	from, single := p.classAtom()
	if !single || p.peek(0) != '-' || p.peek(1) == '[' || p.endsGroup(1) {
		return from
	}
	p.next()
	to, single := p.classAtom()
	if !single || to[0].lo < from[0].lo {
		p.fail("bad character range")
		return nil
	}
	return setOf(from[0].lo, to[0].lo)
}

func (p *patternParser) classAtom() (set runeSet, single bool) {
	switch r := p.next(); r {
	case '\\':
		return p.escape()
	case endOfPattern:
		p.fail("missing ]")
	case '[', '-':
		p.fail("unescaped %c", r)
	default:
		return setOf(r, r), true
	}
	return nil, false
}

// escape reads what follows a backslash; single tells a character from a class.
func (p *patternParser) escape() (set runeSet, single bool) {
	r := p.next()
	if i := strings.IndexRune("nrt", r); i >= 0 {
		r = rune("\n\r\t"[i])
		return setOf(r, r), true
	}
	switch r {
	case '\\', '|', '.', '?', '*', '+', '(', ')', '{', '}', '-', '[', ']', '^':
		return setOf(r, r), true
	case 'p':
		return p.property(), false
	case 'P':
		return p.property().complement(), false
	case 's', 'i', 'c', 'd', 'w':
		return escapeClass(r), false
	case 'S', 'I', 'C', 'D', 'W':
		return escapeClass(r - 'A' + 'a').complement(), false
	}
	p.fail("unknown escape")
	return nil, false
}

func (p *patternParser) property() runeSet {
	if !p.take('{') {
		p.fail("missing {")
	}
	start := p.at
	for p.peek(0) != '}' && p.peek(0) != endOfPattern {
		p.next()
	}
	name := string(p.source[start:p.at])
	if !p.take('}') {
		p.fail("missing }")
	}
	set, ok := namedClass(name)
	if !ok {
		p.fail("unknown category or block %s", Quote(name))
	}
	return set
}
