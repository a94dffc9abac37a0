package vm

import "iter"

// Activities yields the site of each activity, in no order.
func (p *Program) Activities() iter.Seq[*Site] {
	return func(yield func(*Site) bool) {
		for _, s := range p.sites {
			if s.Role == 0 && !yield(s) {
				return
			}
		}
	}
}
