// Package descriptor reads what Apache ODE and WSO2 keep beside a process: its
// deploy.xml, and the properties of its endpoints.
//
// It is as lax as they are about order and unknown elements, and warns of each
// setting that has no effect here. It opens no file.
package descriptor

import (
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/bpel/dialect"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
)

// Code is that of a finding about a descriptor that is wrong in itself, or does
// not fit its process.
const Code = "descriptor"

// Process is a process element of a deploy.xml.
type Process struct {
	Node *tree.Node
	// Name is the one to deploy under, and Type that of the definition.
	Name, Type tree.Name
	// Retired is also set for one that is not active.
	Retired  bool
	InMemory bool
	// Events is a level of events, or "".
	Events     string
	Properties map[tree.Name]*tree.Node
	// WSDL is the location of the interfaces of a BPEL4WS 1.1 process, or "".
	WSDL  string
	Links []Link
	// Findings are those about this element.
	Findings diag.List
}

// Link is a provide or an invoke element.
type Link struct {
	Node     *tree.Node
	Name     string
	Provided bool
	// Service is zero if none is named.
	Service tree.Name
	Port    string
	// Shared lets other processes provide the service too. Remote calls it over the
	// wire even if this engine provides it.
	Shared, Remote bool
	// Failure is nil if the link has no policy of its own.
	Failure *dialect.FailureHandling
	// Reference is WSO2's element that names a file with the endpoint, or nil.
	Reference *tree.Node
}

// Read returns the processes of a deploy.xml.
func Read(doc *tree.Document) []Process {
	var all []Process
	for _, n := range children(doc.Root(), "process") {
		r := reader{diag.NewReporter(doc), doc}
		p := r.process(n)
		if slices.ContainsFunc(all, func(other Process) bool { return other.Name == p.Name }) {
			r.Errorf(n, Code, "process %s is listed twice", p.Name)
		}
		p.Findings = r.List()
		all = append(all, p)
	}
	return all
}

type reader struct {
	*diag.Reporter
	doc *tree.Document
}

func (r reader) process(n *tree.Node) Process {
	p := Process{Node: n, Name: r.name(n, n.Get("name")), Properties: map[tree.Name]*tree.Node{}}
	p.Type, p.WSDL = p.Name, tree.TrimSpace(n.Get("bpel11wsdlFileName"))
	for child := range n.Elements() {
		switch name := child.Name().Local; name {
		case "type":
			p.Type = r.name(child, child.Text())
		case "active":
			p.Retired = !r.boolean(child, child.Text(), true) || p.Retired
		case "retired":
			p.Retired = r.boolean(child, child.Text(), false) || p.Retired
		case "in-memory":
			p.InMemory = r.boolean(child, child.Text(), false)
		case "provide", "invoke":
			p.Links = append(p.Links, r.link(child))
		case "property":
			if key, err := child.Scope().Bind("", "").Resolve(child.Get("name")); err == nil {
				p.Properties[key] = child
			} else {
				r.Errorf(child, Code, "the name of a property: %v", err)
			}
		case "process-events":
			p.Events = eventLevel(child)
		case "cleanup", "schedule":
			r.Warnf(child, dialect.CodeChanged, "<%s> is ignored: finished instances are kept whole, for as long as retention in tutti.yaml says", name)
		case "mex-interceptors":
			r.Warnf(child, dialect.CodeChanged, "<mex-interceptors> is ignored: Java hooks cannot run here; wrap the engine's handler or transport in Go")
		}
	}
	return p
}

func (r reader) link(n *tree.Node) Link {
	l := Link{
		Node: n, Name: tree.TrimSpace(n.Get("partnerLink")), Provided: n.Name().Local == "provide",
		Shared: children(n, "enableSharing") != nil, Remote: !r.boolean(n, n.Get("usePeer2Peer"), true),
	}
	for _, service := range children(n, "service") {
		port := tree.TrimSpace(service.Get("port"))
		l.Service, l.Port = r.name(service, service.Get("name")), port[strings.IndexByte(port, ':')+1:]
		for _, reference := range children(service, "endpoint") {
			l.Reference = reference
		}
	}
	if h, found, err := dialect.ParseFailureHandling(r.doc, n); err != nil {
		r.Errorf(n, Code, "%v", err)
	} else if found {
		l.Failure = &h
	}
	return l
}

// eventLevel returns the lowest level that has the events which n asks for.
func eventLevel(n *tree.Node) string {
	var asked []string
	for _, parent := range append(children(n, "scope-events"), n) {
		for _, enabled := range children(parent, "enable-event") {
			asked = append(asked, tree.TrimSpace(enabled.Text()))
		}
	}
	switch generate := tree.TrimSpace(n.Get("generate")); {
	case generate == "all", slices.Contains(asked, "dataHandling"):
		return "variables"
	case slices.Contains(asked, "activityLifecycle"), slices.Contains(asked, "scopeHandling"):
		return "activity"
	case len(asked) > 0:
		return "instance"
	case generate == "none":
		return "off"
	}
	return ""
}

func (r reader) name(at *tree.Node, text string) tree.Name {
	name, err := at.Scope().Resolve(text)
	if err != nil {
		r.Errorf(at, Code, "<%s> needs a qualified name: %v", at.Name().Local, err)
	}
	return name
}

func (r reader) boolean(at *tree.Node, text string, absent bool) bool {
	switch text = tree.TrimSpace(text); strings.ToLower(text) {
	case "true", "1", "yes":
		return true
	case "false", "0", "no":
		return false
	case "":
	default:
		r.Errorf(at, Code, "<%s> needs true or false, not %.80q", at.Name().Local, text)
	}
	return absent
}

// children goes by local names, as the descriptor has had two namespaces.
func children(n *tree.Node, local string) []*tree.Node {
	var found []*tree.Node
	for child := range n.Elements() {
		if child.Name().Local == local {
			found = append(found, child)
		}
	}
	return found
}
