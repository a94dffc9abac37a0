package xpath

import (
	"cmp"
	"fmt"

	"github.com/tutti/tutti/internal/xml/tree"
)

// The limits of XPath 2.0, whose expressions can build large values from nothing.
const (
	maxSequence      = 1_000_000
	maxDecimalDigits = 1000
	maxText2         = 64 << 20
)

var errTextLimit = fmt.Errorf("a string passes the limit of %d bytes", maxText2)

const (
	functionsNamespace = "http://www.w3.org/2005/xpath-functions"
	schemaNamespace    = "http://www.w3.org/2001/XMLSchema"
)

// eval2 is a compiled expression of XPath 2.0.
type eval2 func(*Context) (sequence, error)

// scope2 is what XPath 2.0 adds to a context.
type scope2 struct {
	// focus is the context item. Context.Node follows it while it is a node.
	focus     item
	variables []item // innermost last
}

// afford charges for making a sequence of n items.
func (c *Context) afford(n int) error {
	if n > maxSequence {
		return fmt.Errorf("a sequence passes the limit of %d items", maxSequence)
	}
	if !c.Budget.Spend(n) {
		return ErrBudget
	}
	return nil
}

// compiler2 keeps its first error, and goes on with code that is never run.
type compiler2 struct {
	*compiler
	err error
}

func (cc *compiler) version2(e *Version2) (Code, error) {
	cc2 := &compiler2{compiler: cc}
	body := cc2.expr(e.Body)
	whole := func(c *Context) (sequence, error) {
		outer := c.scope2
		c.scope2 = &scope2{focus: nodeOf(c.Node)}
		s, err := body(c)
		c.scope2 = outer
		return s, err
	}
	code := codeOf(whole)
	code.String = func(c *Context) (string, error) { // as xsl:value-of has it
		s, err := whole(c)
		text, errJoin := s.join(" ")
		return text, cmp.Or(err, errJoin)
	}
	return code, cc2.err
}

// codeOf offers an expression to the host and to the functions of XPath 1.0.
func codeOf(eval eval2) Code {
	return Code{
		Bool:   truthOf(eval),
		Number: func(c *Context) (float64, error) { s, err := eval(c); return s.number(), err },
		String: func(c *Context) (string, error) { s, err := eval(c); return s.text(), err },
		Nodes:  func(c *Context) ([]tree.Cursor, error) { s, err := eval(c); return s.asNodes(), err },
		Value:  func(c *Context) (Value, error) { s, err := eval(c); return s.value(), err },
	}
}

func truthOf(eval eval2) Bool {
	return func(c *Context) (bool, error) {
		s, err := eval(c)
		if err != nil {
			return false, err
		}
		return s.truth()
	}
}

// fromCode is the converse of codeOf. A string is of the given kind, unless the
// code names its type and the string fits that.
func fromCode(code Code, textKind itemKind) eval2 {
	cast := casterFor(code.SchemaType)
	return func(c *Context) (sequence, error) {
		v, err := code.Value(c)
		s := sequenceOf(v, textKind)
		if cast != nil && v.typ == StringType {
			if typed, err := cast(s[0]); err == nil {
				s[0] = typed
			}
		}
		return s, err
	}
}

func (cc *compiler2) fail(err error) eval2 {
	cc.err = cmp.Or(cc.err, err)
	return func(*Context) (sequence, error) { return nil, err }
}

func fixed(i item) eval2 {
	s := sequence{i}
	return func(*Context) (sequence, error) { return s, nil }
}

func (cc *compiler2) expr(e Expr) eval2 {
	switch e := e.(type) {
	case *Literal:
		return fixed(stringOf(e.Value))
	case *Numeral2:
		if decimal, ok := parseDecimal(e.Text); ok {
			return fixed(decimal)
		}
		return fixed(doubleOf(stringOf(e.Text).number()))
	case *Variable:
		code, err := cc.variable(e)
		if err != nil {
			return cc.fail(err)
		}
		return fromCode(code, untypedItem)
	case *RangeVariable:
		return func(c *Context) (sequence, error) {
			return one(c.scope2.variables[len(c.scope2.variables)-1-e.Depth])
		}
	case *Call:
		return cc.call(e)
	case *Negation:
		return cc.operation(&Operation{First: &Numeral2{Text: "-1"}, Rest: []Term{{Multiply, e.Operand}}})
	case *Operation:
		return cc.operation(e)
	case *Filter:
		return cc.filtered(cc.expr(e.Primary), e.Predicates)
	case *Path:
		return cc.path(e)
	case *List:
		return cc.list(e)
	case *Conditional:
		return cc.conditional(e)
	case *Iteration:
		return cc.iteration(e)
	case *Cast:
		return cc.cast(e)
	}
	return cc.fail(errorAt(e.Offset(), "%T is no part of XPath 2.0", e))
}

func (cc *compiler2) exprs(list []Expr) []eval2 {
	evals := make([]eval2, len(list))
	for i, e := range list {
		evals[i] = cc.expr(e)
	}
	return evals
}

// extend appends what eval gives.
func (s *sequence) extend(c *Context, eval eval2) error {
	more, err := eval(c)
	*s = append(*s, more...)
	if err == nil && len(*s) > maxSequence {
		return c.afford(len(*s))
	}
	return cmp.Or(err, c.afford(1+len(more)/2))
}

func (cc *compiler2) list(e *List) eval2 {
	items := cc.exprs(e.Items)
	return func(c *Context) (s sequence, err error) {
		for i := 0; i < len(items) && err == nil; i++ {
			err = s.extend(c, items[i])
		}
		return s, err
	}
}

