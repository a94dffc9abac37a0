package xpath

import (
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
)

// SortNodes makes a node-set of nodes, in place: it puts them in document order
// and drops duplicates.
func SortNodes(nodes []tree.Cursor) []tree.Cursor {
	slices.SortFunc(nodes, tree.Compare)
	return slices.CompactFunc(nodes, same)
}

// same reports whether two cursors are at one place. Different nodes never are,
// but for namespace nodes, which are made anew each time.
func same(a, b tree.Cursor) bool {
	return (a.Node() == b.Node() || a.Node().Kind() == tree.NamespaceNode) && tree.Compare(a, b) == 0
}

// merge returns the union of two node-sets, which may be one of them.
func merge(a, b []tree.Cursor) []tree.Cursor {
	if len(a) == 0 {
		return b
	}
	if len(b) == 0 {
		return a
	}
	merged := make([]tree.Cursor, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		switch order := tree.Compare(a[0], b[0]); {
		case order < 0:
			merged, a = append(merged, a[0]), a[1:]
		case order > 0:
			merged, b = append(merged, b[0]), b[1:]
		default:
			b = b[1:]
		}
	}
	return append(append(merged, a...), b...)
}

func depth(n tree.Cursor) int {
	d := 0
	for p, ok := n.Parent(); ok; p, ok = p.Parent() {
		d++
	}
	return d
}

// inside reports whether outer is an ancestor of n.
func inside(n, outer tree.Cursor) bool {
	for p, ok := n.Parent(); ok; p, ok = p.Parent() {
		if same(p, outer) {
			return true
		}
	}
	return false
}

// isChild reports whether n is of a kind that can be a child, and so can have
// siblings.
func isChild(n *tree.Node) bool {
	return n.Kind() != tree.AttributeNode && n.Kind() != tree.NamespaceNode
}

// cover returns those of the nodes from which an axis reaches all that it
// reaches from the whole set. Without it, a step like following-sibling::* from
// each of n siblings would take n² visits. (This is the pruning of Grust, van
// Keulen and Teubner's staircase join.)
func cover(axis Axis, nodes []tree.Cursor) []tree.Cursor {
	switch axis {
	case DescendantAxis, DescendantOrSelfAxis:
		return outermost(nodes)
	case FollowingAxis:
		return oneOfEachTree(nodes, inside)
	case PrecedingAxis:
		return oneOfEachTree(nodes, func(_, _ tree.Cursor) bool { return true })
	case FollowingSiblingAxis, PrecedingSiblingAxis:
		return oneOfEachFamily(nodes, axis.reverse())
	default:
		return nodes
	}
}

// outermost drops the nodes that are descendants of others.
func outermost(nodes []tree.Cursor) []tree.Cursor {
	var kept []tree.Cursor
	var outer tree.Cursor
	for _, n := range nodes {
		switch {
		case !isChild(n.Node()):
			kept = append(kept, n)
		case outer.IsZero() || !inside(n, outer):
			kept, outer = append(kept, n), n
		}
	}
	return kept
}

// oneOfEachTree keeps the first node of each tree, or a later, better one.
func oneOfEachTree(nodes []tree.Cursor, better func(n, kept tree.Cursor) bool) []tree.Cursor {
	var kept []tree.Cursor
	for _, n := range nodes {
		switch last := len(kept) - 1; {
		case last < 0 || kept[last].Document() != n.Document():
			kept = append(kept, n)
		case better(n, kept[last]):
			kept[last] = n
		}
	}
	return kept
}

// oneOfEachFamily keeps the first, or the last, of each group of siblings.
func oneOfEachFamily(nodes []tree.Cursor, last bool) []tree.Cursor {
	var kept []tree.Cursor
	// In document order, no other node of their depth comes between siblings.
	latest := map[int]int{} // by depth, an index in kept
	for _, n := range nodes {
		parent, ok := n.Parent()
		if !ok || !isChild(n.Node()) {
			continue
		}
		d := depth(n)
		if i, ok := latest[d]; ok {
			if other, _ := kept[i].Parent(); same(parent, other) {
				if last {
					kept[i] = n
				}
				continue
			}
		}
		latest[d] = len(kept)
		kept = append(kept, n)
	}
	return kept
}
