package xpath

import (
	"slices"
	"strings"
)

// Parse2 is [Parse] for a subset of XPath 2.0: if, for, some and every;
// sequences and ranges; value and node comparisons; casts and constructors;
// decimal, date and duration arithmetic; and the string, number, sequence and
// date functions. Any other construct is an error that names it.
//
// Where 2.0 would raise a type error and 1.0 has an answer, as for a sequence
// in place of one string, the answer is that of 1.0.
func Parse2(src string) (Expr, error) {
	p := &parser{src: src, scan: scan2, two: true}
	e, err := p.whole(p.list)
	switch e.(type) {
	case nil, *Variable, *Literal: // the same in both versions
		return e, err
	}
	return &Version2{Pos(e.Offset()), e}, nil
}

// scan2 is scan, with the comments and tokens that XPath 2.0 adds.
func scan2(src string, i int) token {
	t := scan(src, i)
	for strings.HasPrefix(src[t.pos:], "(:") {
		end := commentEnd(src, t.pos)
		if end < 0 {
			return token{badToken, t.pos, len(src), "the comment does not end"}
		}
		t = scan(src, end)
	}
	rest := src[t.end:]
	longer := func(kind tokenKind, n int) token { return token{kind, t.pos, t.end + n, src[t.pos : t.end+n]} }
	switch {
	case t.kind == literalToken:
		return withDoubledQuotes(src, t)
	case t.kind == numberToken:
		return longer(numberToken, exponentLength(rest))
	case (t.is("<") || t.is(">")) && strings.HasPrefix(rest, t.text):
		return longer(symbolToken, 1)
	case t.is("*") && strings.HasPrefix(rest, ":") && ncnameLength(rest[1:]) > 0:
		return longer(nameToken, 1+ncnameLength(rest[1:]))
	}
	return t
}

