package xpath

import "github.com/tutti/tutti/internal/xml/tree"

// Matcher is the node test of a step, with its names resolved.
type Matcher struct {
	form TestKind
	kind tree.Kind
	name tree.Name
}

// NewMatcher resolves the node test of s. The error is a *SyntaxError.
func NewMatcher(s Step, namespaces *tree.Scope) (Matcher, error) {
	name, err := resolve(s.Test.Name, namespaces, s.Offset())
	m := Matcher{form: s.Test.Kind, kind: tree.ElementNode, name: name}
	switch {
	case m.form == TextTest:
		m.kind = tree.TextNode
	case m.form == CommentTest:
		m.kind = tree.CommentNode
	case m.form == InstructionTest || m.form == TargetTest:
		m.kind = tree.InstructionNode
	case s.Axis == AttributeAxis:
		m.kind = tree.AttributeNode
	case s.Axis == NamespaceAxis:
		m.kind = tree.NamespaceNode
	}
	return m, err
}

// Name returns the one name that the test accepts, if it asks for a whole name.
func (m *Matcher) Name() (tree.Name, bool) { return m.name, m.form == NameTest }

// Matches reports whether n passes the test (XPath 1.0 §2.3).
func (m *Matcher) Matches(n *tree.Node) bool {
	if n.Kind() != m.kind {
		return m.form == AnyNodeTest
	}
	switch m.form {
	case NameTest, TargetTest:
		name := n.Name()
		return name.Local == m.name.Local && name.Space == m.name.Space
	case PrefixTest:
		return n.Name().Space == m.name.Space
	default:
		return true
	}
}

// visitor is given nodes one by one, for as long as it returns true.
type visitor func(tree.Cursor) bool

// walker moves along an axis, and pays for each node that it looks at. Its
// methods return false once the visitor or the budget has stopped the walk.
type walker struct {
	test   *Matcher
	budget *Budget
}

// walk visits the nodes on an axis that pass the test, nearest first (§2.2).
// The cursors keep from, which must never change.
func (w walker) walk(axis Axis, from *tree.Cursor, visit visitor) bool {
	switch axis {
	case ChildAxis:
		return w.children(from, 0, visit)
	case AttributeAxis:
		return w.attributes(from, visit)
	case NamespaceAxis:
		return w.namespaces(from, visit)
	case SelfAxis:
		return w.offer(*from, visit)
	case DescendantAxis:
		return w.descendants(from, 0, visit)
	case DescendantOrSelfAxis:
		return w.offer(*from, visit) && w.descendants(from, 0, visit)
	case ParentAxis:
		parent, ok := from.Parent()
		return !ok || w.offer(parent, visit)
	case AncestorAxis:
		return w.ancestors(*from, visit)
	case AncestorOrSelfAxis:
		return w.offer(*from, visit) && w.ancestors(*from, visit)
	case FollowingSiblingAxis, PrecedingSiblingAxis:
		return w.siblings(*from, axis.reverse(), visit)
	case FollowingAxis:
		return w.following(*from, visit)
	default:
		return w.preceding(*from, visit)
	}
}

func (w walker) offer(n tree.Cursor, visit visitor) bool {
	return w.budget.Spend(1) && (!w.test.Matches(n.Node()) || visit(n))
}

func (w walker) children(parent *tree.Cursor, start int, visit visitor) bool {
	for i, n := start, parent.Node().Len(); i < n; i++ {
		if !w.offer(parent.Child(i), visit) {
			return false
		}
	}
	return true
}

func (w walker) attributes(owner *tree.Cursor, visit visitor) bool {
	for i := range owner.Node().Attrs() {
		if !w.offer(owner.Attr(i), visit) {
			return false
		}
	}
	return true
}

func (w walker) namespaces(owner *tree.Cursor, visit visitor) bool {
	for _, n := range owner.Namespaces() {
		if !w.offer(n, visit) {
			return false
		}
	}
	return true
}

func (w walker) ancestors(n tree.Cursor, visit visitor) bool {
	for p, ok := n.Parent(); ok; p, ok = p.Parent() {
		if !w.offer(p, visit) {
			return false
		}
	}
	return true
}

func (w walker) siblings(n tree.Cursor, preceding bool, visit visitor) bool {
	parent, ok := n.Parent()
	if !ok || !isChild(n.Node()) {
		return true
	}
	if !preceding {
		return w.children(&parent, n.Index()+1, visit)
	}
	for i := n.Index() - 1; i >= 0; i-- {
		if !w.offer(parent.Child(i), visit) {
			return false
		}
	}
	return true
}

// descendants visits the children from start on, each before its descendants.
func (w walker) descendants(parent *tree.Cursor, start int, visit visitor) bool {
	for i, n := start, parent.Node().Len(); i < n; i++ {
		child := parent.Child(i)
		if !w.offer(child, visit) || (w.worthEntering(child.Node()) && !w.descendants(new(child), 0, visit)) {
			return false
		}
	}
	return true
}

// descendantsBack visits the children before end, and their descendants, in
// reverse document order.
func (w walker) descendantsBack(parent *tree.Cursor, end int, visit visitor) bool {
	for i := end - 1; i >= 0; i-- {
		child := parent.Child(i)
		if w.worthEntering(child.Node()) && !w.descendantsBack(new(child), child.Node().Len(), visit) {
			return false
		}
		if !w.offer(child, visit) {
			return false
		}
	}
	return true
}

// worthEntering saves the allocation of a parent cursor for the leaves of a
// tree, which are most of it.
func (w walker) worthEntering(n *tree.Node) bool {
	if n.Len() == 1 {
		only := n.Child(0)
		return only.Kind() == tree.ElementNode || w.test.Matches(only)
	}
	return n.Len() > 0
}

func (w walker) following(n tree.Cursor, visit visitor) bool {
	for parent, ok := n.Parent(); ok; parent, ok = n.Parent() {
		start := 0 // an element's children follow its attributes
		if isChild(n.Node()) {
			start = n.Index() + 1
		}
		if !w.descendants(new(parent), start, visit) {
			return false
		}
		n = parent
	}
	return true
}

func (w walker) preceding(n tree.Cursor, visit visitor) bool {
	for parent, ok := n.Parent(); ok; parent, ok = n.Parent() {
		if isChild(n.Node()) && !w.descendantsBack(new(parent), n.Index(), visit) {
			return false
		}
		n = parent
	}
	return true
}
