package vm

import (
	"iter"
	"slices"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
)

// Fields describes a variable whose child elements come to be when they are first
// written. To an operator and to a mask, each is a variable in its own right.
type Fields struct {
	// Names are those that the source writes.
	Names []string
	// Open says that code outside the source may write any other.
	Open bool
}

// field returns a child of the variable as if it were a variable, and whether it
// is there or is known to come.
func (c Content) field(name string) (Content, bool) {
	slot := *c.Slot
	slot.Name, slot.Alias, slot.Type, slot.Fields = name, c.Name, event.String, nil
	var child *tree.Node
	if all := c.Value.Element(); all != nil {
		child = all.Element(tree.Name{Local: name})
	}
	if child == nil {
		return Content{Slot: &slot}, slices.Contains(c.Fields.Names, name)
	}
	for range child.Elements() {
		slot.Type = event.ComplexType
		return Content{&slot, value.Element(child)}, true
	}
	return Content{&slot, value.Text(child.Text())}, true
}

// Among reports whether the variable has one of the names.
func (s *Slot) Among(names map[string]bool) bool {
	return names[s.Name] || s.Alias != "" && names[s.Alias]
}

// Conceal returns a value of the variable with [Mask] for whatever is masked.
func (s *Slot) Conceal(v value.Value, masked map[string]bool) value.Value {
	switch {
	case len(masked) == 0 || !v.IsSet():
		return v
	case s.Among(masked):
		return value.Text(Mask)
	case s.Fields == nil:
		return v
	}
	all := v.Element()
	fields := slices.Collect(all.Elements())
	for i, f := range fields {
		if masked[f.Name().Local] {
			fields[i] = tree.NewElement(f.Name(), "", nil, nil, tree.NewText(Mask))
		}
	}
	return value.Element(all.Splice(0, all.Len(), fields...))
}

func (p *Program) variables() iter.Seq[*Slot] {
	return func(yield func(*Slot) bool) {
		for _, s := range p.sites {
			if s.Layout == nil {
				continue
			}
			for _, v := range s.Layout.byKind[VariableSlot] {
				if v.Name != "" && !yield(v) {
					return
				}
			}
		}
	}
}

// Declares reports whether any scope has, or may come to have, a variable with one
// of the names.
func (p *Program) Declares(names map[string]bool) bool {
	if len(names) == 0 {
		return false
	}
	known, open := p.VariableNames()
	return open || slices.ContainsFunc(known, func(name string) bool { return names[name] })
}

// VariableNames returns the names of the variables of every scope, in no order.
// Open says that an instance may come to have others.
func (p *Program) VariableNames() (names []string, open bool) {
	for v := range p.variables() {
		if names = append(names, v.Name); v.Fields != nil {
			names, open = append(names, v.Fields.Names...), open || v.Fields.Open
		}
	}
	return names, open
}
