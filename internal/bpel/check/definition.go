package check

import (
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xpath"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// imports checks that each import is what it says (§5.4).
func (c *checker) imports() {
	for _, imp := range c.process.Imports {
		if imp.Document == nil {
			continue
		}
		root := imp.Document.Root()
		c.importType(imp, root.Name())
		switch has := tree.TrimSpace(root.Get("targetNamespace")); {
		case has == imp.Namespace:
		case syntax.Attr(imp.Node, "namespace") == nil:
			c.Errorf(imp.Node, "SA00012", "%q has a target namespace, so the import needs namespace=%q", imp.Location, has)
		default:
			c.Errorf(syntax.Attr(imp.Node, "namespace"), "SA00011", "the target namespace of %q is %q, not %q", imp.Location, has, imp.Namespace)
		}
	}
}

func (c *checker) importType(imp *syntax.Import, root tree.Name) {
	switch a := syntax.Attr(imp.Node, "importType"); {
	case root != tree.Name{Space: wsdl.Namespace, Local: "definitions"} && root != tree.Name{Space: xsd.Namespace, Local: "schema"}:
		c.Errorf(imp.Node, "SA00013", "%q is neither a WSDL 1.1 document nor a schema", imp.Location)
	case a != nil && imp.Type != root.Space:
		c.Errorf(a, "SA00013", "the importType of %q is %q", imp.Location, root.Space)
	}
}

// definitions applies the rules on what the imports define (§3, §5.4, §7).
func (c *checker) definitions() {
	for _, t := range c.defs.PortTypes {
		for _, op := range t.Operations {
			if op.Pattern != wsdl.OneWay && op.Pattern != wsdl.RequestResponse {
				c.In(op.Document).Errorf(op.Node, "SA00001", "operation %q must begin with an <input>", op.Name)
			}
		}
	}
	for _, p := range c.defs.Properties {
		if p.Has("type") == p.Has("element") {
			c.In(p.Document).Errorf(p.Node, "SA00019", "property %q needs exactly one of type and element", p.Name.Local)
		}
	}
	u := usesOf(c.process)
	for _, a := range c.defs.Aliases {
		c.alias(a, u.aliases[a])
	}
	c.rivals()
	c.importErrors(u)
}

// alias checks an alias; use is a place where the process needs it, or nil.
func (c *checker) alias(a *wsdl.Alias, use *tree.Node) {
	r := c.In(a.Document)
	switch written(a.Node, "messageType", "part", "type", "element") {
	case "messageType part", "type", "element":
	default:
		r.Errorf(a.Node, "SA00020", "an alias has messageType and part, or type alone, or element alone")
	}
	severity := diag.Warning
	if use != nil {
		severity = diag.Error
		if !c.defs.File(a.Document).Direct {
			c.Errorf(use, "SA00021", "the alias of property %q is in %s, which the process must import itself",
				a.PropertyName.Local, a.Document.Name)
		}
	}
	if q := a.Query; q != nil {
		c.languages(r, q.Node)
		if q.Language == "" || c.process.Options.Supports(q.Language) {
			c.aliasQuery(a, snippet{r, q.Document, q.Node, severity, nil})
		}
	}
}

func (c *checker) aliasQuery(a *wsdl.Alias, source snippet) {
	q := a.Query
	x, err := c.process.Options.ParseXPath(q.Language, q.Text)
	if err != nil {
		source.failed(err, CodeXPathSyntax)
		return
	}
	source.names(x, q.Namespaces)
	if q.Language == "" || q.Language == syntax.XPath1 {
		c.aliasPaths(a, x, source)
	}
	source.severity = diag.Error
	xpath.Inspect(x, func(x xpath.Expr) bool {
		switch x := x.(type) {
		case *xpath.Variable:
			source.report(x.Offset(), "SA00029", "the query of an alias cannot read a variable")
		case *xpath.Call:
			if space, _ := q.Namespaces.Lookup(x.Name.Prefix); x.Name.Prefix != "" && space == syntax.Namespace {
				source.report(x.Offset(), "SA00029", "the query of an alias cannot call %s()", x.Name)
			}
		}
		return true
	})
}

func (c *checker) rivals() {
	for _, d := range c.defs.Duplicates {
		r, n, first := c.In(d.Second.Document), d.Second.Node, d.First.Position()
		switch d.Kind {
		case wsdl.OperationKind:
			r.Errorf(n, "SA00002", "this port type already has an operation %q, at %s", d.Name.Local, first)
		case wsdl.AliasKind:
			r.Errorf(n, "SA00022", "property %q already has an alias for the same target, at %s", d.Name.Local, first)
		default:
			r.Errorf(n, "SA00014", "%s %q is already defined at %s", d.Kind, d.Name.Local, first)
		}
	}
	for _, d := range c.defs.Schemas.Rivals {
		c.In(d.Second.Document).Errorf(d.Second.Node, "SA00014", "%s %q is already defined at %s", d.Kind, d.Name.Local, d.First.Position())
	}
	for _, o := range c.defs.Schemas.Redefines {
		c.In(o.Document).Errorf(o.Node, "SA00014", "a process cannot import a schema that redefines another")
	}
}

// importErrors reports the faults in imported documents: as errors where they
// lie in something that the process uses, and else as warnings.
func (c *checker) importErrors(u *uses) {
	if len(c.process.ImportErrors) == 0 {
		return
	}
	documents := map[string]*tree.Document{}
	for _, doc := range c.process.Documents {
		documents[doc.Name] = doc
	}
	refused := map[string]bool{} // by SA00013
	for _, imp := range c.process.Imports {
		if imp.Document != nil && c.defs.File(imp.Document) == nil {
			refused[imp.Document.Name] = true
		}
	}
	unresolved := map[*tree.Error]bool{}
	for _, missing := range c.defs.Unresolved {
		unresolved[missing.Err] = true
	}
	used := u.positions()
	for _, err := range c.process.ImportErrors {
		if refused[err.File] {
			continue
		}
		severity, code := diag.Warning, CodeBrokenImport
		if used[err.Position] {
			severity = diag.Error
			if unresolved[err] {
				code = "SA00010"
			}
		}
		c.In(documents[err.File]).Report(severity, err.Position, code, err.Message)
	}
}
