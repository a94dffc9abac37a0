package dialect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/bpel/check"
	"github.com/tutti/tutti/internal/bpel/resolve"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// forgiveSyntax turns into warnings the parser's findings that leave no hole in the tree.
func forgiveSyntax(findings diag.List) diag.List {
	for i := range findings {
		switch d := &findings[i]; d.Code {
		case syntax.CodeUnknownElement, syntax.CodeMisplacedElement, syntax.CodeRepeatedElement,
			syntax.CodeUnknownAttribute, syntax.CodeStrayText:
			d.Severity, d.Message = diag.Warning, d.Message+"; it is ignored"
		case syntax.CodeElementOrder, syntax.CodeEmptyList, syntax.CodeBadBoolean, syntax.CodeBadName:
			d.Severity = diag.Warning
		}
	}
	return findings
}

// forgivenRules are the static rules without which the compiler still gives a
// process the meaning that its engine did. So are SA00001 and SA00020, but not
// in a definition that is unusable.
const forgivenRules = `SA00002 SA00003 SA00005 SA00009 SA00011 SA00012 SA00013 SA00014 SA00016 SA00017 SA00019
	SA00021 SA00022 SA00024 SA00026 SA00032 SA00033 SA00042 SA00046 SA00047 SA00056 SA00057 SA00061 SA00067
	SA00073 SA00078 SA00079 SA00080 SA00083 SA00092 SA00093`

func forgiveRules(p *syntax.Process, findings diag.List) diag.List {
	unusable := unusableDefinitions(p)
	rules, quiet := strings.Fields(forgivenRules), understood(p, unusable)
	findings = slices.DeleteFunc(findings, func(d diag.Diagnostic) bool { return quiet[finding{position(d), d.Code}] })
	for i := range findings {
		switch d := &findings[i]; {
		case slices.Contains(rules, d.Code), (d.Code == "SA00001" || d.Code == "SA00020") && !unusable[position(*d)]:
			d.Severity = diag.Warning
		case d.Code == check.CodeUnsupportedExtension:
			d.Code, d.Message = CodeCannotRun, d.Message+": it is a Java plug-in, which cannot run here; "+useGo
		case d.Code == check.CodeUnknownFunction:
			d.Message += "; if the engine supplied it, write it in XPath, or in Go with tutti.WithFunction"
		}
	}
	return findings
}

// unusableDefinitions returns the places of the operations and aliases that the
// process needs and cannot have: an operation with no input, and an alias that
// does not say where in a value its property is.
func unusableDefinitions(p *syntax.Process) map[tree.Position]bool {
	unusable := map[tree.Position]bool{}
	for _, x := range p.Interactions {
		if op := x.Operation.Decl; op != nil && op.Input == nil {
			unusable[op.Position()] = true
		}
		for _, c := range x.Correlations {
			for _, a := range slices.Concat(c.In, c.Out) {
				if a != nil && a.Part == nil && a.Header == "" {
					unusable[a.Position()] = true
				}
			}
		}
	}
	// An alias for a header serves correlations only, and only a message has parts.
	inVariable := func(a *wsdl.Alias, v *syntax.Variable) {
		if a != nil && a.Has("messageType") && (a.Part == nil || v.Message.Decl == nil) {
			unusable[a.Position()] = true
		}
	}
	for s := range specs(p) {
		inVariable(s.Alias, s.Variable.Decl)
	}
	for _, e := range p.Exprs {
		for _, use := range e.Properties {
			inVariable(use.Alias, use.Variable)
		}
	}
	return unusable
}

type finding struct {
	at   tree.Position
	code string
}

// understood returns the findings of the checker that the dialect has answered.
func understood(p *syntax.Process, unusable map[tree.Position]bool) map[finding]bool {
	quiet := map[finding]bool{}
	for _, x := range p.Extensions {
		quiet[finding{p.Document.Position(x.Node), "SA00009"}] = vendorOf(x.Namespace) != Standard
	}
	for _, a := range p.Definitions.Aliases {
		quiet[finding{a.Position(), "SA00020"}] = a.Has("header") && !unusable[a.Position()]
	}
	for c := range copies(p) {
		if c.Mode == syntax.Log {
			quiet[finding{p.Document.Position(c.Node), "SA00056"}] = true
		}
	}
	return quiet
}

