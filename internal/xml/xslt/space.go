package xslt

import (
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
)

// spaceRules say from which elements of a source white space is stripped
// (XSLT 1.0 §3.4). They are by name test, with "*" for a wildcard.
type spaceRules map[tree.Name]spaceRule

type spaceRule struct {
	strip      bool
	precedence int
}

func (c *compiler) spaceRule(e *element) {
	if c.sheet.space == nil {
		c.sheet.space = spaceRules{}
	}
	for test := range strings.FieldsSeq(e.node.Get("elements")) {
		var name tree.Name
		var err error
		if prefix, ok := strings.CutSuffix(test, ":*"); ok {
			name = tree.Name{Space: c.namespaceOf(e, prefix), Local: "*"}
		} else if test == "*" {
			name = tree.Name{Space: "*", Local: "*"}
		} else if name, err = expand(test, e.node.Scope()); err != nil {
			c.report(e.attrPlace("elements"), err)
		}
		c.sheet.space[name] = spaceRule{e.kind() == "strip-space", e.module.precedence}
	}
}

func (rules spaceRules) strips(name tree.Name) bool {
	best := spaceRule{precedence: -1}
	for _, test := range [...]tree.Name{name, {Space: name.Space, Local: "*"}, {Space: "*", Local: "*"}} {
		if rule, ok := rules[test]; ok && rule.precedence > best.precedence {
			best = rule
		}
	}
	return best.strip
}

// strip returns n without the white space that the rules remove. It shares what
// is unchanged. If keep is set, an xml:space around n says to keep it all.
func (rules spaceRules) strip(n *tree.Node, keep bool) *tree.Node {
	if len(rules) == 0 || n.Len() == 0 {
		return n
	}
	keep = keepsSpace(n, keep)
	children, changed := make([]*tree.Node, 0, 16), false
	for child := range n.Children() {
		stripped := rules.strip(child, keep)
		children, changed = append(children, stripped), changed || stripped != child
	}
	if !keep && n.Kind() == tree.ElementNode && slices.ContainsFunc(children, isBlank) && rules.strips(n.Name()) {
		children, changed = slices.DeleteFunc(children, isBlank), true
	}
	if !changed {
		return n
	}
	return withChildren(n, children)
}

// withChildren returns a document or element like n with other children.
func withChildren(n *tree.Node, children []*tree.Node) *tree.Node {
	if n.Kind() == tree.DocumentNode {
		return tree.NewDocument(children...)
	}
	return tree.NewElement(n.Name(), n.Prefix(), n.Scope(), n.Attrs(), children...)
}
