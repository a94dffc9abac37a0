package xpath

// Expr is a node of the syntax tree: a *Literal, *Numeral, *Variable, *Call,
// *Negation, *Operation, *Filter or *Path, or one of those that only [Parse2]
// makes. Parentheses leave no node.
type Expr interface {
	// Offset returns the byte offset in the source at which the node starts.
	Offset() int
	expr()
}

// Pos is a byte offset in the source of an expression.
type Pos int

// Offset returns p as an int.
func (p Pos) Offset() int { return int(p) }

// QName is a name as it was written, before its prefix is resolved.
type QName struct{ Prefix, Local string }

// String returns the name as it was written.
func (n QName) String() string {
	if n.Prefix == "" {
		return n.Local
	}
	return n.Prefix + ":" + n.Local
}

// Literal is a string in quotes.
type Literal struct {
	Pos
	Value string
}

// Numeral is a number written out.
type Numeral struct {
	Pos
	Value float64
}

// Variable is a variable reference. Its position is that of the dollar sign.
type Variable struct {
	Pos
	Name QName
}

// Call is a function call.
type Call struct {
	Pos
	Name QName
	Args []Expr
}

// Negation is a unary minus.
type Negation struct {
	Pos
	Operand Expr
}

// Operation is a chain of binary operators of one precedence, which associate
// to the left: a - b + c has the First a and the Rest (- b) and (+ c).
type Operation struct {
	Pos
	First Expr
	Rest  []Term // never empty
}

// Term is an operator with its right operand.
type Term struct {
	Op      Op
	Operand Expr
}

// Filter is a primary expression with at least one predicate.
type Filter struct {
	Pos
	Primary    Expr
	Predicates []Expr
}

// Path is a series of location steps. They start from the nodes of Start, if
// there is one, else from the root, if Absolute, else from the context node.
type Path struct {
	Pos
	Start    Expr
	Absolute bool
	Steps    []Step // empty only in "/"
}

// Step is a location step, with its abbreviations expanded: "//" is a step of
// its own, descendant-or-self::node().
type Step struct {
	Pos
	Axis       Axis
	Test       NodeTest
	Predicates []Expr
	// Expr takes the place of Axis and Test in a step of XPath 2.0 such as the
	// last one of a/string(b).
	Expr Expr
}

// NodeTest selects nodes by kind or name.
type NodeTest struct {
	Kind TestKind
	// Name is the name of a NameTest, the prefix of a PrefixTest, or, in Local,
	// the target of a TargetTest.
	Name QName
}

// TestKind is the form of a NodeTest.
type TestKind uint8

// The forms of node test (XPath 1.0 §2.3).
const (
	NameTest        TestKind = iota // name or prefix:name
	PrefixTest                      // prefix:*
	WildcardTest                    // *
	AnyNodeTest                     // node()
	TextTest                        // text()
	CommentTest                     // comment()
	InstructionTest                 // processing-instruction()
	TargetTest                      // processing-instruction('target')
)

// Axis is the direction of a step.
type Axis uint8

// The axes (XPath 1.0 §2.2).
const (
	ChildAxis Axis = iota
	AttributeAxis
	NamespaceAxis
	SelfAxis
	DescendantAxis
	DescendantOrSelfAxis
	FollowingSiblingAxis
	FollowingAxis
	ParentAxis
	AncestorAxis
	AncestorOrSelfAxis
	PrecedingSiblingAxis
	PrecedingAxis
)

// String returns the name of the axis.
func (a Axis) String() string {
	return [...]string{
		"child", "attribute", "namespace", "self", "descendant", "descendant-or-self",
		"following-sibling", "following",
		"parent", "ancestor", "ancestor-or-self", "preceding-sibling", "preceding",
	}[a]
}

// reverse reports whether positions on the axis run against document order.
func (a Axis) reverse() bool { return a >= ParentAxis }

// Op is a binary operator.
type Op uint8

// The binary operators, from the loosest to the tightest.
const (
	Or Op = iota
	And
	Equal
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	Add
	Subtract
	Multiply
	Divide
	Modulo
	Union
)

// The operators that XPath 2.0 adds.
const (
	ValueEqual Op = Union + 1 + iota
	ValueNotEqual
	ValueLess
	ValueLessOrEqual
	ValueGreater
	ValueGreaterOrEqual
	Is
	Precedes
	Follows
	To
	IntegerDivide
	Intersect
	Except
)

// String returns the operator as it is written.
func (o Op) String() string {
	return [...]string{
		"or", "and", "=", "!=", "<", "<=", ">", ">=", "+", "-", "*", "div", "mod", "|",
		"eq", "ne", "lt", "le", "gt", "ge", "is", "<<", ">>", "to", "idiv", "intersect", "except",
	}[o]
}

func (*Literal) expr()   {}
func (*Numeral) expr()   {}
func (*Variable) expr()  {}
func (*Call) expr()      {}
func (*Negation) expr()  {}
func (*Operation) expr() {}
func (*Filter) expr()    {}
func (*Path) expr()      {}

// Inspect calls visit for e and, if that returns true, inspects each
// expression inside e, in the order of the source.
func Inspect(e Expr, visit func(Expr) bool) {
	if !visit(e) {
		return
	}
	switch e := e.(type) {
	case *Call:
		inspectAll(e.Args, visit)
	case *Negation:
		Inspect(e.Operand, visit)
	case *Operation:
		Inspect(e.First, visit)
		for _, t := range e.Rest {
			Inspect(t.Operand, visit)
		}
	case *Filter:
		Inspect(e.Primary, visit)
		inspectAll(e.Predicates, visit)
	case *Path:
		if e.Start != nil {
			Inspect(e.Start, visit)
		}
		for _, s := range e.Steps {
			if s.Expr != nil {
				Inspect(s.Expr, visit)
			}
			inspectAll(s.Predicates, visit)
		}
	case *Version2:
		Inspect(e.Body, visit)
	case *List:
		inspectAll(e.Items, visit)
	case *Conditional:
		inspectAll([]Expr{e.Condition, e.Then, e.Else}, visit)
	case *Iteration:
		inspectAll([]Expr{e.In, e.Body}, visit)
	case *Cast:
		Inspect(e.Operand, visit)
	}
}

func inspectAll(list []Expr, visit func(Expr) bool) {
	for _, e := range list {
		Inspect(e, visit)
	}
}
