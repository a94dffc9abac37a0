package dialect

import (
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/bpel/check"
	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xpath"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// expression translates the calls of 1.1 in e to variable references.
func (r *reading) expression(e *syntax.Expr) {
	if !e.Process.Options.Supports(e.Language) {
		return
	}
	for prefix, space := range e.Namespaces.All() {
		// The drafts of XPath 2.0 had the duration types in a namespace of their own.
		if strings.HasPrefix(space, "http://www.w3.org/") && strings.HasSuffix(space, "/xpath-datatypes") {
			e.Namespaces = e.Namespaces.Bind(prefix, xsd.Namespace)
		}
	}
	if trimmed, ok := strings.CutSuffix(tree.TrimSpace(e.Text), ">"); ok && e.Tree == nil {
		if x, err := e.Process.Options.ParseXPath(e.Language, e.Text[:strings.Index(e.Text, trimmed)+len(trimmed)]); err == nil {
			r.Warnf(e.Node, CodeTolerated, "the \">\" at the end of the expression is ignored")
			e.Tree, e.Err = x, nil
		}
	}
	if e.Language == syntax.XPath1 && (e.Tree == nil || needsVersion2(e)) {
		if x, err := xpath.Parse2(e.Text); err == nil {
			r.Warnf(e.Node, CodeTolerated, "this is read as XPath 2.0, which the process does not declare")
			e.Tree, e.Err, e.Language = x, nil, syntax.XPath2
		}
	}
	if e.Tree == nil {
		return
	}
	e.Tree = r.translate(e, e.Tree)
	if r.dialect == ODE && !e.IsQuery() && !e.IsJoin() && e.Node.Name().Local != "to" {
		r.withoutContext(e, e.Tree)
	}
}

// needsVersion2 reports whether e calls a function that only XPath 2.0 has.
func needsVersion2(e *syntax.Expr) (needs bool) {
	with := *e
	with.Namespaces = xpath.WithStandardPrefixes(e.Namespaces)
	xpath.Inspect(e.Tree, func(x xpath.Expr) bool {
		if call, ok := x.(*xpath.Call); ok {
			name, declared := with.Function(call)
			_, added := e.Process.Options.Functions[name]
			needs = needs || declared && !added && !xpath.IsCoreFunction(name) && xpath.IsFunction2(name)
		}
		return !needs
	})
	return needs
}

func (r *reading) translate(e *syntax.Expr, x xpath.Expr) xpath.Expr {
	return xpath.Rewrite(x, func(x xpath.Expr) xpath.Expr {
		call, ok := x.(*xpath.Call)
		if !ok {
			return x
		}
		name, _ := e.Function(call)
		if strings.HasPrefix(name.Space, "http://www.w3.org/") && strings.HasSuffix(name.Space, "/xpath-functions") { // of any draft
			call.Name.Prefix = ""
		}
		if len(call.Args) == 0 {
			return x
		}
		first, quoted := call.Args[0].(*xpath.Literal)
		switch {
		case !quoted:
		case name == tree.Name{Space: syntax.Namespace, Local: "getLinkStatus"} && len(call.Args) == 1:
			return &xpath.Variable{Pos: first.Pos, Name: xpath.QName{Local: first.Value}}
		case name == tree.Name{Space: syntax.Namespace, Local: "getVariableData"}:
			return r.variableData(e, call)
		case name == tree.Name{Space: syntax.Namespace, Local: "doXslTransform"}:
			first.Value = strings.TrimPrefix(first.Value, "urn:stylesheets:") // as OpenESB names a file of its project
		case name.Space == oracleFunctions && slices.Contains([]string{"processXSLT", "doXSLTransform", "doXSLTransformForDoc"}, name.Local):
			const prefix = "standard-function"
			e.Namespaces = e.Namespaces.Bind(prefix, syntax.Namespace)
			return &xpath.Call{Pos: call.Pos, Name: xpath.QName{Prefix: prefix, Local: "doXslTransform"}, Args: call.Args}
		case name == tree.Name{Space: oracleFunctions, Local: "countNodes"} && len(call.Args) > 1:
			nodes := r.variableData(e, call)
			if nodes == x {
				return x
			}
			return &xpath.Call{Pos: call.Pos, Name: xpath.QName{Local: "count"}, Args: []xpath.Expr{nodes}}
		}
		return x
	})
}

// variableData translates the arguments variable, part and path, of which the
// last two may be left out or be empty.
func (r *reading) variableData(e *syntax.Expr, call *xpath.Call) xpath.Expr {
	first, rest := call.Args[0].(*xpath.Literal), call.Args[1:]
	v := &xpath.Variable{Pos: first.Pos, Name: xpath.QName{Local: tree.TrimSpace(first.Value)}}
	if len(rest) > 0 {
		if part, ok := rest[0].(*xpath.Literal); ok && (part.Value == "" || tree.IsNCName(part.Value)) {
			v.Name.Local, rest = strings.TrimSuffix(v.Name.Local+"."+part.Value, "."), rest[1:]
		}
	}
	if len(rest) == 0 {
		return v
	}
	written, quoted := rest[0].(*xpath.Literal)
	switch {
	case len(rest) > 1:
		return call
	case !quoted:
		return &xpath.Call{Pos: call.Pos, Name: xpath.QName{Local: selectFunction}, Args: []xpath.Expr{v, rest[0]}}
	case tree.IsSpace(written.Value):
		return v
	}
	// The spaces keep the offsets in the path those of the whole expression.
	x, err := e.Process.Options.ParseXPath(e.Language, strings.Repeat(" ", min(written.Offset()+1, maxPadding))+written.Value)
	path, ok := body(x).(*xpath.Path)
	if err != nil || !ok || path.Start != nil {
		r.Report(diag.Error, e.PositionAt(written.Offset()), check.CodeXPathSyntax, "this must be a location path")
		return v
	}
	r.translate(e, path)
	if path.Absolute && len(path.Steps) > 0 {
		r.rooted = append(r.rooted, rootedPath{e, v, path})
	}
	path.Start, path.Absolute = v, false
	if len(path.Steps) == 0 {
		return v
	}
	return path
}

// maxPadding keeps the work linear in an expression of very many calls.
const maxPadding = 4096

// A rootedPath was absolute, and now starts from a variable.
type rootedPath struct {
	in       *syntax.Expr
	variable *xpath.Variable
	path     *xpath.Path
}

func (p rootedPath) anchor() {
	use := p.in.Variables[p.variable.Name.String()]
	if use.Variable == nil {
		return
	}
	shape := shapeOf(use)
	anchor(p.path, shape, p.in.Namespaces)
	if shape.Simple() { // which is no node
		p.in.Tree = xpath.Rewrite(p.in.Tree, func(x xpath.Expr) xpath.Expr {
			if x == p.path {
				return p.variable
			}
			return x
		})
	}
}

// anchorQuery makes an absolute query relative to the value that it selects in.
func anchorQuery(s *syntax.Spec) {
	if path, ok := body(s.Query.Tree).(*xpath.Path); ok && path.Absolute && len(path.Steps) > 0 {
		path.Absolute = false
		anchor(path, shapeOf(syntax.VariableUse{Variable: s.Variable.Decl, Part: s.Part.Decl}), s.Query.Namespaces)
	}
}

// anchorAlias is anchorQuery for an alias, which has only its text. A path that
// begins with the name of the element is left as it is.
func (r *reading) anchorAlias(a *wsdl.Alias) {
	x, _ := r.process.Options.ParseXPath(a.Query.Language, a.Query.Text) // The checker reports an error.
	path, ok := body(x).(*xpath.Path)
	if !ok || !path.Absolute || len(path.Steps) == 0 || path.Steps[0].Axis != xpath.ChildAxis {
		return
	}
	shape := data.NewShape("", a.Element, a.Type)
	if a.Part != nil {
		shape = data.PartShape(a.Part)
	}
	first, text := path.Steps[0].Test.Name, tree.TrimSpace(a.Query.Text)
	anchor(path, shape, a.Query.Namespaces)
	rest, plain := strings.CutPrefix(text, "/"+first.String())
	switch namesValue := path.Steps[0].Axis == xpath.SelfAxis; {
	case !namesValue:
		a.Query.Text = "." + text
	case shape.Element == nil && a.Header == "" && plain && (rest == "" || rest[0] == '/'):
		a.Query.Text = "." + rest
	}
}

// body returns an expression without the mark of its version.
func body(x xpath.Expr) xpath.Expr {
	if v2, ok := x.(*xpath.Version2); ok {
		return v2.Body
	}
	return x
}

func shapeOf(use syntax.VariableUse) data.Shape {
	if use.Part != nil {
		return data.PartShape(use.Part)
	}
	return data.NewShape(use.Variable.Name, use.Variable.Element.Decl, use.Variable.Type.Decl)
}

// anchor mends the first step of a path that was absolute. In 1.1 that step
// names the value itself, by its element or its part; some engines leave it out.
func anchor(path *xpath.Path, shape data.Shape, namespaces *tree.Scope) {
	first := &path.Steps[0]
	if first.Axis != xpath.ChildAxis || first.Expr != nil {
		return
	}
	if written := first.Test.Name; shape.Type != nil && written.Local != shape.Root.Local {
		name, _ := namespaces.Bind("", "").Resolve(written.String()) // what is no name is no child
		if slices.Contains(shape.Type.ChildNames(), name) {
			return
		}
	}
	first.Axis, first.Test = xpath.SelfAxis, xpath.NodeTest{Kind: xpath.AnyNodeTest}
}

// selectFunction stands for getVariableData with a path that is computed. No
// expression can spell its name.
const selectFunction = "getVariableData#"

// selectByPath has to parse as it runs.
func selectByPath(call syntax.Call) (xpath.Code, error) {
	namespaces := call.In.Namespaces
	return xpath.Code{Type: xpath.NodesType, Nodes: func(c *xpath.Context) ([]tree.Cursor, error) {
		start, err := oneElement(call.Args[0], c)
		if err != nil {
			return nil, err
		}
		text, err := call.Args[1].String(c)
		if err != nil {
			return nil, err
		}
		x, err := xpath.Parse(text)
		if err != nil {
			return nil, err
		}
		if path, ok := x.(*xpath.Path); ok && path.Absolute && len(path.Steps) > 0 {
			path.Absolute = false
			anchor(path, data.Shape{}, namespaces)
		}
		code, err := xpath.Compile(x, xpath.Static{Namespaces: namespaces})
		if err != nil {
			return nil, err
		}
		defer func(outer tree.Cursor) { c.Node = outer }(c.Node)
		c.Node = start
		return code.Nodes(c)
	}}, nil
}