// repair binds the names that package resolve could not, where their meaning is
// clear, and returns its findings with those as warnings.
func (r *reading) repair(findings diag.List) diag.List {
	p, repaired := r.process, map[tree.Position]bool{}
	mend := func(attr *tree.Node) { repaired[p.Document.Position(attr)] = true }
	anyType := p.Definitions.Schemas.Type(tree.Name{Space: xsd.Namespace, Local: "anyType"})
	unavailable := unavailableNamespaces(p)
	for v := range allVariables(p) {
		if e := &v.Element; e.Name.Local != "" && e.Decl == nil && e.Written() {
			e.Decl = &xsd.Element{Name: e.Name, Type: anyType, Global: true}
			mend(e.Attr)
		}
		if t := &v.Type; t.Decl == nil && t.Written() && unavailable[t.Name.Space] {
			t.Decl = anyType
			mend(t.Attr)
		}
	}
	for _, x := range p.Interactions {
		if x.PortType.Written() && x.PortType.Decl != nil {
			mend(x.PortType.Attr) // the partner link says which it is
		}
		if op := x.Operation.Decl; op != nil && op.Output == nil && x.Kind == syntax.InvokeKind && x.In.PartsNode == nil {
			x.In.Variable = syntax.Ref[syntax.Variable]{}
			mend(x.Tag)
		}
	}
	for reply := range syntax.All[*syntax.Reply](p) {
		if f := faultByLocalName(reply); f != nil {
			reply.Fault.Decl, reply.Out.Message = f, f.Message
			mend(reply.Fault.Attr)
		}
	}
	for i := range findings {
		d := &findings[i]
		if d.File == p.Document.Name && (d.Code == resolve.CodeImportFailed || repaired[position(*d)]) {
			d.Severity = diag.Warning
		}
	}
	r.forgiveImports()
	if !findings.HasErrors() {
		r.requireAliases()
	}
	return findings
}

// requireAliases reports each property that is read or written in a variable
// whose element or type was forgiven. Package resolve looks for no alias there,
// and says nothing, as it has reported the variable.
func (r *reading) requireAliases() {
	const lacks = "property %q has no alias for variable %q, whose element or type no import defines"
	for s := range specs(r.process) {
		if s.Kind == syntax.PropertySpec && s.Alias == nil && s.Property.Decl != nil {
			r.Errorf(s.Property.Attr, "SA00021", lacks, s.Property.Name.Local, s.Variable.Name)
		}
	}
	for _, e := range r.process.Exprs {
		for call, use := range e.Properties {
			if use.Alias == nil {
				r.Report(diag.Error, e.PositionAt(call.Offset()), "SA00021", fmt.Sprintf(lacks, use.Property.Name.Local, use.Variable.Name))
			}
		}
	}
}

// unavailableNamespaces returns those that the process or its WSDL import from
// a file that could not be had, such as a well-known schema at a URL.
func unavailableNamespaces(p *syntax.Process) map[string]bool {
	spaces := map[string]bool{}
	var visit func(n *tree.Node)
	visit = func(n *tree.Node) {
		for child := range n.Elements() {
			switch child.Name().Local {
			case "import":
				spaces[tree.TrimSpace(child.Get("namespace"))] = true
			case "types", "schema":
				visit(child)
			}
		}
	}
	visit(p.Node)
	for _, doc := range p.Documents {
		visit(doc.Root())
	}
	for _, name := range p.Definitions.Schemas.TypeNames() {
		delete(spaces, name.Space)
	}
	return spaces
}

// faultByLocalName finds the fault of a reply that names it in the wrong namespace.
func faultByLocalName(reply *syntax.Reply) *wsdl.Fault {
	op := reply.Operation.Decl
	if op == nil || reply.Fault.Decl != nil || len(reply.Correlations)+len(reply.Out.Parts) > 0 {
		return nil
	}
	for _, f := range op.Faults {
		if f.Name.Local == reply.Fault.Name.Local && f.Message != nil && !f.Message.Undefined {
			return f
		}
	}
	return nil
}

// forgiveImports reports as warnings the faults in schemas, and the parts whose
// element or type is not declared: no engine looked at those.
func (r *reading) forgiveImports() {
	p := r.process
	fatal := map[*tree.Error]bool{}
	for _, missing := range p.Definitions.Unresolved {
		fatal[missing.Err] = missing.Node.Name().Local != "part" && missing.Node.Name().Local != "property"
	}
	documents, inAlias := map[string]*tree.Document{}, map[tree.Position]bool{}
	for _, doc := range p.Documents {
		documents[doc.Name] = doc
	}
	for _, a := range p.Definitions.Aliases {
		inAlias[a.Position()] = true
	}
	for _, property := range p.Definitions.Properties {
		if property.Type == nil {
			property.Type = p.Definitions.Schemas.Type(tree.Name{Space: xsd.Namespace, Local: "string"})
		}
	}
	p.ImportErrors = slices.DeleteFunc(p.ImportErrors, func(err *tree.Error) bool {
		if fatal[err] || inAlias[err.Position] {
			return false
		}
		r.In(documents[err.File]).Report(diag.Warning, err.Position, check.CodeBrokenImport, err.Message)
		return true
	})
}
