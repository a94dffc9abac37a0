package xslt

import (
	"fmt"
	"math"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// compiler holds what the names in a stylesheet stand for. It keeps its first
// error and goes on, so that its methods need no checks: what they return after
// an error is never run.
type compiler struct {
	sheet *Stylesheet
	err   error

	modes         map[tree.Name]*mode
	templates     map[tree.Name]*template
	globals       map[tree.Name]*global
	keys          map[tree.Name]*key
	attributeSets map[tree.Name]*attributeSet
	formats       map[tree.Name]*decimalFormat
	aliases       map[string]alias // by the namespace in the stylesheet
	resultScopes  map[resultScopeKey]*tree.Scope

	frame frame
	// varying counts the references so far to local variables and to current().
	// What has none gives the same for a node throughout a transformation.
	varying int
}

func newCompiler(s *Stylesheet) *compiler {
	return &compiler{
		sheet:         s,
		modes:         map[tree.Name]*mode{},
		templates:     map[tree.Name]*template{},
		globals:       map[tree.Name]*global{},
		keys:          map[tree.Name]*key{},
		attributeSets: map[tree.Name]*attributeSet{},
		formats:       map[tree.Name]*decimalFormat{},
		aliases:       map[string]alias{},
		resultScopes:  map[resultScopeKey]*tree.Scope{},
		frame:         frame{visible: map[tree.Name]*local{}},
	}
}

func (c *compiler) report(at place, err error) {
	if c.err == nil {
		c.err = at.locate(err)
	}
}

func (c *compiler) fail(at place, format string, args ...any) {
	c.report(at, fmt.Errorf(format, args...))
}

// stylesheet compiles in two passes, since a name may be used before it is
// declared: each declaration makes itself known, and leaves the rest for later.
func (c *compiler) stylesheet(doc *tree.Document) {
	modules := importTree{compiler: c}
	modules.add(reference{doc})
	if c.err != nil {
		return
	}
	var later []func()
	for _, e := range modules.declarations {
		if define := c.declare(e); define != nil {
			later = append(later, define)
		}
	}
	for _, define := range later {
		define()
	}
	c.checkAttributeSets(modules.declarations)
	c.sheet.initial = c.mode(tree.Name{})
	for _, m := range c.modes {
		m.index()
	}
}

// declare takes the top-level elements (XSLT 1.0 §2.2) by rising precedence, so
// a later one overrides an earlier one.
func (c *compiler) declare(e *element) (define func()) {
	switch e.kind() {
	case "":
		return func() { c.simplified(e) }
	case "template":
		return c.template(c.checked(e))
	case "variable", "param":
		return c.global(c.checked(e))
	case "key":
		return c.key(c.checked(e))
	case "attribute-set":
		return c.attributeSet(c.checked(e))
	case "decimal-format":
		c.decimalFormat(c.checked(e))
	case "namespace-alias":
		c.alias(c.checked(e))
	case "output":
		c.output(c.checked(e))
	case "strip-space", "preserve-space":
		c.spaceRule(c.checked(e))
	default:
		if !e.forwards {
			c.fail(e.place, "%s is not allowed at the top level", e)
		}
	}
	return nil
}

// override reports a name that two declarations of one precedence both claim.
func (c *compiler) override(earlier, e *element) {
	if earlier.module == e.module {
		c.fail(e.place, "%s %q is already declared at %s", e, e.node.Get("name"), earlier.document.Position(earlier.node))
	}
}

// template declares a template rule (§5.3), a named template (§6), or both.
func (c *compiler) template(e *element) (define func()) {
	t := &template{source: e}
	switch {
	case !e.has("match") && !e.has("name"):
		c.fail(e.place, "%s needs the attribute match or name", e)
	case e.has("name"):
		name := c.name(e, "name")
		if earlier := c.templates[name]; earlier != nil {
			c.override(earlier.source, e)
		}
		c.templates[name] = t
	}
	return func() {
		if e.has("match") {
			c.rules(e, t)
		}
		params, rest := c.leading(e, "param")
		t.slots = c.inFrame(func() {
			var body block
			for _, p := range params {
				body = append(body, instruction{c.param(p), p.place})
			}
			t.body = append(body, c.block(e, rest)...).run
		})
	}
}

func (c *compiler) rules(e *element, t *template) {
	m := c.mode(c.name(e, "mode"))
	text, stated := e.attr("priority")
	priority := xpath.ParseNumber(text)
	if stated && math.IsNaN(priority) && !e.forwards {
		c.fail(e.attrPlace("priority"), "the priority %q is not a number", text)
	}
	for _, alternative := range c.pattern(e, "match") {
		r := &rule{template: t, mode: m, pattern: alternative, priority: priority}
		if math.IsNaN(priority) {
			r.priority = alternative.priority
		}
		m.rules = append(m.rules, r)
	}
}

// simplified compiles a literal result element that is a whole stylesheet (§2.3).
func (c *compiler) simplified(e *element) {
	t := &template{source: e}
	t.slots = c.inFrame(func() { t.body = block{{c.literal(e), e.place}}.run })
	m := c.mode(tree.Name{})
	m.rules = append(m.rules, &rule{template: t, mode: m, pattern: rootPattern(), priority: 0.5})
}

func (c *compiler) mode(name tree.Name) *mode {
	if c.modes[name] == nil {
		c.modes[name] = &mode{}
	}
	return c.modes[name]
}
