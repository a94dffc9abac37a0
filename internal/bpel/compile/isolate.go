package compile

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/vm"
)

// isolation works out the locks of isolated scopes (§12.8). A scope locks the
// variables and partner links from outside it that it uses and that some
// isolated scope writes, so two that share nothing still run side by side.
type isolation struct {
	current  *isolated // the one being compiled, if any
	isolated []*isolated
	order    map[*vm.Slot]int // by first use
	written  map[*vm.Slot]bool
}

type isolated struct {
	scope *syntax.Scope
	uses  map[*vm.Slot]bool
}

// isolate notes what is used from now until the function that it returns is called.
func (c *compiler) isolate(s *syntax.Scope) (done func()) {
	if c.current != nil {
		return func() {} // the outer one's locks cover it
	}
	if c.order == nil {
		c.order, c.written = map[*vm.Slot]int{}, map[*vm.Slot]bool{}
	}
	c.current = &isolated{scope: s, uses: map[*vm.Slot]bool{}}
	c.isolated = append(c.isolated, c.current)
	return func() { c.current = nil }
}

func (c *compiler) use(slot *vm.Slot, writes bool) {
	if c.access(slot, writes); c.current == nil || c.declaredInside(slot) {
		return
	}
	c.current.uses[slot] = true
	c.written[slot] = c.written[slot] || writes
	if _, ok := c.order[slot]; !ok {
		c.order[slot] = len(c.order)
	}
}

// declaredInside reports whether a slot belongs to the isolated scope or to
// something in it. A catch has the number of its activity, so one that has the
// scope for its activity must be told apart.
func (c *compiler) declaredInside(slot *vm.Slot) bool {
	s, layout := c.current.scope, slot.Layout()
	return layout == c.scopes[s].Layout || layout.Number > s.Number
}

// read returns a variable that is being read, or nil if decl is.
func (c *compiler) read(decl *syntax.Variable) *data.Variable { return c.variable(decl, false) }

// write returns a variable that is being written.
func (c *compiler) write(decl *syntax.Variable) *data.Variable { return c.variable(decl, true) }

func (c *compiler) variable(decl *syntax.Variable, writes bool) *data.Variable {
	v := c.variables[decl]
	if v != nil {
		c.use(v.Slot, writes)
	}
	return v
}

func (c *compiler) partnerLink(decl *syntax.PartnerLink, writes bool) *data.PartnerLink {
	l := c.partnerLinks[decl]
	c.use(l.Slot, writes)
	return l
}

func (c *compiler) finishLocks() {
	for _, iso := range c.isolated {
		locks := slices.SortedFunc(maps.Keys(iso.uses), func(a, b *vm.Slot) int { return cmp.Compare(c.order[a], c.order[b]) })
		c.scopes[iso.scope].Locks = slices.DeleteFunc(locks, func(s *vm.Slot) bool { return !c.written[s] })
	}
}
