package compile

import (
	"cmp"
	"slices"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/vm"
)

// accesses say which activity reads and writes which slot. The activities inside
// one have the numbers after its own, so any part of a process is a span of them.
type accesses struct {
	accessor int      // the activity being compiled
	accessed []access // in order of activity, once indexed
	readers  map[*vm.Slot][]int
	writers  map[*vm.Slot][]int
}

type access struct {
	activity int
	slot     *vm.Slot
	writes   bool
}

// within ascribes all that is used to a, until the function that it returns is called.
func (as *accesses) within(a syntax.Activity) (done func()) {
	outer := as.accessor
	as.accessor = a.Base().Number
	return func() { as.accessor = outer }
}

func (as *accesses) access(slot *vm.Slot, writes bool) {
	as.accessed = append(as.accessed, access{as.accessor, slot, writes})
}

// indexAccesses adds what compiling the activities did not ascribe to them.
func (c *compiler) indexAccesses() {
	for _, in := range c.process.Interactions {
		c.accessor = cmp.Or(in.Handler, in.Owner).Base().Number
		for _, correlation := range in.Correlations {
			c.accessSet(correlation)
		}
	}
	for s := range syntax.All[*syntax.Scope](c.process) {
		c.accessAlarms(s)
	}
	c.sortAccesses()
	direct := c.accessed
	for _, a := range c.process.Activities {
		c.accessCompensated(a, direct)
	}
	c.sortAccesses()
	c.readers, c.writers = map[*vm.Slot][]int{}, map[*vm.Slot][]int{}
	for _, a := range c.accessed {
		if a.writes {
			c.writers[a.slot] = append(c.writers[a.slot], a.activity)
		} else {
			c.readers[a.slot] = append(c.readers[a.slot], a.activity)
		}
	}
}

func (as *accesses) sortAccesses() {
	slices.SortStableFunc(as.accessed, func(a, b access) int { return cmp.Compare(a.activity, b.activity) })
}

func (c *compiler) accessSet(correlation *syntax.Correlation) {
	set, initiates := c.sets[correlation.Set.Decl], correlation.Initiate != syntax.InitiateNo
	if c.access(set.Slot, initiates); !initiates {
		return
	}
	for _, g := range set.Groups {
		c.access(g.Slot, true)
		for _, other := range g.Sets {
			c.access(other.Slot, false)
		}
	}
}

// accessAlarms ascribes the times of event handlers to the handlers, since they
// are evaluated beside the scope's body.
func (c *compiler) accessAlarms(s *syntax.Scope) {
	for _, h := range s.OnAlarms {
		c.accessor = h.Body.Base().Number
		for _, e := range [...]*syntax.Expr{h.For, h.Until, h.RepeatEvery} {
			if e == nil {
				continue
			}
			for _, use := range e.Variables {
				c.read(use.Variable)
			}
			for _, use := range e.Properties {
				c.read(use.Variable)
			}
		}
	}
}

// accessCompensated ascribes to a compensating activity what the handlers that it
// may run use.
func (c *compiler) accessCompensated(a syntax.Activity, sorted []access) {
	owner := compensates(a)
	if owner == nil {
		return
	}
	c.accessor = a.Base().Number
	syntax.Inspect(owner, func(inner syntax.Activity) bool {
		b := inner.Base()
		if inner == syntax.Activity(owner) || b.Place != syntax.InCompensationHandler || b.Parent == syntax.Activity(owner) {
			return true
		}
		for _, used := range accessesIn(sorted, spanOf(inner)) {
			c.access(used.slot, used.writes)
		}
		return false
	})
}

// compensates returns the scope whose children a compensates, or nil.
func compensates(a syntax.Activity) *syntax.Scope {
	switch a := a.(type) {
	case *syntax.Compensate:
		return a.Owner
	case *syntax.CompensateScope:
		return a.Owner
	}
	return nil
}

// A span is the activities with the numbers from first to last.
type span struct{ first, last int }

func spanOf(a syntax.Activity) span { return span{a.Base().Number, a.Base().Last} }

// find returns the first of the ascending numbers that is in the span.
func (s span) find(numbers []int) (int, bool) {
	if i, _ := slices.BinarySearch(numbers, s.first); i < len(numbers) && numbers[i] <= s.last {
		return numbers[i], true
	}
	return 0, false
}

// declares reports whether a slot belongs to a frame in the span.
func (s span) declares(slot *vm.Slot) bool {
	n := slot.Layout().Number
	return s.first <= n && n <= s.last
}

func accessesIn(sorted []access, s span) []access {
	from := func(number int) int {
		i, _ := slices.BinarySearchFunc(sorted, number, func(a access, n int) int { return cmp.Compare(a.activity, n) })
		return i
	}
	return sorted[from(s.first):from(s.last+1)]
}
