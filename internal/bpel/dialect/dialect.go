// Package dialect reads processes that were written for other engines.
//
// The core is strict and names no vendor. A dialect stands in front of it, and
// works in three places: it rewrites the XML to WS-BPEL 2.0 before the parser,
// sets neutral options in the syntax tree around package resolve, and turns
// into warnings the findings that leave a process with a clear meaning.
//
// A rewritten node keeps the position of the one that it stands for, so every
// finding points at the file as it was written. A stored deployment is rewritten
// again each time it is compiled, and its instances name activities by number:
// the activities that a rewrite adds must never change.
//
// The vendor dialects share nearly all of this, as their namespaces cannot be
// confused and real files mix them. The package opens no file but through its loader.
package dialect

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tutti/tutti/internal/bpel/check"
	"github.com/tutti/tutti/internal/bpel/resolve"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
)

// Name is the name of a dialect. The names are part of the stored format.
type Name string

// The dialects.
const (
	Standard Name = "standard"
	ODE      Name = "ode"
	OpenESB  Name = "openesb"
	Oracle   Name = "oracle"
)

// The codes of this package's findings.
const (
	// CodeCannotRun is an error: a construct that has no counterpart here.
	CodeCannotRun = "cannot-run"
	// CodeChanged is a warning: the process will not do what it did on its engine.
	CodeChanged = "changed-behavior"
	// CodeUnboundPort is a warning: a port needs a binding before it carries a message.
	CodeUnboundPort = "unbound-port"
	// CodeTolerated is a warning: a broken rule that the core has no code for.
	CodeTolerated = "tolerated"
)

// Reader reads processes in one dialect.
type Reader struct {
	Dialect Name
	// Functions are added to XPath, and win over the dialect's own.
	Functions map[tree.Name]syntax.Function

	// Properties, Imports and Services are what a descriptor adds to the process.
	Properties map[tree.Name]*tree.Node
	Imports    []string
	Services   []Service
}

// A Service is one that a process is bound to, with the location of the WSDL to
// import unless the process imports the service itself.
type Service struct {
	Name     tree.Name
	Location string
}

// Process is a resolved process, with what its extensions ask of the engine.
type Process struct {
	*syntax.Process
	Hints Hints
}

// Check parses, resolves and checks a process. It can be compiled if no finding is an error.
func (r Reader) Check(doc *tree.Document, loader tree.Loader) (Process, diag.List) {
	p, findings := r.Resolve(doc, loader)
	if p.Process == nil {
		return p, findings
	}
	checked := check.Resolved(p.Process, loader)
	if r.Dialect != Standard {
		checked = slices.Concat(forgiveRules(p.Process, checked), differences(r.Dialect, p.Process), ports(p.Process))
	}
	return p, withoutEchoes(append(findings, checked...)).Sorted()
}

// Resolve is Check without the static rules, for a process that once passed them.
func (r Reader) Resolve(doc *tree.Document, loader tree.Loader) (Process, diag.List) {
	switch r.Dialect {
	case Standard:
		p, findings := syntax.Options{Functions: r.Functions}.Parse(doc)
		if p != nil {
			findings = append(findings, resolve.Process(p, loader)...)
		}
		return Process{Process: p}, findings
	case ODE, OpenESB, Oracle:
		return r.resolveVendor(doc, loader)
	}
	report := diag.NewReporter(doc)
	report.Errorf(doc.Root(), CodeCannotRun, "there is no dialect %q", r.Dialect)
	return Process{}, report.List()
}

// A reading is one attempt to resolve a process in a vendor dialect.
type reading struct {
	*diag.Reporter
	dialect Name
	process *syntax.Process
	// rooted has the paths that began at the root of a document.
	rooted []rootedPath
}

func (r Reader) resolveVendor(doc *tree.Document, loader tree.Loader) (Process, diag.List) {
	rewritten, written := rewriteProcess(doc, r.Dialect)
	imports := newImports(loader, rewritten)
	imports.given(r.Imports)
	// What a process uses without importing it shows only once it is resolved.
	for {
		functions := library()
		p, findings := syntax.Options{
			Functions: functions, Variables: variables(), XPath2: true, SkipStrangers: true, BlankParts: true,
		}.Parse(rewritten)
		if p == nil {
			return Process{}, findings
		}
		at := &reading{Reporter: diag.NewReporter(rewritten), dialect: r.Dialect, process: p}
		at.processProperties(r.Properties)
		maps.Copy(functions, r.Functions)
		at.beforeResolve()
		imports.supply(p)
		unresolved := resolve.Process(p, imports)
		if imports.findMore(p) || imports.findServices(p, r.Services) {
			continue
		}
		unresolved = at.repair(unresolved)
		at.afterResolve()
		if doc.Root().Name().Space != namespace11 { // which has no imports
			imports.warn(at.Reporter)
		}
		return Process{p, at.hints()}, slices.Concat(written, forgiveSyntax(findings), unresolved, at.List())
	}
}

// withoutEchoes drops the later findings at the place of something that cannot run.
func withoutEchoes(findings diag.List) diag.List {
	named := map[tree.Position]bool{}
	return slices.DeleteFunc(findings, func(d diag.Diagnostic) bool {
		echo := named[position(d)]
		if d.Code == CodeCannotRun {
			named[position(d)] = true
		}
		return echo
	})
}

func position(d diag.Diagnostic) tree.Position {
	return tree.Position{File: d.File, Line: d.Line, Column: d.Column}
}

// spell returns an element's or attribute's name as it is written.
func spell(n *tree.Node) string {
	name := n.WrittenName()
	if n.Kind() == tree.ElementNode {
		return fmt.Sprintf("<%s>", name)
	}
	return name
}
