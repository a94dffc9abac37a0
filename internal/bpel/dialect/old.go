package dialect

import (
	"slices"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/tree"
)

// modernize translates the forms of BPEL4WS 1.1 and of the 2004 draft. Files
// that claim to be 2.0 have some of them too.
func (w *rewriter) modernize(e *element) {
	switch e.name {
	case "process":
		if a := e.take("abstractProcess"); yes(a) {
			w.Errorf(a, syntax.CodeAbstractProcess, "an abstract process cannot run")
		}
		e.take("enableInstanceCompensation")
		e.take("variableAccessSerializable")
		e.extract("partners")
	case "scope":
		e.rename("variableAccessSerializable", "isolated")
		w.forcedTermination(e)
	case "switch":
		w.cases(e)
	case "if":
		e.unwrap("then")
		w.demote(e, "condition", "condition")
	case "case", "elseif", "while":
		w.demote(e, "condition", "condition")
	case "forEach":
		e.unwrap("iterator")
	case "invoke", "receive", "reply":
		e.gather("toPart", "toParts")
		e.gather("fromPart", "fromParts")
	case "terminate":
		e.name = "exit"
	case "compensate":
		if e.rename("scope", "target"); e.attr("target") != nil {
			e.name = "compensateScope"
		}
	case "wait", "onAlarm":
		w.demote(e, "for", "for")
		w.demote(e, "until", "until")
	case "onMessage":
		if e.parent.name == "eventHandlers" {
			e.name = "onEvent"
		}
	case "source":
		w.demote(e, "transitionCondition", "transitionCondition")
	case "from", "to":
		w.spec(e)
	}
	if e.isActivity() {
		w.links(e)
	}
}

// demote turns an attribute that holds an expression into the first child.
func (w *rewriter) demote(e *element, attr, name string) {
	if a := e.take(attr); a != nil {
		e.prepend(w.holding(e, name, a))
	}
}

// holding returns an element whose text is the value of an attribute of e.
func (w *rewriter) holding(e *element, name string, attr *tree.Node) *element {
	c := e.make(name, &element{source: w.doc.ValueOf(attr)})
	c.source = e.source.At(attr)
	return c
}

// links gathers the source and target elements that lie directly in an activity.
func (w *rewriter) links(e *element) {
	if sources := e.extract("source"); sources != nil {
		e.prepend(sources[0].make("sources", sources...))
	}
	if targets := e.extract("target"); targets != nil {
		e.prepend(targets[0].make("targets", targets...))
	}
	if a, targets := e.take("joinCondition"), e.child("targets"); a != nil && targets != nil {
		targets.prepend(w.holding(e, "joinCondition", a))
	}
}

// cases turns a switch into an if.
func (w *rewriter) cases(e *element) {
	e.name = "if"
	if i := slices.IndexFunc(e.children, func(c *element) bool { return c.name == "case" }); i >= 0 {
		e.children[i].name = "then"
	}
	for _, c := range e.children {
		switch c.name {
		case "case":
			c.name, c.attrs = "elseif", nil // Oracle labels its cases
		case "otherwise":
			c.name, c.attrs = "else", nil
		default:
			continue
		}
		w.tolerate(c)
	}
	e.unwrap("then")
}

// forcedTermination turns the catch of that fault into a termination handler.
func (w *rewriter) forcedTermination(scope *element) {
	handlers := scope.child("faultHandlers")
	if handlers == nil || !isOld(w.space) {
		return
	}
	i := slices.IndexFunc(handlers.children, func(c *element) bool {
		name, _ := c.scope.Resolve(c.get("faultName")) // what is no name is not that one
		return name == tree.Name{Space: syntax.Namespace, Local: "forcedTermination"}
	})
	if i < 0 || scope.child("terminationHandler") != nil {
		return
	}
	h := handlers.children[i]
	h.name, h.attrs = "terminationHandler", nil
	handlers.children = slices.Delete(handlers.children, i, i+1)
	at := slices.IndexFunc(scope.children, func(c *element) bool { return c.name == "eventHandlers" || c.isActivity() })
	scope.children = slices.Insert(scope.children, max(at, 0), h)
	if handlers.child("catch") == nil && handlers.child("catchAll") == nil {
		scope.extract("faultHandlers")
	}
}

// spec translates a from or a to.
func (w *rewriter) spec(e *element) {
	if a := e.take("opaque"); yes(a) {
		w.Errorf(a, syntax.CodeAbstractProcess, "an opaque value belongs in an abstract process, which cannot run")
	}
	if e.attr("part") != nil && e.get("part") == "" {
		e.take("part")
	}
	switch a := e.take("query"); {
	case a == nil || tree.IsSpace(a.Text()):
	case w.dialect == ODE && w.space != namespace11:
		w.Warnf(a, CodeTolerated, "the attribute query is ignored, as ODE ignores it; write a <query> element")
	default:
		e.children = append(e.children, w.holding(e, "query", a))
	}
	e.unwrap("expression")
	if a := e.take("expression"); a != nil {
		e.children = []*element{{source: w.doc.ValueOf(a)}}
		return
	}
	named := slices.ContainsFunc(e.attrs, func(a *tree.Node) bool { return a.Name().Space == "" })
	if e.name != "from" || named || e.child("literal") != nil {
		return
	}
	holdsData := slices.ContainsFunc(e.children, func(c *element) bool {
		return c.name == "" && c.source.Kind() == tree.ElementNode && vendorOf(c.source.Name().Space) == Standard
	})
	if w.space == namespace11 && e.source.Name().Space == namespace11 || holdsData && tree.IsSpace(syntax.OwnText(e.source)) {
		e.children = []*element{e.make("literal", e.children...)}
	}
}
