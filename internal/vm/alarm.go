package vm

import "time"

// ResetAlarm is SetAlarm, but first withdraws any alarm of x that has the tag.
// An execution that sets one alarm again and again then stays the same size.
func (x *Execution) ResetAlarm(tag int, due time.Time) {
	for _, w := range x.waits {
		if w.kind == timerWait && w.tag == tag {
			x.state.cancel(w)
			break
		}
	}
	x.SetAlarm(tag, due)
	x.touch()
}
