package xpath

import "fmt"

// maxNesting bounds the depth of the syntax tree, and so of every recursion
// over it.
const maxNesting = 200

// SyntaxError is a fault in the text of an expression, found by Parse or by
// Compile.
type SyntaxError struct {
	Offset  int // in bytes from the start of the source
	Message string
}

// Error returns the message; the host knows where the source came from.
func (e *SyntaxError) Error() string { return e.Message }

func errorAt(offset int, format string, args ...any) *SyntaxError {
	return &SyntaxError{offset, fmt.Sprintf(format, args...)}
}

// Parse returns the syntax tree of an expression, or a *SyntaxError.
func Parse(src string) (Expr, error) {
	p := &parser{src: src, scan: scan}
	return p.whole(p.expr)
}

// whole parses all of the source by one rule.
func (p *parser) whole(rule func() Expr) (Expr, error) {
	p.token = p.scan(p.src, 0)
	e := rule()
	if p.token.kind != endToken {
		p.expected("an operator")
	}
	if p.err != nil {
		return nil, p.err
	}
	return e, nil
}

// parser descends the grammar of XPath 1.0. After its first error it sees only
// the end of the input, so every rule finishes without checks of its own.
type parser struct {
	src   string
	scan  func(src string, i int) token
	token token
	depth int
	err   *SyntaxError

	// two takes XPath 2.0, where bound has the range variables in scope.
	two   bool
	bound []QName
}

func (p *parser) peek() token { return p.scan(p.src, p.token.end) }

func (p *parser) next() token {
	t := p.token
	p.token = p.peek()
	return t
}

func (p *parser) accept(symbol string) bool {
	if !p.token.is(symbol) {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.expected(`"` + symbol + `"`)
	}
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = errorAt(p.token.pos, format, args...)
	}
	p.token = scan(p.src, len(p.src))
}

func (p *parser) expected(what string) {
	switch t := p.token; t.kind {
	case badToken:
		p.fail("%s", t.text)
	case endToken:
		p.fail("expected %s, but the expression ends", what)
	default:
		p.fail("expected %s, found %.40q", what, p.src[t.pos:t.end])
	}
}

// nested parses a rule one level further down.
func (p *parser) nested(rule func() Expr) Expr {
	if p.depth++; p.depth > maxNesting {
		p.fail("the expression nests deeper than the limit of %d", maxNesting)
	}
	e := rule()
	p.depth--
	return e
}

func (p *parser) expr() Expr {
	if p.two {
		return p.nested(p.single)
	}
	return p.nested(p.or)
}

func (p *parser) or() Expr             { return p.chain(Or, Or, p.and) }
func (p *parser) and() Expr            { return p.chain(And, And, p.equality) }
func (p *parser) equality() Expr       { return p.chain(Equal, NotEqual, p.relational) }
func (p *parser) relational() Expr     { return p.chain(Less, GreaterOrEqual, p.additive) }
func (p *parser) additive() Expr       { return p.chain(Add, Subtract, p.multiplicative) }
func (p *parser) multiplicative() Expr { return p.chain(Multiply, Modulo, p.unary) }

func (p *parser) unary() Expr {
	if pos := Pos(p.token.pos); p.accept("-") {
		return &Negation{pos, p.nested(p.unary)}
	}
	return p.chain(Union, Union, p.path)
}

// chain parses operands joined by the operators from low to high.
func (p *parser) chain(low, high Op, operand func() Expr) Expr {
	pos := Pos(p.token.pos)
	first := operand()
	var rest []Term
	for op, ok := p.operator(low, high); ok; op, ok = p.operator(low, high) {
		rest = append(rest, Term{op, operand()})
	}
	if rest == nil {
		return first
	}
	return &Operation{pos, first, rest}
}

func (p *parser) operator(low, high Op) (Op, bool) {
	if p.token.kind != symbolToken && p.token.kind != nameToken {
		return 0, false
	}
	for op := low; op <= high; op++ {
		if p.token.text == op.String() {
			p.next()
			return op, true
		}
	}
	return 0, false
}

func (p *parser) path() Expr {
	path := &Path{Pos: Pos(p.token.pos)}
	switch {
	case p.atPrimary():
		path.Start = p.filter()
		if !p.separator(path) {
			return path.Start
		}
	case p.separator(path):
		path.Absolute = true
		if len(path.Steps) == 0 && !p.atStep() {
			return path
		}
	case !p.atStep():
		p.expected("an expression")
	}
	for more := true; more; more = p.separator(path) {
		path.Steps = append(path.Steps, p.step())
	}
	return path
}

