package dialect

import (
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// A rewriter turns the XML of a process into that of WS-BPEL 2.0.
type rewriter struct {
	*diag.Reporter
	doc     *tree.Document
	dialect Name
	// space is the namespace in which the process is written.
	space  string
	scopes map[*tree.Scope]*tree.Scope
	// ignoreMissing is the process's own ignoreMissingFromData, or nil.
	ignoreMissing *tree.Node
	// declared has the variables of each scope by name, once one is looked for.
	declared map[*element]map[string]*element
	// exchanges are the message exchanges that are used and not declared.
	exchanges []string
}

// rewriteProcess returns doc as it is if it holds no process.
func rewriteProcess(doc *tree.Document, dialect Name) (*tree.Document, diag.List) {
	name := doc.Root().Name()
	if name.Local != "process" || name.Space != syntax.Namespace && !isOld(name.Space) {
		return doc, nil
	}
	w := &rewriter{
		Reporter: diag.NewReporter(doc), doc: doc, dialect: dialect, space: name.Space,
		scopes: map[*tree.Scope]*tree.Scope{}, declared: map[*element]map[string]*element{},
	}
	root := w.open(doc.Root(), nil)
	w.ignoreMissing = root.takeVendor("ignoreMissingFromData")
	return doc.WithRoot(w.rewrite(root).build()), w.List()
}

// open returns an element that can be changed, whatever the namespace of n.
func (w *rewriter) open(n *tree.Node, parent *element) *element {
	e := &element{source: n, name: n.Name().Local, scope: w.scope(n.Scope()), attrs: slices.Clone(n.Attrs()), parent: parent}
	data := e.is("literal documentation") || e.name == "from" && w.space == namespace11 && len(e.attrs) == 0
	for child := range n.Children() {
		if child.Kind() == tree.ElementNode && child.Name().Space == w.space && (!data || e.name == "from" && child.Name().Local == "literal") {
			e.children = append(e.children, w.open(child, e))
		} else {
			e.children = append(e.children, &element{source: child, parent: e})
		}
	}
	return e
}

// scope binds to the namespace of 2.0 each prefix of an older version's, which
// carries over the names of faults and functions.
func (w *rewriter) scope(s *tree.Scope) *tree.Scope {
	changed, done := w.scopes[s]
	if !done {
		changed = s
		for prefix, space := range s.All() {
			if isOld(space) {
				changed = changed.Bind(prefix, syntax.Namespace)
			}
		}
		w.scopes[s] = changed
	}
	return changed
}

// rewrite returns what takes the place of e.
func (w *rewriter) rewrite(e *element) *element {
	if e.name == "" || e.is("literal documentation") {
		return e
	}
	traces := w.vendorChildren(e)
	for i, c := range e.children {
		e.children[i] = w.rewrite(c)
	}
	w.modernize(e)
	w.vendorAttrs(e)
	w.mend(e)
	w.tolerate(e)
	return w.skippable(w.traced(e, traces))
}

// tolerate mends what designers and lax engines let through.
func (w *rewriter) tolerate(e *element) {
	for _, name := range [...]string{"expressionLanguage", "queryLanguage"} {
		w.language(e, name)
	}
	if e.holdsActivity() && e.body() < 0 && !e.is("case otherwise then") {
		w.Warnf(e.source, syntax.CodeMissingElement, "<%s> has no activity, so it does nothing", e.source.Name().Local)
		e.children = append(e.children, e.make("empty"))
	}
	switch e.name {
	case "import":
		w.importType(e)
	case "correlation":
		w.correlation(e)
	case "catch":
		w.receiver(e, "faultVariable", "faultMessageType", "faultElement")
	case "onEvent":
		w.receiver(e, "variable", "messageType", "element")
	case "forEach":
		if e.attr("parallel") == nil {
			w.Warnf(e.source, syntax.CodeMissingAttribute, "<forEach> needs the attribute \"parallel\"; it is taken as \"no\"")
			e.set("parallel", "no")
		}
	case "extension":
		if e.attr("mustUnderstand") == nil {
			e.set("mustUnderstand", "no")
		}
	}
	if e.is("forEach onEvent") || e.name == "onAlarm" && e.parent.name == "eventHandlers" {
		if i := e.body(); e.children[i].name != "scope" {
			e.children[i] = e.children[i].make("scope", e.children[i])
		}
	}
}

func (w *rewriter) language(e *element, attr string) {
	switch uri := strings.ToLower(e.get(attr)); {
	case e.attr(attr) == nil:
	case uri == "", strings.Contains(uri, "rec-xpath-19991116"), strings.HasSuffix(uri, "xpath1.0"), strings.HasSuffix(uri, "/tr/xpath"):
		e.set(attr, syntax.XPath1)
	case strings.Contains(uri, "xpath20"), strings.HasSuffix(uri, "xpath2.0"):
		e.set(attr, syntax.XPath2)
	case strings.Contains(uri, "xquery"):
		w.cannotRun(e.attr(attr), "XQuery", "write it in XPath 2.0, or as a stylesheet for doXslTransform")
	case strings.Contains(uri, "e4x"), strings.Contains(uri, "javascript"):
		w.cannotRun(e.attr(attr), "JavaScript (E4X)", useXPath)
	case strings.Contains(uri, "java"):
		w.cannotRun(e.attr(attr), "embedded Java", useGo)
	}
}

func (w *rewriter) importType(e *element) {
	if e.attr("importType") != nil {
		return
	}
	w.Warnf(e.source, syntax.CodeMissingAttribute, "<import> needs the attribute \"importType\"")
	if strings.HasSuffix(strings.ToLower(e.get("location")), ".xsd") {
		e.set("importType", xsd.Namespace)
	} else {
		e.set("importType", wsdl.Namespace)
	}
}

func (w *rewriter) correlation(e *element) {
	for _, old := range [...]struct{ attr, word, now string }{
		{"initiate", "rendezvous", "join"}, {"initiate", "true", "yes"}, {"initiate", "false", "no"},
		{"pattern", "out", "request"}, {"pattern", "in", "response"},
		{"pattern", "out-in", "request-response"}, {"pattern", "in-out", "request-response"},
	} {
		if e.get(old.attr) != old.word {
			continue
		}
		if !isOld(w.space) {
			w.Warnf(e.attr(old.attr), CodeTolerated, "%s=%q is taken as %q", old.attr, old.word, old.now)
		}
		e.set(old.attr, old.now)
	}
}

// receiver mends a handler whose variable has no type, because it means one
// that is declared outside. The handler gets a variable of its own, and begins
// by copying that.
func (w *rewriter) receiver(e *element, variable, messageType, elementType string) {
	name := e.get(variable)
	outer := w.variable(e, name)
	if outer == nil || e.attr(messageType) != nil || e.attr(elementType) != nil {
		return
	}
	from, to := "messageType", messageType
	if outer.attr(from) == nil {
		from, to = "element", elementType
	}
	declared, err := outer.scope.Resolve(outer.get(from))
	if err != nil {
		return
	}
	e.scope = e.scope.Bind("declared-type", declared.Space)
	e.set(to, "declared-type:"+declared.Local).set(variable, name+"-received")
	keep := e.make("assign", e.make("copy", e.make("from").set("variable", name+"-received"), e.make("to").set("variable", name)))
	e.children[e.body()] = e.make("sequence", keep, e.children[e.body()])
}

// variable returns the declaration that a name means at e, or nil.
func (w *rewriter) variable(e *element, name string) *element {
	for ; e != nil && name != ""; e = e.parent {
		if !e.is("process scope") {
			continue
		}
		if w.declared[e] == nil {
			w.declared[e] = map[string]*element{}
			if list := e.child("variables"); list != nil {
				for _, v := range list.children {
					w.declared[e][v.get("name")] = v
				}
			}
		}
		if v := w.declared[e][name]; v != nil {
			return v
		}
	}
	return nil
}
