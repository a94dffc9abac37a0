package xslt

import (
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// frame gives the local variables of one template their slots.
type frame struct {
	visible map[tree.Name]*local
	stack   []*local
	slots   int // the most that were visible at once
}

type local struct {
	source *element
	name   tree.Name
	slot   int
	typ    xpath.Type
	hides  *local
}

// inFrame compiles something that has local variables of its own, and returns
// how many slots they need.
func (c *compiler) inFrame(compile func()) int {
	c.frame.slots = 0
	compile()
	c.frame.popTo(0)
	return c.frame.slots
}

// popTo ends the scope of all but the first n variables.
func (f *frame) popTo(n int) {
	for i := len(f.stack) - 1; i >= n; i-- {
		f.visible[f.stack[i].name] = f.stack[i].hides
	}
	f.stack = f.stack[:n]
}

// bind makes a local variable visible to what follows it (XSLT 1.0 §11.5). As
// in XSLT 2.0, and in the processors that stylesheets were written for, a
// variable may hide another.
func (c *compiler) bind(e *element, typ xpath.Type) *local {
	f, name := &c.frame, c.name(e, "name")
	v := &local{source: e, name: name, slot: len(f.stack), typ: typ, hides: f.visible[name]}
	if v.hides != nil && e.kind() == "param" {
		c.override(v.hides.source, e)
	}
	f.visible[name], f.stack = v, append(f.stack, v)
	f.slots = max(f.slots, len(f.stack))
	return v
}

// binding computes the value of a variable or parameter.
type binding func(*run) (xpath.Value, error)

// binding compiles the value of a variable-binding element (§11.2).
func (c *compiler) binding(e *element) (binding, xpath.Type) {
	if e.has("select") {
		c.only(e)
		code := c.expression(e, "select")
		return func(r *run) (xpath.Value, error) {
			v, err := code.Value(&r.Context)
			if err != nil || r.holdsAlready(v.Nodes()) {
				return v, err
			}
			return v, r.hold(bytesPerNode * len(v.Nodes()))
		}, code.Type
	}
	if len(e.content()) == 0 {
		return func(*run) (xpath.Value, error) { return xpath.StringValue(""), nil }, xpath.StringType
	}
	body := c.body(e)
	return func(r *run) (xpath.Value, error) {
		root, err := r.fragment(body)
		if err != nil {
			return xpath.Value{}, err
		}
		return xpath.NodesValue([]tree.Cursor{r.newTree(root)}), nil
	}, xpath.NodesType
}

// holdsAlready reports whether nodes is the whole or the tail of a parameter of
// the present template, as a list that a recursion works through is.
func (r *run) holdsAlready(nodes []tree.Cursor) bool {
	return len(nodes) == 0 || slices.ContainsFunc(r.args, func(a argument) bool {
		list := a.value.Nodes()
		return len(list) > 0 && &list[len(list)-1] == &nodes[len(nodes)-1]
	})
}

// fragment builds a result tree fragment (§11.1).
func (r *run) fragment(body block) (*tree.Node, error) {
	before := r.out.openFragment()
	if err := body.run(r); err != nil {
		return nil, err
	}
	root, size := r.out.closeFragment(before)
	if err := r.spend(size / bytesPerWork); err != nil {
		return nil, err
	}
	return root, r.hold(size)
}

func (c *compiler) variable(e *element) action {
	value, typ := c.binding(e)
	slot := c.bind(e, typ).slot
	return func(r *run) error {
		v, err := value(r) // may move r.locals
		r.locals[r.frame+slot] = v
		return err
	}
}

// argument is a parameter that is passed to a template.
type argument struct {
	name  tree.Name
	value xpath.Value
}

// param compiles a template's parameter (§11.6).
func (c *compiler) param(e *element) action {
	fallback, _ := c.binding(e)
	p := c.bind(e, xpath.AnyType)
	return func(r *run) error {
		for i := range r.args {
			if r.args[i].name == p.name {
				r.locals[r.frame+p.slot] = r.args[i].value
				return nil
			}
		}
		v, err := fallback(r)
		r.locals[r.frame+p.slot] = v
		return err
	}
}

// arguments are compiled xsl:with-param elements.
type arguments []withParam

type withParam struct {
	at    place
	name  tree.Name
	value binding
}

func (c *compiler) arguments(children []*element) arguments {
	var list arguments
	seen := map[tree.Name]*element{}
	for _, e := range children {
		if e.kind() != "with-param" {
			continue
		}
		name := c.name(e, "name")
		if earlier := seen[name]; earlier != nil {
			c.override(earlier, e)
		}
		value, _ := c.binding(e)
		list, seen[name] = append(list, withParam{e.place, name, value}), e
	}
	return list
}

// push evaluates the arguments onto r.passed, where they stay until pop.
func (list arguments) push(r *run) ([]argument, error) {
	for _, p := range list {
		v, err := p.value(r)
		if err != nil {
			return nil, p.at.locate(err)
		}
		r.passed = append(r.passed, argument{p.name, v})
	}
	return r.passed[len(r.passed)-len(list):], nil
}

func (list arguments) pop(r *run) { r.passed = r.passed[:len(r.passed)-len(list)] }

// global is a top-level variable or parameter (§11.4).
type global struct {
	source *element
	name   tree.Name
	index  int
	slots  int
	value  binding
}

// globalValue is worked out when it is first used.
type globalValue struct {
	value         xpath.Value
	started, done bool
}

func (c *compiler) global(e *element) (define func()) {
	g := &global{source: e, name: c.name(e, "name"), index: len(c.sheet.globals)}
	if earlier := c.globals[g.name]; earlier != nil {
		c.override(earlier.source, e)
	}
	c.globals[g.name], c.sheet.globals = g, append(c.sheet.globals, g)
	return func() { g.slots = c.inFrame(func() { g.value, _ = c.binding(e) }) }
}

func (r *run) setParams(params map[tree.Name]xpath.Value) {
	for _, g := range r.sheet.globals {
		if v, ok := params[g.name]; ok && g.source.kind() == "param" {
			r.globals[g.index] = globalValue{value: v, done: true}
			for _, n := range v.Nodes() { // the caller's trees keep their numbers
				r.nextDocument = max(r.nextDocument, n.Document())
			}
		}
	}
}

func (r *run) global(g *global, levels int) (xpath.Value, error) {
	state := &r.globals[g.index]
	if state.done {
		return state.value, nil
	}
	if state.started {
		return xpath.Value{}, g.source.locate(fmt.Errorf("the value of $%s depends on itself", g.source.node.Get("name")))
	}
	if err := r.enter(levels, 1); err != nil {
		return xpath.Value{}, err
	}
	outer, rule := r.focus(), r.rule
	r.moveTo(r.root, 1, 1)
	state.started, r.rule = true, nil
	err := r.inFrame(g.slots, func(r *run) (err error) {
		state.value, err = g.value(r)
		return err
	})
	r.restore(outer)
	state.done, r.rule, r.depth = err == nil, rule, r.depth-levels
	return state.value, g.source.locate(err)
}

// variable resolves a variable reference.
func (s site) variable(name tree.Name) (xpath.Code, error) {
	if v := s.frame.visible[name]; v != nil {
		s.varying++
		return v.reference(), nil
	}
	g, levels := s.globals[name], s.levels()
	if g == nil {
		return xpath.Code{}, fmt.Errorf("variable $%s is not declared", name)
	}
	return xpath.Code{Value: func(c *xpath.Context) (xpath.Value, error) { return runOf(c).global(g, levels) }}, nil
}

func (v *local) reference() xpath.Code {
	slot := v.slot
	value := func(c *xpath.Context) *xpath.Value {
		r := runOf(c)
		return &r.locals[r.frame+slot]
	}
	code := xpath.Code{
		Type:   v.typ,
		Bool:   func(c *xpath.Context) (bool, error) { return value(c).Bool(), nil },
		Number: func(c *xpath.Context) (float64, error) { return value(c).Number(), nil },
		String: func(c *xpath.Context) (string, error) { return value(c).String(), nil },
		Value:  func(c *xpath.Context) (xpath.Value, error) { return *value(c), nil },
	}
	if v.typ == xpath.NodesType {
		code.Nodes = func(c *xpath.Context) ([]tree.Cursor, error) { return value(c).Nodes(), nil }
	}
	return code
}
