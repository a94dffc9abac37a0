package vm

import "iter"

// CompleteAndKeep is Complete, but the execution stays dormant under holder,
// a frame around it, with its slots as they are now and all that it keeps in
// turn. It is discarded with its holder, unless revived before.
func (x *Execution) CompleteAndKeep(holder *Execution) Next {
	return Next{op: opComplete, holder: holder}
}

func (s *State) keep(x, holder *Execution) {
	x.queued.leave()
	for len(x.waits) > 0 {
		s.cancel(x.waits[len(x.waits)-1])
	}
	s.abandonRequests(x)
	if x.slots != nil {
		s.closeSessions(x)
	}
	x.flags |= dormant
	x.ended = s.nextSerial()
	x.outer = holder
	holder.hold(x)
}

func (x *Execution) hold(kept *Execution) {
	kept.parent = x
	x.kept.push(&kept.sibling, kept)
	kept.touch()
}

// Kept yields the executions that x keeps, the last to complete first.
func (x *Execution) Kept() iter.Seq[*Execution] { return x.kept.backward() }

// Keeps reports whether x keeps any execution.
func (x *Execution) Keeps() bool { return x.kept.len > 0 }

// Overlaps reports whether the kept executions x and y ran at the same time.
func (x *Execution) Overlaps(y *Execution) bool { return x.serial < y.ended && y.serial < x.ended }

// Adopt moves to x, which keeps nothing yet, those executions of the given
// node that holder keeps, or all of them if the node is nil. The holder must
// be a frame around x.
func (x *Execution) Adopt(holder *Execution, only Node) {
	for kept := range holder.kept.all() {
		if only == nil || kept.site == only.site() {
			kept.sibling.leave()
			x.hold(kept)
		}
	}
}

// Revive makes an execution that x keeps a child of x, and wakes it.
func (x *Execution) Revive(kept *Execution) Next {
	kept.sibling.leave()
	kept.flags = kept.flags&^dormant | revived
	x.children.push(&kept.sibling, kept)
	x.state.enqueue(kept)
	return Next{}
}
