package compile

import (
	"cmp"
	"slices"

	"github.com/tutti/tutti/internal/bpel/activity"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/vm"
)

// session returns that of an invoke. Invokes on one link with the same correlation
// sets, in any order, share a slot.
func (c *compiler) session(a *syntax.Invoke) activity.Session {
	link := a.PartnerLink.Decl
	scope := link.Scope
	var sets []*syntax.CorrelationSet
	for _, correlation := range a.Correlations {
		scope, sets = inner(scope, correlation.Set.Decl.Scope), append(sets, correlation.Set.Decl)
	}
	slices.SortFunc(sets, func(a, b *syntax.CorrelationSet) int { return cmp.Compare(a.Name, b.Name) })
	var s activity.Session
	for _, set := range slices.Compact(sets) {
		s.Sets = append(s.Sets, c.sets[set])
	}
	for _, other := range c.sessions[link] {
		if slices.Equal(other.Sets, s.Sets) {
			return other
		}
	}
	s.Slot = c.scopes[scope].Layout.Add(vm.SessionSlot, link.Name)
	if c.sessions == nil {
		c.sessions = map[*syntax.PartnerLink][]activity.Session{}
	}
	s.Peers = map[*vm.Slot][]*activity.CorrelationSet{}
	if earlier := c.sessions[link]; earlier != nil {
		s.Peers = earlier[0].Peers
	}
	s.Peers[s.Slot] = s.Sets
	c.sessions[link] = append(c.sessions[link], s)
	return s
}
