package xslt

import (
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
)

// alias is what a namespace in the stylesheet stands for in the result.
type alias struct{ prefix, uri string }

// alias declares a namespace alias (XSLT 1.0 §7.1.1).
func (c *compiler) alias(e *element) {
	from, to := e.node.Get("stylesheet-prefix"), e.node.Get("result-prefix")
	c.aliases[c.namespaceOf(e, from)] = alias{defaultAsEmpty(to), c.namespaceOf(e, to)}
}

// resultName returns the name and prefix that a literal element or attribute has
// in the result.
func (c *compiler) resultName(n *tree.Node) (tree.Name, string) {
	name := n.Name()
	if a, ok := c.aliases[name.Space]; ok && (name.Space != "" || n.Kind() == tree.ElementNode) {
		return tree.Name{Space: a.uri, Local: name.Local}, a.prefix
	}
	return name, n.Prefix()
}

type resultScopeKey struct {
	scope   *tree.Scope
	dropped string
}

// resultScope returns the namespaces that a literal result element copies.
// Elements that have the same share them, which makes nesting them cheap.
func (c *compiler) resultScope(e *element) *tree.Scope {
	dropped := slices.Concat(e.excluded, e.extensions, []string{Namespace})
	key := resultScopeKey{e.node.Scope(), strings.Join(dropped, " ")}
	scope, ok := c.resultScopes[key]
	if ok {
		return scope
	}
	for prefix, uri := range key.scope.All() {
		if slices.Contains(dropped, uri) {
			continue
		}
		if a, ok := c.aliases[uri]; ok {
			prefix, uri = a.prefix, a.uri
		}
		scope = scope.Bind(prefix, uri)
	}
	c.resultScopes[key] = scope
	return scope
}

// literal compiles a literal result element (§7.1.1).
func (c *compiler) literal(e *element) action {
	name, prefix := c.resultName(e.node)
	scope := c.resultScope(e)
	content := c.useAttributeSets(e, Namespace)
	for _, a := range e.node.Attrs() {
		if a.Name().Space != Namespace {
			content = append(content, instruction{c.literalAttribute(e, a), place{e.document, a}})
		}
	}
	content = append(content, c.body(e)...)
	return func(r *run) error { return r.element(name, prefix, scope, content) }
}

func (r *run) element(name tree.Name, prefix string, scope *tree.Scope, content block) error {
	r.out.openElement(name, prefix, scope)
	if err := content.run(r); err != nil {
		return err
	}
	r.out.closeElement()
	return nil
}

func (c *compiler) literalAttribute(e *element, a *tree.Node) action {
	name, prefix := c.resultName(a)
	value := site{c, e, a}.valueTemplate()
	attr := tree.NewAttr(name, prefix, value.fixed)
	if value.compute == nil {
		return func(r *run) error {
			r.out.attribute(attr)
			return nil
		}
	}
	return func(r *run) error {
		s, err := value.eval(r)
		r.out.attribute(attr.WithText(s))
		return err
	}
}

// attributeSet is all the definitions of one name, merged (§7.1.4).
type attributeSet struct {
	definitions block
	uses        []*attributeSet
}

func (c *compiler) attributeSet(e *element) (define func()) {
	name := c.name(e, "name")
	if c.attributeSets[name] == nil {
		c.attributeSets[name] = &attributeSet{}
	}
	set := c.attributeSets[name]
	return func() {
		set.uses = append(set.uses, c.usedSets(e, "")...)
		body := c.useAttributeSets(e, "")
		slots := c.inFrame(func() {
			for _, child := range c.only(e, "attribute") {
				body = append(body, instruction{c.attribute(child), child.place})
			}
		})
		set.definitions = append(set.definitions, instruction{func(r *run) error { return r.inFrame(slots, body.run) }, e.place})
	}
}

// usedSets resolves the use-attribute-sets of e, which is in the given namespace.
func (c *compiler) usedSets(e *element, space string) []*attributeSet {
	var sets []*attributeSet
	list, _ := e.node.Attr(tree.Name{Space: space, Local: "use-attribute-sets"})
	for qname := range strings.FieldsSeq(list) {
		switch name, err := expand(qname, e.node.Scope()); {
		case err != nil:
			c.report(e.place, err)
		case c.attributeSets[name] == nil:
			c.fail(e.place, "attribute set %q is not declared", qname)
		default:
			sets = append(sets, c.attributeSets[name])
		}
	}
	return sets
}

func (c *compiler) useAttributeSets(e *element, space string) block {
	var b block
	for _, set := range c.usedSets(e, space) {
		b = append(b, instruction{func(r *run) error { return set.definitions.run(r) }, e.place})
	}
	return b
}

// checkAttributeSets reports a set that uses itself.
func (c *compiler) checkAttributeSets(declarations []*element) {
	finished := map[*attributeSet]bool{} // false while a set is being searched
	var circular func(*attributeSet) bool
	circular = func(set *attributeSet) bool {
		if done, seen := finished[set]; seen {
			return !done
		}
		finished[set] = false
		finished[set] = !slices.ContainsFunc(set.uses, circular)
		return !finished[set]
	}
	for _, e := range declarations {
		if e.kind() == "attribute-set" && circular(c.attributeSets[c.name(e, "name")]) {
			c.fail(e.place, "attribute set %q leads to a set that uses itself", e.node.Get("name"))
		}
	}
}
