package dialect

import (
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// The namespaces of the versions before WS-BPEL 2.0.
const (
	namespace11      = "http://schemas.xmlsoap.org/ws/2003/03/business-process/"
	namespaceDraft   = "http://schemas.xmlsoap.org/ws/2004/03/business-process/"
	partnerLink11    = "http://schemas.xmlsoap.org/ws/2003/05/partner-link/"
	partnerLinkDraft = "http://schemas.xmlsoap.org/ws/2004/03/partner-link/"
)

// The vendors' namespaces.
const (
	odeExtension = "http://www.apache.org/ode/type/extension"
	odeRecovery  = "http://ode.apache.org/activityRecovery"
	odeExternal  = "http://ode.apache.org/externalVariables"

	sunExtension   = "http://www.sun.com/wsbpel/2.0/process/executable/SUNExtension"
	sunTrace       = sunExtension + "/Trace"
	sunErrors      = sunExtension + "/ErrorHandling"
	sunFunctions   = sunExtension + "/XPathFunctions"
	sunTransaction = sunExtension + "/Transaction"
	sunProperty    = sunExtension + "/NMProperty"

	oracleExtension = "http://schemas.oracle.com/bpel/extension"
	oracleFunctions = "http://schemas.oracle.com/xpath/extension"
	oracleXPath2    = "http://www.oracle.com/XSL/Transform/java/oracle.tip.pc.services.functions.Xpath20"
	oracleExtra     = "http://www.oracle.com/XSL/Transform/java/oracle.tip.pc.services.functions.ExtFunc"
)

const defaultPort = "${HttpDefaultPort}"

// A Marker is a file or folder that makes the folder around it a unit of some dialect.
type Marker struct {
	Path string
	// Root is the local name of the file's root element, or "" for a folder. Other
	// tools use the same file names.
	Root    string
	Dialect Name
	// Sources, if set, is the only subfolder whose processes get the dialect.
	Sources string
}

// Markers returns the markers, the most telling first.
func Markers() []Marker {
	return []Marker{
		{Path: "deploy.xml", Root: "deploy", Dialect: ODE},
		{Path: "composite.xml", Root: "composite", Dialect: Oracle},
		{Path: "bpel.xml", Root: "BPELSuitcase", Dialect: Oracle},
		{Path: "jbi.xml", Root: "jbi", Dialect: OpenESB},
		{Path: "META-INF/jbi.xml", Root: "jbi", Dialect: OpenESB},
		{Path: "nbproject", Dialect: OpenESB},
		// Any deployment may have a catalog. Beside src, it is a NetBeans project's.
		{Path: "catalog.xml", Root: "catalog", Dialect: OpenESB, Sources: "src"},
	}
}

// Suggested returns the dialect that a process, or a WSDL that it imports, shows signs of.
func Suggested(doc *tree.Document, loader tree.Loader) Name {
	found := signs{dialects: map[Name]bool{}, scopes: map[*tree.Scope]bool{}}
	found.in(doc.Root(), true)
	for n := range doc.Root().Elements() {
		if n.Name().Local != "import" || n.Get("importType") != wsdl.Namespace || n.Get("location") == "" {
			continue
		}
		// A partner's WSDL says nothing of this engine, unless it is OpenESB's own kind.
		if imported, err := loader.Load(doc, tree.TrimSpace(n.Get("location"))); err == nil {
			found.in(imported.Root(), false)
		}
	}
	order := []Name{Oracle, OpenESB, ODE}
	if i := slices.IndexFunc(order, func(d Name) bool { return found.dialects[d] }); i >= 0 {
		return order[i]
	}
	return Standard
}

type signs struct {
	dialects map[Name]bool
	scopes   map[*tree.Scope]bool
}

func (s signs) in(n *tree.Node, process bool) {
	if !s.scopes[n.Scope()] {
		s.scopes[n.Scope()] = true
		for _, space := range n.Scope().All() {
			if process || strings.HasPrefix(space, jbiBindings) {
				s.dialects[vendorOf(space)] = true
			}
		}
	}
	for _, a := range n.Attrs() {
		switch text := tree.TrimSpace(a.Text()); {
		case a.Name().Local == "location" && strings.Contains(text, defaultPort):
			s.dialects[OpenESB] = true
		case process && text == syntax.XPath2:
			s.dialects[ODE] = true
		}
	}
	if process && isOld(n.Name().Space) {
		s.dialects[ODE] = true
	}
	for child := range n.Elements() {
		if process && child.Name().Local != "literal" || !process && child.Name().Local != "types" {
			s.in(child, process)
		}
	}
}

const jbiBindings = "http://schemas.sun.com/jbi/"

func vendorOf(space string) Name {
	starts := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(space, p) })
	}
	switch {
	case starts("http://schemas.oracle.com/", "http://www.oracle.com/XSL/"):
		return Oracle
	case starts(sunExtension, jbiBindings, "http://enterprise.netbeans.org/bpel/"):
		return OpenESB
	case starts("http://www.apache.org/ode/", "http://ode.apache.org/"):
		return ODE
	}
	return Standard
}

func isOld(space string) bool { return space == namespace11 || space == namespaceDraft }