// separator takes a "/", or a "//" and adds the step that it stands for.
func (p *parser) separator(path *Path) bool {
	if pos := Pos(p.token.pos); p.accept("//") {
		path.Steps = append(path.Steps, Step{Pos: pos, Axis: DescendantOrSelfAxis, Test: NodeTest{Kind: AnyNodeTest}})
		return true
	}
	return p.accept("/")
}

func (p *parser) atPrimary() bool {
	switch p.token.kind {
	case variableToken, literalToken, numberToken:
		return true
	case nameToken:
		_, isTest := kindTest(p.token.text)
		isTest = isTest || p.two && isKindTest2(p.token.text)
		return !isTest && p.token.qname().Local != "*" && p.peek().is("(")
	default:
		return p.token.is("(")
	}
}

func (p *parser) atStep() bool {
	t := p.token
	return t.kind == nameToken || t.is("*") || t.is("@") || t.is(".") || t.is("..")
}

func (p *parser) filter() Expr {
	pos := Pos(p.token.pos)
	primary := p.primary()
	if predicates := p.predicates(); predicates != nil {
		return &Filter{pos, primary, predicates}
	}
	return primary
}

func (p *parser) primary() Expr {
	t := p.next()
	pos := Pos(t.pos)
	switch t.kind {
	case variableToken:
		return p.variable(t)
	case literalToken:
		return &Literal{pos, t.text}
	case numberToken:
		if p.two {
			return &Numeral2{pos, t.text}
		}
		return &Numeral{pos, ParseNumber(t.text)}
	case nameToken:
		return &Call{pos, t.qname(), p.arguments()}
	default:
		return p.enclosed(")")
	}
}

func (p *parser) arguments() []Expr {
	p.expect("(")
	if p.accept(")") {
		return nil
	}
	args := []Expr{p.expr()}
	for p.accept(",") {
		args = append(args, p.expr())
	}
	p.expect(")")
	return args
}

func (p *parser) predicates() []Expr {
	var list []Expr
	for p.accept("[") {
		list = append(list, p.enclosed("]"))
	}
	return list
}

// enclosed parses what is in brackets, after the opening one.
func (p *parser) enclosed(closing string) Expr {
	rule := p.expr
	if p.two {
		rule = p.list
	}
	e := rule()
	p.expect(closing)
	return e
}

func (p *parser) step() Step {
	if p.two {
		return p.step2()
	}
	s := Step{Pos: Pos(p.token.pos), Test: NodeTest{Kind: AnyNodeTest}}
	switch {
	case p.accept("."):
		s.Axis = SelfAxis
	case p.accept(".."):
		s.Axis = ParentAxis
	default:
		s.Axis = p.axis()
		s.Test = p.nodeTest()
		s.Predicates = p.predicates()
	}
	return s
}

func (p *parser) axis() Axis {
	if p.accept("@") {
		return AttributeAxis
	}
	if p.token.kind != nameToken || !p.peek().is("::") {
		return ChildAxis
	}
	for axis := range PrecedingAxis + 1 {
		if axis.String() == p.token.text {
			p.next()
			p.next()
			return axis
		}
	}
	p.expected("the name of an axis")
	return ChildAxis
}

func (p *parser) nodeTest() NodeTest {
	if p.accept("*") {
		return NodeTest{Kind: WildcardTest}
	}
	if p.token.kind != nameToken {
		p.expected("a name or a node test")
		return NodeTest{}
	}
	t := p.next()
	if kind, ok := kindTest(t.text); ok && p.accept("(") {
		test := NodeTest{Kind: kind}
		if kind == InstructionTest && p.token.kind == literalToken {
			test = NodeTest{TargetTest, QName{Local: p.next().text}}
		}
		p.expect(")")
		return test
	}
	name := t.qname()
	if name.Local == "*" {
		return NodeTest{PrefixTest, QName{Prefix: name.Prefix}}
	}
	return NodeTest{NameTest, name}
}

func kindTest(name string) (TestKind, bool) {
	switch name {
	case "node":
		return AnyNodeTest, true
	case "text":
		return TextTest, true
	case "comment":
		return CommentTest, true
	case "processing-instruction":
		return InstructionTest, true
	}
	return 0, false
}
