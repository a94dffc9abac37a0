package tree

import "slices"

const (
	maxFlat   = 64 // the longest list of children that a splice copies whole
	ropeWidth = 32 // the most nodes or parts in one piece of a rope
)

// A rope is a persistent B-tree over a long list of children. A piece is never
// empty. Pieces split in half when they overflow but are not merged when they
// shrink, so the height is logarithmic in the number of nodes ever inserted.
type rope struct {
	nodes []*Node // of a leaf
	parts []*rope // of an inner piece
	ends  []int   // ends[k] is the number of nodes in parts[:k+1]
	extent
}

// rope returns the rope that holds n's children, or nil.
func (n *Node) rope() *rope {
	if f := n.far(); f != nil {
		return f.rope
	}
	return nil
}

// setRope gives children to a new node that has only its attributes.
func (n *Node) setRope(r *rope) { n.setFar(&far{attrs: n.list(), rope: r}) }

func newRope(nodes []*Node) *rope { return rootOf(divide(nodes, newRopeLeaf)) }

func newRopeLeaf(nodes []*Node) *rope { return &rope{nodes: nodes, extent: extentOf(nodes)} }

func newRopeInner(parts []*rope) *rope {
	r := &rope{parts: parts, ends: make([]int, len(parts))}
	end := 0
	for k, part := range parts {
		end += part.len()
		r.ends[k] = end
		r.extent = r.plus(part.extent)
	}
	return r
}

// divide shares items evenly among as few pieces as will hold them.
func divide[T any](items []T, piece func([]T) *rope) []*rope {
	pieces := make([]*rope, (len(items)+ropeWidth-1)/ropeWidth)
	for k := range pieces {
		size := len(items) / (len(pieces) - k)
		pieces[k], items = piece(items[:size:size]), items[size:]
	}
	return pieces
}

// rootOf joins pieces into one rope, which is nil if there are none.
func rootOf(pieces []*rope) *rope {
	if len(pieces) == 0 {
		return nil
	}
	for len(pieces) > 1 {
		pieces = divide(pieces, newRopeInner)
	}
	root := pieces[0]
	for len(root.parts) == 1 {
		root = root.parts[0]
	}
	return root
}

// Weight returns about the size in bytes of the nodes in r.
func (r *rope) Weight() int { return int(min(r.weight, maxWeight)) }

func (r *rope) len() int {
	if r.parts == nil {
		return len(r.nodes)
	}
	return r.ends[len(r.ends)-1]
}

// find returns the part that holds node i (the last part, if i is the length
// of r) and the number of nodes before that part.
func (r *rope) find(i int) (k, start int) {
	k, _ = slices.BinarySearch(r.ends[:len(r.ends)-1], i+1)
	if k > 0 {
		start = r.ends[k-1]
	}
	return k, start
}

// run returns node i and the rest of its leaf.
func (r *rope) run(i int) []*Node {
	for r.parts != nil {
		k, start := r.find(i)
		r, i = r.parts[k], i-start
	}
	return r.nodes[i:]
}

// splice replaces nodes i up to j, and returns the pieces that take r's place.
func (r *rope) splice(i, j int, with []*Node) []*rope {
	if r.parts == nil {
		return divide(slices.Concat(r.nodes[:i], with, r.nodes[j:]), newRopeLeaf)
	}
	first, start := r.find(i)
	last, lastStart := r.find(max(i, j-1))
	middle := r.parts[first].splice(i-start, min(j, r.ends[first])-start, with)
	if last != first {
		middle = append(middle, r.parts[last].splice(0, j-lastStart, nil)...)
	}
	return divide(slices.Concat(r.parts[:first], middle, r.parts[last+1:]), newRopeInner)
}
