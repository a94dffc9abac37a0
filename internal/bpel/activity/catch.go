package activity

import (
	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// Catch is a fault handler (§12.5). Its frame holds the fault variable.
type Catch struct {
	vm.Site
	// Fault is zero if it catches faults of any name.
	Fault tree.Name
	// Variable is nil if it takes no data. With neither, it is a catchAll.
	Variable *data.Variable
	Schemas  *xsd.Set
	Body     vm.Node
}

// Enter implements [vm.Node].
func (c *Catch) Enter(x *vm.Execution) vm.Next {
	if v := c.Variable; v != nil {
		content := x.Parent().Fault().Data
		if v.Message == nil {
			content = value.Element(faultElement(content))
		}
		x.Set(v.Slot, content)
		x.Report(vm.Change{Use: event.Fault, Slot: v.Slot, Value: content})
	}
	return x.Run(c.Body)
}

// ChildDone implements [vm.Parent].
func (*Catch) ChildDone(x, _ *vm.Execution) vm.Next { return x.Complete() }

// faultElement returns the element that a fault's data is, or that is the one
// part of its message, or nil.
func faultElement(v value.Value) *tree.Node {
	if m := v.Message(); m != nil && len(m.Parts) == 1 {
		return m.Parts[0].Element()
	}
	return v.Element()
}

// How well a catch fits a fault's data, from worst to best.
const (
	misfit = iota
	takesNoData
	fitsGroup   // the element is in the substitution group of the variable's
	fitsElement // the element is the variable's
	fitsMessage
)

func (c *Catch) fit(f *value.Fault) int {
	v := c.Variable
	if v == nil {
		return takesNoData
	}
	if v.Message != nil {
		if m := f.Data.Message(); m != nil && f.Type == v.Message.Name && len(m.Parts) == len(v.Message.Parts) {
			return fitsMessage
		}
		return misfit
	}
	e := faultElement(f.Data)
	if e == nil {
		return misfit
	}
	if e.Name() == v.Root {
		return fitsElement
	}
	if member := c.Schemas.Element(e.Name()); member != nil && member.Substitutes(v.Element) {
		return fitsGroup
	}
	return misfit
}

// choose returns the index of the catch for a fault, or none. One that names
// the fault beats any that does not; after that, the best fit wins (§12.5).
func choose(catches []*Catch, f *value.Fault) int {
	best, bestRank := none, misfit
	for i, c := range catches {
		rank := c.fit(f)
		switch {
		case rank == misfit:
			continue
		case c.Fault == f.Name:
			rank += fitsMessage
		case c.Fault != tree.Name{}:
			continue
		}
		if rank > bestRank || rank == bestRank && c.narrower(catches[best]) {
			best, bestRank = i, rank
		}
	}
	return best
}

// narrower reports whether c takes a member of the group that other takes.
func (c *Catch) narrower(other *Catch) bool {
	a, b := c.Variable, other.Variable
	return a != nil && b != nil && a.Element != nil && b.Element != nil && a.Element.Substitutes(b.Element)
}
