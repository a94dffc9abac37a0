package check

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
	"github.com/tutti/tutti/internal/xml/xslt"
)

// expressions applies the rules on expressions and queries (§8.2, §8.3, §11.7).
func (c *checker) expressions() {
	c.languages(c.Reporter, c.process.Node)
	for _, e := range c.process.Exprs {
		c.languages(c.Reporter, e.Node)
		if c.process.Options.Supports(e.Language) {
			c.expression(e)
		}
	}
	for f := range syntax.All[*syntax.ForEach](c.process) {
		c.counters(f)
	}
}

// languages checks the languages that an element names.
func (c *checker) languages(r *diag.Reporter, n *tree.Node) {
	for _, name := range [...]string{"expressionLanguage", "queryLanguage"} {
		if a := syntax.Attr(n, name); a != nil && !c.process.Options.Supports(tree.TrimSpace(a.Text())) {
			r.Errorf(a, "SA00004", "the language %q is not supported; XPath 1.0 is %q", a.Text(), syntax.XPath1)
		}
	}
}

func (c *checker) expression(e *syntax.Expr) {
	source := snippet{c.Reporter, c.process.Document, e.Node, diag.Error, e}
	name := e.Node.Name().Local
	if tree.IsSpace(e.Text) && (name == "condition" || name == "transitionCondition") {
		c.Warnf(e.Node, "SA00027", "the condition is empty, so it will fault")
		return
	}
	if e.Tree == nil {
		source.failed(e.Err, CodeXPathSyntax)
		return
	}
	source.names(e.Tree, e.Namespaces)
	if e.IsJoin() {
		c.joinCondition(e, source)
		return
	}
	if !e.IsQuery() {
		c.contextFree(e, e.Tree)
		c.paths(e, shape{})
	}
	xpath.Inspect(e.Tree, func(x xpath.Expr) bool {
		switch x := x.(type) {
		case *xpath.Call:
			if e.Calls(x, "doXslTransform") {
				c.transform(e, x, source)
			}
		case *xpath.Variable:
			if use := e.Variables[x.Name.String()]; use.Variable != nil && use.Variable.Message.Decl != nil && use.Part == nil {
				c.Report(diag.Warning, e.PositionAt(x.Offset()), CodeWholeMessage,
					fmt.Sprintf("$%s is a message, and XPath sees only its parts: write $%[1]s.part", x.Name))
			}
		}
		return true
	})
}

// A snippet is the XPath in an element of any document.
type snippet struct {
	reporter *diag.Reporter
	doc      *tree.Document
	node     *tree.Node
	severity diag.Severity
	expr     *syntax.Expr // nil in an alias
}

func (s snippet) report(offset int, code, format string, args ...any) {
	s.reporter.Report(s.severity, diag.TextPosition(s.doc, s.node, offset), code, fmt.Sprintf(format, args...))
}

func (s snippet) failed(err error, code string) {
	offset := 0
	if e, ok := errors.AsType[*xpath.SyntaxError](err); ok {
		offset = e.Offset
	}
	s.report(offset, code, "%v", err)
}

// names checks the prefixes and the functions of an expression.
func (s snippet) names(x xpath.Expr, scope *tree.Scope) {
	_, version2 := x.(*xpath.Version2)
	if version2 {
		scope = xpath.WithStandardPrefixes(scope)
		defer func(before int) {
			if len(s.reporter.List()) == before {
				s.version2(x, scope)
			}
		}(len(s.reporter.List()))
	}
	xpath.Inspect(x, func(x xpath.Expr) bool {
		switch x := x.(type) {
		case *xpath.Path:
			for _, step := range x.Steps {
				s.prefix(step.Test.Name.Prefix, step.Offset(), scope)
			}
		case *xpath.Call:
			if space, ok := s.prefix(x.Name.Prefix, x.Offset(), scope); ok {
				s.function(x, tree.Name{Space: space, Local: x.Name.Local}, version2)
			}
		}
		return true
	})
}

func (s snippet) prefix(prefix string, offset int, scope *tree.Scope) (string, bool) {
	if prefix == "" {
		return "", true
	}
	space, ok := scope.Lookup(prefix)
	if !ok {
		s.report(offset, syntax.CodeUndeclaredPrefix, "prefix %q is not declared%s", prefix, s.reporter.SuggestPrefix(prefix, scope))
	}
	return space, ok
}

