package dialect

import (
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// differences warns where tutti follows the standard and the engine did not.
func differences(dialect Name, p *syntax.Process) diag.List {
	if dialect != ODE {
		return nil
	}
	r := diag.NewReporter(p.Document)
	ignored := func(n *tree.Node, attr, now string) {
		if a := syntax.Attr(n, attr); yes(a) {
			r.Warnf(a, CodeChanged, "ODE ignores %s; here %s", attr, now)
		}
	}
	for _, a := range p.Activities {
		switch n := a.Base().Node; a := a.(type) {
		case *syntax.Scope:
			ignored(n, "exitOnStandardFault", "a standard fault ends the instance, and no handler runs")
			ignored(n, "isolated", "the scope waits for others that share its variables")
			for _, v := range a.Variables {
				if v.Init != nil {
					r.Warnf(v.Init.Node, CodeChanged, "ODE 1.3.8 leaves %q unset; here it gets this value", v.Name)
				}
			}
			halfAssigned(r, a)
		case *syntax.Assign:
			ignored(n, "validate", "an invalid value raises invalidVariables")
		case *syntax.Validate:
			r.Warnf(n, CodeChanged, "ODE skips <validate>; here an invalid value raises invalidVariables")
		}
		if a := syntax.Attr(a.Base().Node, "createInstance"); a != nil && tree.TrimSpace(a.Text()) == "true" {
			r.Warnf(a, CodeChanged, "ODE never starts an instance for createInstance=\"true\"; here it means \"yes\"")
		}
	}
	return r.List()
}

// halfAssigned warns of a handler that could have seen part of a failed assign.
func halfAssigned(r *diag.Reporter, s *syntax.Scope) {
	h := s.CatchAll
	if i := slices.IndexFunc(s.Catches, func(c *syntax.Catch) bool { return fault.Exits(c.FaultName) }); i >= 0 {
		h = s.Catches[i]
	}
	if h == nil {
		return
	}
	several := false
	syntax.Inspect(s.Body, func(a syntax.Activity) bool {
		if assign, ok := a.(*syntax.Assign); ok && len(assign.Operations) > 1 {
			several = true
		}
		return !several
	})
	if several {
		r.Warnf(h.Node, CodeChanged, "when an <assign> in this scope faults, ODE keeps the copies made before the failing one; here none is kept")
	}
}

// ports warns of the ports of a process that do not speak plain SOAP or HTTP.
func ports(p *syntax.Process) diag.List {
	r, seen := diag.NewReporter(p.Document), map[*wsdl.PortType]bool{nil: true}
	for _, x := range p.Interactions {
		t := x.PortType.Decl
		if seen[t] {
			continue
		}
		seen[t] = true
		bindings := p.Definitions.Bindings(t)
		if len(bindings) == 0 {
			continue
		}
		if i := slices.IndexFunc(bindings, func(b *wsdl.Binding) bool { return adapter(b) == "" }); i >= 0 {
			mtom(r, bindings[i])
			continue
		}
		b, way := bindings[0], "give the partner link an address in tutti.yaml, or bind it in Go"
		if x.Kind != syntax.InvokeKind {
			way = "its messages must be sent to it over SOAP, or from Go"
		}
		r.In(b.Document).Warnf(b.Node, CodeUnboundPort, "partner link %q is on a %s binding, which tutti does not have; %s",
			x.PartnerLink.Name, adapter(b), way)
	}
	return r.List()
}

// adapter names the technology of a binding that is not over HTTP, or returns "".
func adapter(b *wsdl.Binding) string {
	if b.Protocol != wsdl.NotSOAP {
		if strings.Contains(strings.ToLower(b.Transport), "jms") {
			return "JMS"
		}
		return ""
	}
	for n := range b.Node.Elements() {
		if space := n.Name().Space; n.Name().Local == "binding" && space != "http://schemas.xmlsoap.org/wsdl/http/" {
			space = strings.TrimRight(space, "/")
			return strings.ToUpper(space[strings.LastIndexAny(space, "/:")+1:])
		}
	}
	return ""
}

// mtom warns of a binding whose policy, or that of its document, asks for MTOM.
func mtom(r *diag.Reporter, b *wsdl.Binding) {
	var visit func(n *tree.Node)
	visit = func(n *tree.Node) {
		if n.Name().Local == "OptimizedMimeSerialization" {
			r.In(b.Document).Warnf(n, CodeChanged, "%s: MTOM cannot run here; binary data travels as base64 in the body, which the other side must accept", spell(n))
		}
		for child := range n.Elements() {
			if child.Name().Local != "types" {
				visit(child)
			}
		}
	}
	visit(b.Document.Root())
}
