package dialect

import (
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
)

// The ways forward from what cannot run.
const (
	useGo      = "call a service in its place, or write it in Go as an XPath function or a partner link's binding"
	useXPath   = "write it as copies with XPath, or as a stylesheet for doXslTransform"
	useService = "invoke a task service, and receive its answer with a correlation set"
)

func (w *rewriter) cannotRun(n *tree.Node, what, instead string) {
	w.Errorf(n, CodeCannotRun, "%s: %s cannot run here; %s", spell(n), what, instead)
}

// vendorChildren deals with the foreign children of e, before its own are
// rewritten. It returns the trace elements among them.
func (w *rewriter) vendorChildren(e *element) (traces []*tree.Node) {
	for i, c := range e.children {
		n := c.source
		switch {
		case c.is("extensionActivity extensionAssignOperation"):
			e.children[i] = w.extension(c)
		case c.name != "" || n.Kind() != tree.ElementNode || e.is("from extensionActivity extensionAssignOperation"):
		case n.Name() == tree.Name{Space: sunTrace, Local: "trace"}:
			traces = append(traces, n)
		case n.Name().Space == oracleExtension:
			e.children[i] = w.oracleChild(c, e)
		case e.holdsActivity() && isHumanTask(n):
			w.cannotRun(n, "a human task", useService)
		}
	}
	return traces
}

func isHumanTask(n *tree.Node) bool { return n.Name().Local == "peopleActivity" }

// extension returns what stands for an extension activity or assign operation.
func (w *rewriter) extension(e *element) *element {
	for _, c := range e.children {
		switch n, space := c.source, strings.ToLower(c.source.Name().Space); {
		case c.name != "" || n.Kind() != tree.ElementNode:
		case space == oracleExtension:
			if made := w.oracleChild(c, e.parent); made.name != "" {
				return made
			}
		case isHumanTask(n):
			w.cannotRun(n, "a human task", useService)
		case strings.Contains(space, "e4x") || strings.Contains(space, "javascript"):
			w.cannotRun(n, "JavaScript (E4X)", useXPath)
		}
	}
	return e
}

// oracleChild returns what stands for an element of Oracle's inside parent.
func (w *rewriter) oracleChild(c, parent *element) *element {
	n := c.source
	switch name := n.Name().Local; {
	case name == "annotation", name == "exec" && n.Get("import") != "":
	case name == "exec":
		w.cannotRun(n, "embedded Java", useGo)
	case parent.name == "assign" && slices.Contains([]string{"append", "insertBefore", "insertAfter", "remove", "copyList"}, name):
		return w.oracleEdit(n, parent)
	case parent.name == "assign":
		w.cannotRun(n, "this operation", useXPath)
	case !parent.holdsActivity() || parent.is("process onMessage onEvent") && n.Get("name") == "":
		w.Warnf(n, CodeChanged, "%s is ignored", spell(n))
	case name == "checkpoint", name == "dehydrate": // every step is committed
		e := w.open(n, parent)
		e.name = "empty"
		return e
	case name == "flowN":
		return w.flowN(w.open(n, parent))
	default:
		w.cannotRun(n, "this activity", "write it with standard activities")
	}
	return c
}

func (w *rewriter) oracleEdit(n *tree.Node, parent *element) *element {
	e := w.open(n, parent)
	e.note("mode", e.name).name = "copy"
	for i, c := range e.children {
		if c.source.Kind() == tree.ElementNode && c.source.Name().Space == oracleExtension {
			side := w.open(c.source, e)
			side.name = strings.Replace(side.name, "target", "to", 1)
			for j, inner := range side.children {
				if name := inner.source.Name(); name.Space == oracleExtension && (name.Local == "query" || name.Local == "literal") {
					side.children[j] = w.open(inner.source, side)
				}
			}
			e.children[i] = side
		}
	}
	if e.child("from") == nil {
		e.prepend(e.make("from", e.make("literal")))
	}
	return e
}

// flowN turns Oracle's parallel loop into a forEach.
func (w *rewriter) flowN(e *element) *element {
	e.name = "forEach"
	e.set("parallel", "yes").rename("indexVariable", "counterName")
	w.demote(e, "N", "finalCounterValue")
	e.prepend(e.make("startCounterValue", &element{source: tree.NewText("1")}))
	return e
}

// vendorAttrs deals with the attributes of extensions.
func (w *rewriter) vendorAttrs(e *element) {
	switch e.name {
	case "copy":
		if a := e.takeVendor("ignoreMissingFromData"); yes(a) || a == nil && yes(w.ignoreMissing) {
			e.set("ignoreMissingFromData", "yes")
		}
		if yes(e.takeVendor("insertMissingToData")) || w.dialect != ODE {
			e.note("create", "yes")
		}
		if yes(e.takeVendor("ignoreUninitializedFromVariable")) {
			e.note("ignoreUnset", "yes")
		}
	case "from", "to":
		if a := e.takeVendor("header"); a != nil {
			e.note("header", tree.TrimSpace(a.Text()))
		}
	case "receive", "onMessage", "onEvent":
		if a := e.takeVendor("route"); a != nil {
			e.note("route", tree.TrimSpace(a.Text()))
		}
	}
	for _, a := range slices.Clone(e.attrs) {
		switch name := a.Name(); {
		case name.Space == odeExternal && name.Local == "id":
			w.cannotRun(a, "an external variable", "read and write the row through a partner link")
		case name.Space == sunTransaction && name.Local == "atomic" && yes(a):
			w.cannotRun(a, "an XA transaction", "remove the attribute, and undo the partners' work in compensation handlers")
		case name == tree.Name{Local: "atomic"}: // on which ODE does not act
			e.remove(a)
		case name.Space == oracleExtension && name.Local != "skipCondition":
			w.Warnf(a, CodeChanged, "%s is ignored", spell(a))
		}
	}
}

// skippable puts an activity that has Oracle's skipCondition in an if.
func (w *rewriter) skippable(e *element) *element {
	a := e.source.AttrNode(tree.Name{Space: oracleExtension, Local: "skipCondition"})
	if a == nil || !e.isActivity() {
		return e
	}
	return e.around("if", w.holding(e, "condition", a), e.make("empty"), e.make("else", e))
}

// traced adds to e an assign for each of the lines that its traces log.
func (w *rewriter) traced(e *element, traces []*tree.Node) *element {
	var before, after []*element
	for _, trace := range traces {
		for n := range trace.Elements() {
			line := w.open(n, e)
			if line.child("from") == nil {
				continue
			}
			write := line.make("copy", w.rewrite(line.child("from")), line.make("to")).note("mode", "log").note("level", line.get("level"))
			// Nothing runs before the activity that creates the instance.
			if line.get("location") == "onComplete" || yes(e.attr("createInstance")) {
				after = append(after, line.make("assign", write))
			} else {
				before = append(before, line.make("assign", write))
			}
		}
	}
	switch i := e.body(); {
	case len(before)+len(after) == 0:
	case e.isActivity() && e.name != "scope":
		return e.around("sequence", slices.Concat(before, []*element{e}, after)...)
	case i >= 0:
		e.children[i] = e.make("sequence", slices.Concat(before, e.children[i:i+1], after)...)
	}
	return e
}