// contextFree warns of each place in x that needs a context node (§8.2.4).
func (c *checker) contextFree(e *syntax.Expr, x xpath.Expr) {
	xpath.Inspect(x, func(x xpath.Expr) bool {
		needs := false
		switch x := x.(type) {
		case *xpath.Filter:
			c.contextFree(e, x.Primary)
			return false
		case *xpath.Path:
			if x.Start != nil {
				c.contextFree(e, x.Start)
				return false
			}
			needs = true
		case *xpath.Call:
			needs = readsContext(x)
		}
		if needs {
			c.Report(diag.Warning, e.PositionAt(x.Offset()), "SA00027",
				"an expression has no context node, so this will fault; start from a variable, or put text in quotes")
		}
		return !needs
	})
}

func readsContext(call *xpath.Call) bool {
	if !isCore(call) {
		return false
	}
	switch call.Name.Local {
	case "id", "lang":
		return true
	case "last", "local-name", "name", "namespace-uri", "normalize-space", "number", "position", "string", "string-length":
		return len(call.Args) == 0
	}
	return false
}

func (c *checker) joinCondition(e *syntax.Expr, source snippet) {
	xpath.Inspect(e.Tree, func(x xpath.Expr) bool {
		if call, ok := x.(*xpath.Call); ok {
			if name, _ := e.Function(call); name.Space == syntax.Namespace {
				source.report(x.Offset(), "SA00028", "a join condition cannot call %s()", call.Name)
			}
		}
		return true
	})
	xpath.Inspect(e.Tree, func(x xpath.Expr) bool {
		if isLogical(x) || c.mandatory[syntax.ExtensionNamespace] { // a complex join may count its links
			return true
		}
		source.report(x.Offset(), "SA00073", "a join condition holds only links and Boolean operators")
		return false
	})
}

func isLogical(x xpath.Expr) bool {
	switch x := x.(type) {
	case *xpath.Variable, *xpath.Version2:
		return true
	case *xpath.Operation:
		return x.Rest[0].Op <= xpath.NotEqual
	case *xpath.Call:
		return isBoolConstant(x) || isCore(x) && (x.Name.Local == "not" || x.Name.Local == "boolean")
	}
	return false
}

func (c *checker) transform(e *syntax.Expr, call *xpath.Call, source snippet) {
	if n := len(call.Args); n < 2 || n%2 != 0 {
		source.report(call.Offset(), "SA00040", "%s() takes a stylesheet, a source, and pairs of a name and a value", call.Name)
	}
	for i := 0; i < len(call.Args); i += 2 {
		arg := call.Args[i]
		switch literal, ok := arg.(*xpath.Literal); {
		case i == 0 && !ok:
			source.report(arg.Offset(), "SA00039", "the stylesheet must be a URI in quotes")
		case i == 0:
			if err := c.stylesheet(literal.Value); err != nil {
				c.Report(diag.Warning, e.PositionAt(arg.Offset()), CodeBadStylesheet,
					fmt.Sprintf("stylesheet %q cannot be used, so this will fault: %v", literal.Value, err))
			}
		case !ok || !syntax.IsQName(literal.Value):
			source.report(arg.Offset(), "SA00041", "a parameter's name must be a qualified name in quotes")
		default:
			if prefix, _, found := strings.Cut(literal.Value, ":"); found {
				source.prefix(prefix, arg.Offset(), e.Namespaces)
			}
		}
	}
}

func (c *checker) stylesheet(location string) error {
	err, done := c.stylesheets[location]
	if done {
		return err
	}
	doc, err := c.loader.Load(c.process.Document, location)
	if err == nil {
		_, err = xslt.Compile(doc, c.loader)
	}
	c.stylesheets[location] = err
	return err
}

// initialValue refuses a function that might give another result each time a
// start message arrives (§8.1). Only those of XPath and BPEL, and added ones
// that say so, are known not to.
func (c *checker) initialValue(v *syntax.Variable) {
	e := cmp.Or(v.Init.Expr, v.Init.Query)
	if e == nil || e.Tree == nil || len(c.started.in(v.Scope)) == 0 {
		return
	}
	xpath.Inspect(e.Tree, func(x xpath.Expr) bool {
		if call, ok := x.(*xpath.Call); ok && !isCore(call) {
			name, _ := e.Function(call)
			if f, added := c.process.Options.Functions[name]; !isBPELFunction(name) && (!added || f.Varies) {
				c.Report(diag.Error, e.PositionAt(x.Offset()), "SA00026",
					fmt.Sprintf("%s() is not known to be idempotent, and this scope holds a start activity", call.Name))
			}
		}
		return true
	})
}

func operands(x *xpath.Operation) []xpath.Expr {
	list := []xpath.Expr{x.First}
	for _, t := range x.Rest {
		list = append(list, t.Operand)
	}
	return list
}
