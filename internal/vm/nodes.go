package vm

import (
	"cmp"
	"iter"
	"maps"
	"slices"
)

// Nodes yields every node with its site, those that the source only implies too, in
// the order of the source.
func (p *Program) Nodes() iter.Seq2[*Site, Node] {
	inOrder := func(a, b *Site) int { return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.Role, b.Role)) }
	return func(yield func(*Site, Node) bool) {
		for _, s := range slices.SortedFunc(maps.Values(p.sites), inOrder) {
			if !yield(s, s.node) {
				return
			}
		}
	}
}

func (k SlotKind) String() string {
	return [slotKinds]string{
		VariableSlot: "variable", EndpointSlot: "partner link", KeySlot: "correlation set",
		RequestSlot: "request", LinkSlot: "link", SessionSlot: "session",
	}[k]
}
