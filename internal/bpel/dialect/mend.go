package dialect

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/tree"
)

// mend deals with what designers leave behind, and engines pass over.
func (w *rewriter) mend(e *element) {
	switch e.name {
	case "from", "to":
		e.children = slices.DeleteFunc(e.children, func(c *element) bool { return c.name == "query" && c.isBlank() })
		w.oneLiteral(e)
	case "assign":
		w.idleCopies(e)
	case "catch":
		w.faultTypes(e)
	case "compensateScope":
		if _, local, qualified := strings.Cut(e.get("target"), ":"); qualified {
			e.set("target", local)
		}
	case "for", "until", "repeatEvery":
		w.quoteTime(e)
	case "scope":
		w.innerIsolation(e)
	case "process":
		w.declareExchanges(e)
	}
	w.faultPrefix(e)
	if name := e.get("messageExchange"); name != "" && !e.declaresExchange(name) && !slices.Contains(w.exchanges, name) {
		w.Warnf(e.attr("messageExchange"), CodeTolerated, "message exchange %q is not declared; it is taken as the process's", name)
		w.exchanges = append(w.exchanges, name)
	}
}

// faultPrefix gives the undeclared prefix of a fault's name a namespace of its own.
func (w *rewriter) faultPrefix(e *element) {
	name := e.get("faultName")
	if _, err := e.scope.Resolve(name); err == nil || !syntax.IsQName(name) {
		return
	}
	prefix, _ := splitQName(name)
	w.Warnf(e.attr("faultName"), syntax.CodeUndeclaredPrefix,
		"the prefix of %q is not declared, so it matches only a name with the same undeclared prefix", name)
	e.scope = e.scope.Bind(prefix, "urn:tutti:undeclared:"+prefix)
}

// text returns the text directly inside e.
func (e *element) text() (text string) {
	for _, c := range e.children {
		if c.name == "" && c.source.Kind() == tree.TextNode {
			text += c.source.Text()
		}
	}
	return tree.TrimSpace(text)
}

func (e *element) isBlank() bool {
	return e.text() == "" && !slices.ContainsFunc(e.children, func(c *element) bool { return c.source.Kind() == tree.ElementNode })
}

// oneLiteral has a literal of several values select nothing, which faults when it
// is reached, as on ODE.
func (w *rewriter) oneLiteral(from *element) {
	literal := from.child("literal")
	if literal == nil {
		return
	}
	values := min(len(literal.text()), 1)
	for _, c := range literal.children {
		if c.source.Kind() == tree.ElementNode {
			values++
		}
	}
	if values > 1 {
		w.Warnf(literal.source, "SA00038", "a <literal> holds either text or one element; this one raises selectionFailure")
		from.children = nil
	}
}

func (w *rewriter) idleCopies(assign *element) {
	assign.children = slices.DeleteFunc(assign.children, func(c *element) bool {
		if c.name != "copy" {
			return false
		}
		idle := true
		for _, side := range c.children {
			if i := slices.IndexFunc(side.attrs, func(a *tree.Node) bool { return a.Name().Space == sunProperty }); i >= 0 {
				w.Warnf(side.attrs[i], CodeChanged, "%s: there are no properties of JBI messages here, so this copy is skipped; "+
					"carry the value in a part, or set an address or header in tutti.yaml", spell(side.attrs[i]))
				return true
			}
			idle = idle && (side.name == "" || len(side.attrs) == 0 && side.isBlank())
		}
		if idle {
			w.Warnf(c.source, CodeTolerated, "<copy> has neither source nor target, so it does nothing")
		}
		return idle
	})
	if assign.child("copy") == nil && assign.child("extensionAssignOperation") == nil {
		w.Warnf(assign.source, syntax.CodeMissingElement, "<assign> has no <copy>, so it does nothing")
		assign.name = "empty"
		assign.take("validate")
	}
}

// faultTypes leaves a catch with one type for its variable, or with neither.
func (w *rewriter) faultTypes(e *element) {
	if e.attr("faultVariable") != nil && e.get("faultVariable") == "" {
		e.take("faultVariable")
	}
	if e.attr("faultMessageType") != nil && e.attr("faultElement") != nil {
		w.Warnf(e.take("faultElement"), "SA00081", "faultElement is ignored, as there is a faultMessageType")
	}
	if e.attr("faultVariable") != nil || e.attr("faultMessageType") == nil && e.attr("faultElement") == nil {
		return
	}
	w.Warnf(e.source, "SA00081", "<catch> gives the type of a fault's data, but no faultVariable")
	if e.attr("faultName") == nil {
		e.set("faultVariable", "fault-data")
	} else {
		e.take("faultMessageType")
		e.take("faultElement")
	}
}

var bareTime = regexp.MustCompile(`^(P(T?[\d.]+[YMDHS])+|\d{4}-\d\d-\d\d(T[-+:.\dZ]+)?)$`)

func (w *rewriter) quoteTime(e *element) {
	if text := e.text(); bareTime.MatchString(text) {
		w.Warnf(e.source, CodeTolerated, "%s is taken as the string '%[1]s'", text)
		e.children = []*element{{source: tree.NewText("'" + text + "'").At(e.source)}}
	}
}

func (w *rewriter) innerIsolation(scope *element) {
	for outer := scope.parent; outer != nil && yes(scope.attr("isolated")); outer = outer.parent {
		if yes(outer.attr("isolated")) || yes(outer.attr("variableAccessSerializable")) {
			w.Warnf(scope.take("isolated"), "SA00091", "a scope around this one is isolated already")
		}
	}
}

// declaresExchange reports whether e sees a declaration of a message exchange.
func (e *element) declaresExchange(name string) bool {
	declares := func(scope *element) bool {
		if scope == nil || scope.child("messageExchanges") == nil {
			return false
		}
		return slices.ContainsFunc(scope.child("messageExchanges").children, func(c *element) bool { return c.get("name") == name })
	}
	if e.name == "onEvent" && declares(e.child("scope")) {
		return true
	}
	for ; e != nil; e = e.parent {
		if e.is("process scope") && declares(e) {
			return true
		}
	}
	return false
}

func (w *rewriter) declareExchanges(process *element) {
	if len(w.exchanges) > 0 && process.child("messageExchanges") == nil {
		at := slices.IndexFunc(process.children, func(c *element) bool {
			return c.name != "" && !c.is("documentation extensions import partnerLinks")
		})
		process.children = slices.Insert(process.children, max(at, 0), process.make("messageExchanges"))
	}
	for _, name := range w.exchanges {
		list := process.child("messageExchanges")
		list.children = append(list.children, list.make("messageExchange").set("name", name))
	}
}