func (cc *compiler2) conditional(e *Conditional) eval2 {
	condition, then, otherwise := truthOf(cc.expr(e.Condition)), cc.expr(e.Then), cc.expr(e.Else)
	return func(c *Context) (sequence, error) {
		switch holds, err := condition(c); {
		case err != nil:
			return nil, err
		case holds:
			return then(c)
		}
		return otherwise(c)
	}
}

func (cc *compiler2) iteration(e *Iteration) eval2 {
	in, body := cc.expr(e.In), cc.expr(e.Body)
	satisfies, every := truthOf(body), e.Keyword == "every"
	return func(c *Context) (result sequence, err error) {
		items, err := in(c)
		scope, verdict := c.scope2, every
		depth := len(scope.variables)
		for i := 0; i < len(items) && err == nil && verdict == every; i++ {
			scope.variables = append(scope.variables[:depth], items[i])
			if e.Keyword == "for" {
				err = result.extend(c, body)
			} else if verdict, err = satisfies(c); err == nil {
				err = c.afford(1)
			}
		}
		scope.variables = scope.variables[:depth]
		if e.Keyword != "for" {
			result = sequence{boolOf(verdict)}
		}
		return result, err
	}
}

func (cc *compiler2) operation(e *Operation) eval2 {
	first, rest := cc.expr(e.First), make([]eval2, len(e.Rest))
	operands := []operand{{Code: codeOf(first)}}
	for i, t := range e.Rest {
		rest[i] = cc.expr(t.Operand)
		operands = append(operands, operand{Code: codeOf(rest[i])})
	}
	if op := e.Rest[0].Op; op == Or || op == And {
		return fromCode(boolCode(logic(op, operands)), stringItem)
	}
	return func(c *Context) (sequence, error) {
		a, err := first(c)
		for i := 0; i < len(rest) && err == nil; i++ {
			var b sequence
			if b, err = rest[i](c); err == nil {
				a, err = binary(c, e.Rest[i].Op, a, b)
			}
		}
		return a, err
	}
}

// name expands the name of a function or type. The usual prefixes for those of
// the standard need no declaration.
func (cc *compiler2) name(name QName, offset int) tree.Name {
	expanded, err := resolve(name, cc.static.Namespaces, offset)
	switch {
	case expanded.Space == functionsNamespace, err != nil && name.Prefix == "fn":
		return tree.Name{Local: name.Local}
	case err != nil && name.Prefix == "xs":
		return tree.Name{Space: schemaNamespace, Local: name.Local}
	case err != nil:
		cc.fail(err)
	}
	return expanded
}

func (cc *compiler2) cast(e *Cast) eval2 {
	name, operand := cc.name(e.Type, e.Offset()), cc.expr(e.Operand)
	cast := casterFor(name.Local)
	if name.Local == "QName" { // which takes no default namespace, like any name here
		cast = qnameIn(WithStandardPrefixes(cc.static.Namespaces).Bind("", ""))
	}
	if cast == nil || name.Space != schemaNamespace {
		return cc.fail(errorAt(e.Offset(), "a cast to %s is not supported", e.Type))
	}
	return func(c *Context) (sequence, error) {
		s, err := operand(c)
		switch {
		case err != nil:
			return nil, err
		case len(s) == 1:
			var result item
			result, err = cast(s[0])
			s = sequence{result}
		case len(s) > 1 || !e.Optional:
			err = fmt.Errorf("%d values cannot be cast to one %s", len(s), e.Type)
		}
		if e.Test {
			return one(boolOf(err == nil))
		}
		return s, err
	}
}

func contextItem(c *Context) (sequence, error) {
	if i := c.scope2.focus; i.kind != nodeItem || !i.node.IsZero() {
		return one(i)
	}
	return nil, errNoContext
}

func (cc *compiler2) call(call *Call) eval2 {
	name := cc.name(call.Name, call.Offset())
	if name.Space == schemaNamespace {
		if err := call.CheckArity(1, 1); err != nil {
			return cc.fail(err)
		}
		return cc.cast(&Cast{Pos: call.Pos, Operand: call.Args[0], Type: call.Name, Optional: true})
	}
	args, f, core := cc.exprs(call.Args), library2(name), coreFunction(name)
	if len(args) == 0 && (f.max == 1 && f.min == 0 || f.call == nil && core.max == 1) {
		args = []eval2{contextItem}
	}
	codes, operands := make([]Code, len(args)), make([]operand, len(args))
	for i, arg := range args {
		codes[i] = codeOf(arg)
		operands[i].Code = codes[i]
	}
	switch {
	case f.call != nil:
		if err := call.CheckArity(f.min, f.max); err != nil {
			return cc.fail(err)
		}
		return f.apply(call.Name, args)
	case core.compile != nil:
		if err := call.CheckArity(core.min, core.max); err != nil {
			return cc.fail(err)
		}
		return fromCode(core.compile(operands), stringItem)
	}
	return cc.hostCall(name, codes, call)
}

func (cc *compiler2) hostCall(name tree.Name, args []Code, call *Call) eval2 {
	var code Code
	var known bool
	var err error
	if cc.static.Function != nil {
		code, known, err = cc.static.Function(name, args, call)
	}
	if err == nil && !known {
		err = errorAt(call.Offset(), "function %s() is not defined, or is not in the supported part of XPath 2.0", call.Name)
	}
	if err == nil {
		code, err = hosted(code, call)
	}
	if err != nil {
		return cc.fail(err)
	}
	return fromCode(code, untypedItem)
}
