// Package resolve loads the imports of a process and binds each name in its
// syntax tree to a declaration, by filling in the tree's pointer fields.
//
// It goes on after an error and leaves nil what it cannot bind. A name that is
// unbound only because another is gets no error of its own. If there is no
// error, every reference that is written has its declaration.
//
// Stored deployments are resolved again each time they are compiled, but are
// never checked again. So this package must report only what leaves a name
// without meaning; every other rule belongs to package check.
package resolve

import (
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// The codes of the findings for which the standard has no rule.
const (
	CodeImportFailed  = "import-failed"
	CodeMissingRole   = "missing-role"
	CodeOneWayMessage = "one-way-operation"
)

type resolver struct {
	*diag.Reporter
	process *syntax.Process
	defs    *wsdl.Definitions
	// illFormedImport says that a file which may define any name could not be parsed.
	// No dialect forgives that, so the names that are lacking need no errors of their
	// own. They do where a file is missing, which a dialect may forgive.
	illFormedImport bool

	variables    names[syntax.Variable]
	partnerLinks names[syntax.PartnerLink]
	exchanges    names[syntax.MessageExchange]
	sets         names[syntax.CorrelationSet]
	links        names[syntax.Link]

	catch *syntax.Catch // the nearest one around
	owner *syntax.Scope // of the nearest fault, compensation or termination handler

	eventVariables map[string]*syntax.Variable // declared by any onEvent
	compensable    map[*syntax.Scope]map[string]syntax.Activity
	schemaNames    map[wsdl.Kind][]tree.Name
}

// Process resolves p, which it changes, and returns what did not resolve.
func Process(p *syntax.Process, loader tree.Loader) diag.List {
	r := &resolver{
		Reporter:       diag.NewReporter(p.Document),
		process:        p,
		variables:      names[syntax.Variable]{},
		partnerLinks:   names[syntax.PartnerLink]{},
		exchanges:      names[syntax.MessageExchange]{},
		sets:           names[syntax.CorrelationSet]{},
		links:          names[syntax.Link]{},
		eventVariables: eventVariables(p),
		compensable:    map[*syntax.Scope]map[string]syntax.Activity{},
		schemaNames:    map[wsdl.Kind][]tree.Name{},
	}
	r.loadImports(loader)
	r.activity(p.Scope)
	return r.List()
}

func (r *resolver) activity(a syntax.Activity) {
	r.linkEnds(a.Base())
	r.placement(a)
	switch a := a.(type) {
	case *syntax.Scope:
		r.scope(a, nil)
	case *syntax.Flow:
		r.flow(a)
	default:
		r.ownNames(a)
		for c := range syntax.Children(a) {
			r.activity(c)
		}
	}
}

// ownNames resolves what a uses itself, apart from its links.
func (r *resolver) ownNames(a syntax.Activity) {
	switch a := a.(type) {
	case *syntax.Assign:
		for _, op := range a.Operations {
			if c, ok := op.(*syntax.Copy); ok {
				r.spec(c.From)
				r.spec(c.To)
			}
		}
	case *syntax.Validate:
		for i := range a.Variables {
			r.variable(&a.Variables[i])
		}
	case *syntax.Invoke:
		r.interaction(&a.Interaction, nil)
	case *syntax.Receive:
		r.interaction(&a.Interaction, nil)
	case *syntax.Reply:
		r.interaction(&a.Interaction, &a.Fault)
	case *syntax.Pick:
		for _, m := range a.OnMessages {
			r.interaction(&m.Interaction, nil)
		}
		for _, alarm := range a.OnAlarms {
			r.exprs(alarm.For, alarm.Until)
		}
	case *syntax.Throw:
		r.variable(&a.Variable)
	case *syntax.Wait:
		r.exprs(a.For, a.Until)
	case *syntax.If:
		for _, b := range a.Branches {
			r.exprs(b.Condition)
		}
	case *syntax.While:
		r.exprs(a.Condition)
	case *syntax.RepeatUntil:
		r.exprs(a.Condition)
	case *syntax.ForEach:
		r.exprs(a.Start, a.Final, a.Branches)
	case *syntax.Rethrow:
		if a.Catch = r.catch; a.Catch == nil {
			r.Errorf(a.Node, "SA00006", "<rethrow> is outside any <catch> or <catchAll>")
		}
	case *syntax.Compensate:
		if a.Owner = r.owner; a.Owner == nil {
			r.Errorf(a.Node, "SA00008", "<compensate> is outside any fault, compensation or termination handler")
		}
	case *syntax.CompensateScope:
		r.compensateScope(a)
	}
}

func (r *resolver) flow(f *syntax.Flow) {
	name := func(l *syntax.Link) string { return l.Name }
	r.links.push(f.Links, name)
	defer r.links.pop(f.Links, name)
	for _, c := range f.Body {
		r.activity(c)
	}
}

// linkEnds binds an activity's sources and targets. Of several ends of one
// link, which SA00066 forbids, the link keeps the first.
func (r *resolver) linkEnds(s *syntax.Standard) {
	for _, t := range s.Targets {
		if l := bind(r, &t.Link, r.links, "SA00065", "link"); l != nil && l.Target == nil {
			l.Target = t
		}
	}
	r.joinCondition(s)
	r.exprs(s.Join.Timeout, s.Join.Deadline)
	for _, source := range s.Sources {
		if l := bind(r, &source.Link, r.links, "SA00065", "link"); l != nil && l.Source == nil {
			l.Source = source
		}
		r.exprs(source.Condition)
	}
}

func (r *resolver) spec(s *syntax.Spec) {
	v := r.variable(&s.Variable)
	if v != nil && s.Part.Written() {
		s.Part.Decl = r.part(v, s.Part.Name, r.at(s.Part.Attr), "SA00034")
	}
	if s.Kind == syntax.PropertySpec {
		if p := r.property(&s.Property, s.Node); p != nil && v != nil {
			s.Alias = r.variableAlias(p, v, r.at(s.Property.Attr))
		}
	}
	bind(r, &s.PartnerLink, r.partnerLinks, "SA00010", "partner link")
	r.exprs(s.Query, s.Expr)
}

func (r *resolver) at(n *tree.Node) tree.Position { return r.process.Document.Position(n) }
