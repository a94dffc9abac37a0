package diagram

import (
	"slices"
	"testing"

	"github.com/tutti/tutti/event"
)

func TestRunWithNoEnd(t *testing.T) {
	process := &Activity{}
	branch := &Activity{Number: 1, Parent: process}
	wait := &Activity{Number: 2, Parent: branch}
	d := &Diagram{Activities: []*Activity{process, branch, wait}, byNumber: map[int]*Activity{0: process, 1: branch, 2: wait}}
	begun := []event.Event{
		{Seq: 1, Type: event.Started},
		{Seq: 2, Type: event.ActivityStarted, ActivityID: 1, Run: 2},
		{Seq: 3, Type: event.ActivityStarted, ActivityID: 2, Run: 3},
	}
	for name, c := range map[string]struct {
		then []event.Event
		away bool
		want State
	}{
		"it has only started": {want: Running},
		"it has ended":        {then: []event.Event{{Seq: 4, Type: event.ActivityEnded, ActivityID: 2, Run: 3}}, want: Done},
		"another run has ended": {then: []event.Event{
			{Seq: 4, Type: event.ActivityStarted, ActivityID: 2, Run: 4}, {Seq: 5, Type: event.ActivityEnded, ActivityID: 2, Run: 4},
		}, want: Running},
		"its branch was ended":           {then: []event.Event{{Seq: 4, Type: event.ActivityTerminated, ActivityID: 1, Run: 2}}, want: Terminated},
		"the instance was ended":         {then: []event.Event{{Seq: 4, Type: event.Terminated}}, want: Terminated},
		"events are left out":            {then: []event.Event{{Seq: 9, Type: event.Resumed}}, want: Done},
		"events are left out, on a host": {then: []event.Event{{Seq: 9, Type: event.Resumed}}, away: true, want: Running},
	} {
		o := d.Replay(slices.Concat(begun, c.then))
		o.Away[branch] = c.away
		if o.Infer(); o.Marks[wait].State != c.want {
			t.Errorf("%s: it is %s, want %s", name, o.Marks[wait].State, c.want)
		}
	}
}
