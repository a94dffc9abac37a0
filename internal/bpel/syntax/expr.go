package syntax

import (
	"cmp"
	"strings"

	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// An Expr is an expression or a query (§8.2).
type Expr struct {
	Node       *tree.Node // the element or attribute whose text it is
	Process    *Process
	Owner      Activity // the activity or scope that it belongs to
	Text       string
	Language   string // the one in effect
	Namespaces *tree.Scope

	// Tree is Text parsed as XPath, or nil if that failed with Err.
	Tree xpath.Expr
	Err  error

	// Variables is resolved. It holds each variable reference by its name as
	// written, without the dollar sign, such as "order.payload".
	Variables map[string]VariableUse
	// Links is resolved. It takes the place of Variables in a join condition.
	Links map[string]*Link
	// Properties is resolved. It holds each call of bpel:getVariableProperty.
	Properties map[*xpath.Call]PropertyUse
}

// A VariableUse is what a variable reference in XPath stands for (§8.2.2).
type VariableUse struct {
	Variable *Variable
	Part     *wsdl.Part // nil unless the reference names a part of a message
}

// A PropertyUse is what a call of bpel:getVariableProperty reads (§8.3).
type PropertyUse struct {
	Variable *Variable
	Property *wsdl.Property
	Alias    *wsdl.Alias // nil if the variable has none for the property
}

// IsQuery reports whether e is a query, which has a context node.
func (e *Expr) IsQuery() bool { return e.Node.Name().Local == "query" }

// IsJoin reports whether e is a join condition, whose variables are links.
func (e *Expr) IsJoin() bool { return e.Node.Name().Local == "joinCondition" }

// Function returns the expanded name of a function that e calls, and false if
// its prefix is not declared.
func (e *Expr) Function(call *xpath.Call) (tree.Name, bool) {
	if call.Name.Prefix == "" {
		return tree.Name{Local: call.Name.Local}, true
	}
	space, ok := e.Namespaces.Lookup(call.Name.Prefix)
	return tree.Name{Space: space, Local: call.Name.Local}, ok
}

// Calls reports whether call is one of the BPEL function with that local name.
func (e *Expr) Calls(call *xpath.Call, local string) bool {
	if call.Name.Local != local {
		return false
	}
	name, _ := e.Function(call)
	return name.Space == Namespace
}

// Position returns where the expression starts, after any white space.
func (e *Expr) Position() tree.Position {
	return e.PositionAt(len(e.Text) - len(strings.TrimLeft(e.Text, " \t\r\n")))
}

// PositionAt returns the place in the file of a byte offset in Text.
func (e *Expr) PositionAt(offset int) tree.Position {
	return diag.TextPosition(e.Process.Document, e.Node, offset)
}

// OwnText returns the text directly inside an element, without that of the
// documentation or other elements in it.
func OwnText(n *tree.Node) string {
	if n.Len() == 1 && n.Child(0).Kind() == tree.TextNode {
		return n.Child(0).Text()
	}
	var b strings.Builder
	for c := range n.Children() {
		if c.Kind() == tree.TextNode {
			b.WriteString(c.Text())
		}
	}
	return b.String()
}

// childExpr parses the child with that name, if there is one.
func (p *parser) childExpr(children []element, name string, owner Activity) *Expr {
	for _, c := range children {
		if c.name == name {
			return p.expr(c, owner)
		}
	}
	return nil
}

func (p *parser) expr(e element, owner Activity) *Expr {
	p.checkAttrs(e.node, grammar[e.name])
	return p.newExpr(e.node, owner)
}

func (p *parser) newExpr(n *tree.Node, owner Activity) *Expr {
	e := &Expr{Node: n, Owner: owner, Text: OwnText(n), Namespaces: n.Scope(), Process: p.process}
	if e.IsQuery() {
		e.Language = cmp.Or(token(n, "queryLanguage"), p.process.QueryLanguage)
	} else {
		e.Language = cmp.Or(token(n, "expressionLanguage"), p.process.ExpressionLanguage)
	}
	e.parse()
	p.process.Exprs = append(p.process.Exprs, e)
	return e
}

func (e *Expr) parse() { e.Tree, e.Err = e.Process.Options.ParseXPath(e.Language, e.Text) }
