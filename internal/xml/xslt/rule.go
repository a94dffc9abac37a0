package xslt

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
)

// template is a compiled xsl:template.
type template struct {
	source *element
	slots  int
	body   action
}

// rule is one alternative of a template rule's pattern (XSLT 1.0 §5.5).
type rule struct {
	template *template
	mode     *mode
	pattern  *pathPattern
	priority float64
	rank     int // in its mode, from the best
}

func (r *rule) precedence() int { return r.template.source.module.precedence }

// mode holds the rules of one mode (§5.7). Each list starts with its best rule.
type mode struct {
	rules   []*rule
	named   map[string][]*rule // by the local name that they ask for
	unnamed [tree.NamespaceNode + 1][]*rule
}

// index ranks the rules, which are in the order of the stylesheet, so that a
// node need only be tried on those for its name or kind.
func (m *mode) index() {
	slices.Reverse(m.rules)
	slices.SortStableFunc(m.rules, func(a, b *rule) int {
		return cmp.Or(cmp.Compare(b.precedence(), a.precedence()), cmp.Compare(b.priority, a.priority))
	})
	m.named = map[string][]*rule{}
	for rank, r := range m.rules {
		r.rank = rank
		last := r.pattern.last()
		if name, ok := last.test.Name(); ok {
			m.named[name.Local] = append(m.named[name.Local], r)
			continue
		}
		for kind := range tree.NamespaceNode {
			if last.kinds.has(kind) {
				m.unnamed[kind] = append(m.unnamed[kind], r)
			}
		}
	}
}

// find returns the best rule for the current node among those with a precedence
// from lowest up to, but not including, limit. It is nil if none matches.
func (m *mode) find(r *run, lowest, limit int) (*rule, error) {
	n := r.Node.Node()
	var named []*rule
	if n.Kind() == tree.ElementNode || n.Kind() == tree.AttributeNode {
		named = m.named[n.Name().Local]
	}
	for unnamed := m.unnamed[n.Kind()]; len(named)+len(unnamed) > 0; {
		var next *rule
		if len(unnamed) == 0 || (len(named) > 0 && named[0].rank < unnamed[0].rank) {
			next, named = named[0], named[1:]
		} else {
			next, unnamed = unnamed[0], unnamed[1:]
		}
		if p := next.precedence(); lowest <= p && p < limit {
			if ok, err := next.pattern.matches(r, r.Node); err != nil || ok {
				return next, err
			}
		}
	}
	return nil, nil
}

// apply processes the current node (§5.1).
func (r *run) apply(m *mode, args []argument) error { return r.applyAmong(m, 0, math.MaxInt, args) }

func (r *run) applyAmong(m *mode, lowest, limit int, args []argument) error {
	found, err := m.find(r, lowest, limit)
	if err != nil {
		return err
	}
	if found == nil {
		return r.applyBuiltIn(m)
	}
	outer := r.rule
	r.rule = found
	err = r.call(found.template, args)
	r.rule = outer
	return err
}

// applyBuiltIn is the built-in rules (§5.8).
func (r *run) applyBuiltIn(m *mode) error {
	switch n := r.Node.Node(); n.Kind() {
	case tree.DocumentNode, tree.ElementNode:
		return r.applyToChildren(m, nil)
	case tree.TextNode:
		r.out.add(n)
	case tree.AttributeNode:
		r.out.text(n.Text())
	default:
	}
	return r.out.check()
}

func (r *run) applyToChildren(m *mode, args []argument) error {
	size := r.Node.Node().Len()
	if size == 0 {
		return nil
	}
	err := r.enter(1, size)
	outer, parent := r.focus(), new(r.Node)
	for i := 0; i < size && err == nil; i++ {
		r.moveTo(parent.Child(i), i+1, size)
		err = r.apply(m, args)
	}
	r.restore(outer)
	r.depth--
	return err
}

// each runs do with each of the nodes as the current one.
func (r *run) each(nodes []tree.Cursor, do action) error {
	if err := r.spend(len(nodes)); err != nil {
		return err
	}
	outer, held := r.focus(), r.held
	err := r.hold(bytesPerNode * len(nodes))
	for i := 0; i < len(nodes) && err == nil; i++ {
		r.moveTo(nodes[i], i+1, len(nodes))
		err = do(r)
	}
	r.restore(outer)
	r.held = held
	return err
}

func (r *run) call(t *template, args []argument) error {
	outer := r.args
	r.args = args
	err := r.inFrame(t.slots, t.body)
	r.args = outer
	return err
}

// applyTemplates is §5.4.
func (c *compiler) applyTemplates(e *element) action {
	children := c.only(e, "sort", "with-param")
	m, passed, keys := c.mode(c.name(e, "mode")), c.arguments(children), c.sortKeys(children)
	var selection func(*run) ([]tree.Cursor, error)
	switch {
	case e.has("select"):
		selection = keys.sorted(c.nodes(e, "select"))
	case len(keys) > 0:
		selection = keys.sorted(c.site(e, "select").expression("node()").Nodes)
	}
	return func(r *run) error {
		held := r.held
		args, err := passed.push(r)
		if err != nil {
			return err
		}
		defer func() { passed.pop(r); r.held = held }()
		if selection == nil {
			return r.applyToChildren(m, args)
		}
		nodes, err := selection(r)
		if err != nil {
			return err
		}
		return r.each(nodes, func(r *run) error { return r.apply(m, args) })
	}
}

// applyImports is §5.6.
func (c *compiler) applyImports(e *element) action {
	c.only(e)
	return func(r *run) error {
		if r.rule == nil {
			return errors.New("there is no current template rule for xsl:apply-imports")
		}
		m := r.rule.template.source.module
		return r.applyAmong(r.rule.mode, m.lowest, m.precedence, nil)
	}
}

// callTemplate is §6.
func (c *compiler) callTemplate(e *element) action {
	t, passed := c.templates[c.name(e, "name")], c.arguments(c.only(e, "with-param"))
	if t == nil {
		c.fail(e.attrPlace("name"), "template %q is not declared", e.node.Get("name"))
	}
	return func(r *run) error {
		held := r.held
		args, err := passed.push(r)
		if err != nil {
			return err
		}
		err = r.call(t, args)
		passed.pop(r)
		r.held = held
		return err
	}
}