// commentEnd returns the offset after the comment at i, or -1. Comments nest.
func commentEnd(src string, i int) int {
	for depth := 0; i+1 < len(src); i++ {
		switch src[i : i+2] {
		case "(:":
			depth, i = depth+1, i+1
		case ":)":
			if depth, i = depth-1, i+1; depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

// withDoubledQuotes extends a literal over each quote that is written twice.
func withDoubledQuotes(src string, t token) token {
	quote := src[t.pos : t.pos+1]
	for strings.HasPrefix(src[t.end:], quote) {
		more := scan(src, t.end)
		if more.kind != literalToken {
			return more
		}
		t.end = more.end
	}
	t.text = strings.ReplaceAll(src[t.pos+1:t.end-1], quote+quote, quote)
	return t
}

func exponentLength(s string) int {
	if s == "" || s[0] != 'e' && s[0] != 'E' {
		return 0
	}
	n := 1
	if n < len(s) && (s[n] == '+' || s[n] == '-') {
		n++
	}
	if digits := digitsLength(s[n:]); digits > 0 {
		return n + digits
	}
	return 0
}

func (p *parser) atKeyword(words ...string) bool {
	return p.token.kind == nameToken && slices.Contains(words, p.token.text)
}

func (p *parser) expectKeyword(word string) {
	if !p.atKeyword(word) {
		p.expected(`"` + word + `"`)
	}
	p.next()
}

func (p *parser) list() Expr {
	l := &List{Pos: Pos(p.token.pos)}
	if p.token.is(")") {
		return l
	}
	for more := true; more; more = p.accept(",") {
		l.Items = append(l.Items, p.expr())
	}
	if len(l.Items) == 1 {
		return l.Items[0]
	}
	return l
}

// single is ExprSingle (XPath 2.0 §3).
func (p *parser) single() Expr {
	pos := Pos(p.token.pos)
	switch {
	case p.atKeyword("for", "some", "every") && p.peek().kind == variableToken:
		return p.iteration(p.next().text)
	case p.atKeyword("let") && p.peek().kind == variableToken:
		p.fail(`"let" is XQuery or XPath 3.0, which is not supported`)
	case p.atKeyword("if") && p.peek().is("("):
		p.next()
		p.next()
		e := &Conditional{Pos: pos, Condition: p.enclosed(")")}
		p.expectKeyword("then")
		e.Then = p.expr()
		p.expectKeyword("else")
		e.Else = p.expr()
		return e
	}
	return p.level(0)
}

func (p *parser) iteration(keyword string) Expr {
	e := &Iteration{Pos: Pos(p.token.pos), Keyword: keyword}
	if p.token.kind != variableToken {
		p.expected("a variable")
	}
	name := p.next().qname()
	p.expectKeyword("in")
	e.In = p.expr()
	p.bound = append(p.bound, name)
	switch {
	case p.accept(","):
		e.Body = p.nested(func() Expr { return p.iteration(keyword) })
	case keyword == "for":
		p.expectKeyword("return")
		e.Body = p.expr()
	default:
		p.expectKeyword("satisfies")
		e.Body = p.expr()
	}
	p.bound = p.bound[:len(p.bound)-1]
	return e
}

func (p *parser) variable(t token) Expr {
	for i, name := range slices.Backward(p.bound) {
		if name == t.qname() {
			return &RangeVariable{Pos(t.pos), len(p.bound) - 1 - i}
		}
	}
	return &Variable{Pos(t.pos), t.qname()}
}

// operatorsAt lists the binary operators of one precedence, from the loosest
// (XPath 2.0 appendix A.4), and none past the tightest.
func operatorsAt(level int) []Op {
	return [...][]Op{
		{Or}, {And},
		{
			Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, ValueEqual, ValueNotEqual,
			ValueLess, ValueLessOrEqual, ValueGreater, ValueGreaterOrEqual, Is, Precedes, Follows,
		},
		{To}, {Add, Subtract}, {Multiply, Divide, IntegerDivide, Modulo}, {Union}, {Intersect, Except}, nil,
	}[level]
}

func (p *parser) level(n int) Expr {
	ops := operatorsAt(n)
	if ops == nil {
		return p.cast()
	}
	e := &Operation{Pos: Pos(p.token.pos), First: p.level(n + 1)}
	for p.token.kind == symbolToken || p.token.kind == nameToken {
		i := slices.IndexFunc(ops, func(op Op) bool { return op.String() == p.token.text || op == Union && p.token.text == "union" })
		if i < 0 {
			break
		}
		p.next()
		e.Rest = append(e.Rest, Term{ops[i], p.level(n + 1)})
	}
	if e.Rest == nil {
		return e.First
	}
	return e
}

func (p *parser) cast() Expr {
	e := p.unary2()
	for _, keyword := range [...]string{"cast", "castable"} {
		if p.atKeyword(keyword) {
			p.next()
			p.expectKeyword("as")
			if p.token.kind != nameToken {
				p.expected("the name of a type")
			}
			e = &Cast{Pos(e.Offset()), e, p.next().qname(), keyword == "castable", p.accept("?")}
		}
	}
	if p.atKeyword("instance", "treat") {
		p.fail(`"%s %s" is not supported`, p.token.text, p.peek().text)
	}
	return e
}

func (p *parser) unary2() Expr {
	switch pos := Pos(p.token.pos); {
	case p.accept("-"):
		return &Negation{pos, p.nested(p.unary2)}
	case p.accept("+"):
		return &Negation{pos, &Negation{pos, p.nested(p.unary2)}}
	}
	return p.path()
}

func isKindTest2(name string) bool {
	return slices.Contains([]string{"element", "attribute", "document-node", "schema-element", "schema-attribute"}, name)
}

func (p *parser) step2() Step {
	s := Step{Pos: Pos(p.token.pos), Test: NodeTest{Kind: AnyNodeTest}}
	switch {
	case p.atPrimary():
		s.Expr = p.filter()
	case p.accept("."):
		s.Axis = SelfAxis
	case p.accept(".."):
		s.Axis = ParentAxis
	default:
		s.Axis = p.axis()
		p.nodeTest2(&s)
	}
	s.Predicates = append(s.Predicates, p.predicates()...)
	return s
}

func (p *parser) nodeTest2(s *Step) {
	if p.token.kind == nameToken && isKindTest2(p.token.text) && p.peek().is("(") {
		if !p.atKeyword("element", "attribute") {
			p.fail("%s() is not supported", p.token.text)
		}
		if p.next().text == "attribute" {
			s.Axis = AttributeAxis
		}
		p.next()
		if s.Test.Kind = WildcardTest; !p.token.is(")") {
			s.Test = p.nodeTest()
		}
		p.expect(")")
		return
	}
	// *:name is any element with that local name.
	if s.Test = p.nodeTest(); s.Test.Name.Prefix == "*" {
		localName := &Call{s.Pos, QName{Local: "local-name"}, nil}
		s.Predicates = []Expr{&Operation{s.Pos, localName, []Term{{Equal, &Literal{s.Pos, s.Test.Name.Local}}}}}
		s.Test = NodeTest{Kind: WildcardTest}
	}
}
