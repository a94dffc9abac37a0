package dialect

import (
	"errors"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// Hints are what a process's extensions ask of the engine and the wire.
type Hints struct {
	// Invokes are those that are under a policy for failures.
	Invokes []Invoke
	// RouteAll has the operations whose messages go to every instance that matches.
	RouteAll map[Operation]bool
	// CatchesFailure says that the process catches tt:partnerFailure by that name.
	CatchesFailure bool
}

// Invoke is an invoke, with its policy.
type Invoke struct {
	Activity    int
	PartnerLink string
	FailureHandling
}

// Operation is an operation of a partner link.
type Operation struct{ PartnerLink, Name string }

// FailureHandling is ODE's policy for a call that gets neither a reply nor a declared fault.
type FailureHandling struct {
	RetryFor   int
	RetryDelay time.Duration
	// FaultOnFailure raises a fault once the retries are spent; else the call is parked.
	FaultOnFailure bool
}

// ParseFailureHandling reads the policy that is a child of n, if there is one.
// Its error is an [*tree.Error].
func ParseFailureHandling(doc *tree.Document, n *tree.Node) (h FailureHandling, found bool, err error) {
	policy := n.Element(tree.Name{Space: odeRecovery, Local: "failureHandling"})
	if policy == nil {
		return h, false, nil
	}
	for child := range policy.Elements() {
		text := tree.TrimSpace(child.Text())
		number, errNumber := strconv.ParseUint(text, 10, 31)
		switch name := child.Name().Local; {
		case name == "faultOnFailure":
			h.FaultOnFailure = strings.EqualFold(text, "true") || text == "yes" || text == "1"
		case name != "retryFor" && name != "retryDelay" || text == "":
		case errNumber != nil:
			return h, true, doc.Errorf(child, "%s is a whole number, not %q", name, text)
		case name == "retryFor":
			h.RetryFor = int(number)
		default:
			h.RetryDelay = time.Duration(number) * time.Second
		}
	}
	return h, true, nil
}

func (r *reading) hints() Hints {
	p := r.process
	hints := Hints{RouteAll: map[Operation]bool{}, CatchesFailure: p.Options.PartnerFailure == nil}
	var visit func(a syntax.Activity, policy *FailureHandling)
	visit = func(a syntax.Activity, policy *FailureHandling) {
		h, found, err := ParseFailureHandling(p.Document, a.Base().Node)
		if bad, ok := errors.AsType[*tree.Error](err); ok {
			r.Report(diag.Error, bad.Position, syntax.CodeBadKeyword, bad.Message)
		} else if found {
			policy = &h
		}
		if invoke, ok := a.(*syntax.Invoke); ok && policy != nil {
			hints.Invokes = append(hints.Invokes, Invoke{a.Base().Number, invoke.PartnerLink.Name, *policy})
		}
		for child := range syntax.Children(a) {
			visit(child, policy)
		}
	}
	visit(p.Scope, nil)
	for _, x := range p.Interactions {
		if note(x.Tag, "route") == "all" {
			hints.RouteAll[Operation{x.PartnerLink.Name, x.Operation.Name}] = true
		}
	}
	return hints
}

// partnerFailure returns what gives tt:partnerFailure the name that a dialect's
// handlers know. It returns nil for a process that catches it by its own name.
func partnerFailure(dialect Name, p *syntax.Process) func(*value.Fault) *value.Fault {
	for c := range catches(p) {
		if c.FaultName == (tree.Name{Space: syntax.ExtensionNamespace, Local: "partnerFailure"}) {
			return nil
		}
	}
	return func(cause *value.Fault) *value.Fault {
		f := &value.Fault{Name: tree.Name{Space: odeRecovery, Local: "activityFailure"}, Reason: cause.Reason}
		reason := value.Text(cause.Reason)
		switch dialect {
		case OpenESB:
			f.Name, f.Type = tree.Name{Space: sunErrors, Local: "systemFault"}, tree.Name{Space: sunErrors, Local: "faultMessage"}
			f.Data = value.Of(&value.Message{Parts: []value.Value{reason}})
		case Oracle:
			f.Name, f.Type = tree.Name{Space: oracleExtension, Local: "remoteFault"}, tree.Name{Space: oracleExtension, Local: "RuntimeFaultMessage"}
			f.Data = value.Of(&value.Message{Parts: []value.Value{value.Text(cause.Name.Local), reason, reason}})
		}
		return f
	}
}

// builtinName returns the name of the WSDL that an engine supplies for a namespace.
func builtinName(space string) (string, bool) {
	return string(vendorOf(space)), space == sunErrors || space == oracleExtension
}

func builtinWSDL(location string) ([]byte, error) {
	space, message, parts := sunErrors, "faultMessage", []string{"fault"}
	switch Name(strings.TrimPrefix(location, builtinPrefix)) {
	case OpenESB:
	case Oracle:
		space, message, parts = oracleExtension, "RuntimeFaultMessage", []string{"code", "summary", "detail"}
	default:
		return nil, fs.ErrNotExist
	}
	text := `<definitions xmlns="` + wsdl.Namespace + `" xmlns:xs="` + xsd.Namespace + `" targetNamespace="` + space + `"><message name="` + message + `">`
	for _, part := range parts {
		text += `<part name="` + part + `" type="xs:string"/>`
	}
	return []byte(text + "</message></definitions>"), nil
}
