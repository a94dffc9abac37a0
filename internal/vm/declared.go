package vm

import "slices"

// Declares reports whether any scope has a variable with one of the names.
func (p *Program) Declares(names map[string]bool) bool {
	return len(names) > 0 && slices.ContainsFunc(p.VariableNames(), func(name string) bool { return names[name] })
}

// VariableNames returns the names of the variables of every scope, in no order.
func (p *Program) VariableNames() []string {
	var names []string
	for _, s := range p.sites {
		if s.Layout == nil {
			continue
		}
		for _, v := range s.Layout.byKind[VariableSlot] {
			if v.Name != "" {
				names = append(names, v.Name)
			}
		}
	}
	return names
}
