package xslt

import "github.com/tutti/tutti/internal/xml/tree"

// query is a search below a node whose answer serves many of the nodes there, as
// when each of n siblings asks for its own number. Remembering the answer keeps
// that from taking n² steps.
type query struct {
	// stable is false if the answer depends on variables, and cannot be kept.
	stable bool
}

type memoKey struct {
	query    *query
	below    *tree.Node
	document int
	kind     tree.Kind
	name     tree.Name
}

type memo struct {
	below tree.Cursor // a node may be at several places in one tree
	nodes []tree.Cursor
}

// maxMemos bounds what is remembered; past it, the run starts afresh.
const maxMemos = 1 << 16

// recall returns what search finds below a node. If the search depends on the
// kind and name of some node, like is that node.
func (q *query) recall(
	r *run, below tree.Cursor, like *tree.Node, search func() ([]tree.Cursor, error),
) ([]tree.Cursor, error) {
	if !q.stable {
		return search()
	}
	key := memoKey{query: q, below: below.Node(), document: below.Document()}
	if like != nil {
		key.kind, key.name = like.Kind(), like.Name()
	}
	if m, ok := r.memos[key]; ok && tree.Compare(m.below, below) == 0 {
		return m.nodes, nil
	}
	nodes, err := search()
	if r.memos == nil || len(r.memos) >= maxMemos {
		r.memos = map[memoKey]memo{}
	}
	r.memos[key] = memo{below, nodes}
	return nodes, err
}

// walk visits n and all that is below it, but for namespace nodes, in document
// order. The cursors keep n, which must never change.
func walk(n *tree.Cursor, visit func(tree.Cursor) error) error {
	err := visit(*n)
	for i := 0; i < len(n.Node().Attrs()) && err == nil; i++ {
		err = visit(n.Attr(i))
	}
	for i := 0; i < n.Node().Len() && err == nil; i++ {
		if child := n.Child(i); child.Node().Kind() == tree.ElementNode {
			err = walk(new(child), visit)
		} else {
			err = visit(child)
		}
	}
	return err
}
