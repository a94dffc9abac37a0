package xpath

// Version2 is the root of an expression of XPath 2.0.
type Version2 struct {
	Pos
	Body Expr
}

// Numeral2 is a number as written: a double if it has an exponent, else a decimal.
type Numeral2 struct {
	Pos
	Text string
}

// List is expressions separated by commas, or "()".
type List struct {
	Pos
	Items []Expr
}

// Conditional is if, then, else.
type Conditional struct {
	Pos
	Condition, Then, Else Expr
}

// Iteration is a for, some or every with one variable. More variables nest.
type Iteration struct {
	Pos
	Keyword  string
	In, Body Expr
}

// RangeVariable refers to the variable of an [Iteration] around it.
type RangeVariable struct {
	Pos
	// Depth is 0 for the innermost one.
	Depth int
}

// Cast is "cast as" or, with Test, "castable as".
type Cast struct {
	Pos
	Operand Expr
	Type    QName
	Test    bool
	// Optional lets the operand be empty.
	Optional bool
}

func (*Version2) expr()      {}
func (*Numeral2) expr()      {}
func (*List) expr()          {}
func (*Conditional) expr()   {}
func (*Iteration) expr()     {}
func (*RangeVariable) expr() {}
func (*Cast) expr()          {}
