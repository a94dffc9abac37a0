package vm

import (
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
)

// batchFormat is the version of the stored format of a batch of events. A
// batch is the version, the first event's seq and the step's time, followed by
// the events. Each is a code, and a few numbers that only the program can turn
// into names, which is left until someone reads it.
const batchFormat = 1

// eventCode is part of the stored format.
type eventCode uint8

const (
	instanceStarted eventCode = iota
	instanceCompleted
	instanceFaulted
	instanceTerminated
	instanceSuspended
	instanceResumed
	activityStarted
	activityEnded
	activityFaulted
	activityTerminated
	activitySkipped
	variableChanged
	linkResolved
	noted  // any other event, with its type spelt out
	nested // a whole batch from another host
)

// eventLog builds a step's batch.
type eventLog struct {
	seq  uint64 // of the instance's last event
	time time.Time
	tree.Encoder
}

func (l *eventLog) begin(now time.Time) { l.time = now }

func (l *eventLog) add(code eventCode) {
	l.seq++
	if l.Buf == nil {
		l.Buf = make([]byte, 0, 96)
		l.Uint(batchFormat)
		l.Uint(l.seq)
		l.Int(l.time.UnixMicro())
	}
	l.Uint(uint64(code))
}

func (l *eventLog) flush() []byte {
	batch := l.Buf
	l.Encoder = tree.Encoder{}
	return batch
}

func (l *eventLog) activity(code eventCode, x *Execution) {
	l.add(code)
	l.Uint(uint64(x.site.Number))
	l.Uint(x.serial)
}

func (l *eventLog) start(x *Execution) {
	l.activity(activityStarted, x)
	l.Uint(x.serial - x.parent.reported().serial)
}

// within is activity, for an event in the course of x. An implied node has no
// start to say which run it is part of, so each of its events does.
func (l *eventLog) within(code eventCode, x *Execution) {
	l.activity(code, x)
	l.Uint(x.serial - x.reported().serial)
}

// reported returns the execution that events know x by: that of the activity
// which implies its node, or else x itself.
func (x *Execution) reported() *Execution {
	for x.site.Role != 0 && x.parent != nil {
		x = x.parent
	}
	return x
}

func (l *eventLog) activityFault(x *Execution, f *value.Fault) {
	l.activity(activityFaulted, x)
	l.fault(f, x.state.program.Declares(x.state.env.Masked))
}

// fault can hide the reason, which may quote any value.
func (l *eventLog) fault(f *value.Fault, hide bool) {
	if f == nil {
		f = &value.Fault{}
	}
	l.Name(f.Name)
	if hide && f.Reason != "" {
		l.String(Mask)
	} else {
		l.String(f.Reason)
	}
}

func (l *eventLog) link(x *Execution, name string, status bool) {
	l.within(linkResolved, x)
	l.String(name)
	l.Bool(status)
}

func (s *State) reportInstance(code eventCode) {
	if s.env.Level < event.LevelInstance {
		return
	}
	s.log.add(code)
	switch code {
	case instanceStarted:
		s.log.String(s.trace.Parent())
	case instanceFaulted, instanceTerminated:
		s.log.fault(s.fault, code == instanceFaulted && s.program.Declares(s.env.Masked))
	}
}

// Skip reports that the activity n will not run, as it lies on a dead path.
func (x *Execution) Skip(n Node) {
	if s := x.state; s.env.Level >= event.LevelActivity {
		s.log.add(activitySkipped)
		s.log.Uint(uint64(n.site().Number))
		s.log.Uint(s.nextSerial())
		s.log.Uint(s.serial - x.reported().serial)
	}
}

// Note reports an event of the language's own about the activity of x, at the
// activity level. The name may be empty.
func (x *Execution) Note(t event.Type, name string) {
	if s := x.state; s.env.Level >= event.LevelActivity {
		s.log.within(noted, x)
		s.log.String(string(t))
		s.log.String(name)
	}
}

// Change is the part that one variable had in an event.
type Change struct {
	Use   event.Use
	Slot  *Slot
	Value value.Value
}

// Reporting says whether changes of variables are events. If not, a node need
// not gather them.
func (x *Execution) Reporting() bool { return x.state.env.Level >= event.LevelVariables }

// Mask stands for the value of a variable that must not be shown, and for a text
// that may quote one.
const Mask = "***"

// Report makes one event of the changes, if there are any.
func (x *Execution) Report(changes ...Change) {
	if !x.Reporting() || len(changes) == 0 {
		return
	}
	s := x.state
	s.log.within(variableChanged, x)
	s.log.Uint(uint64(len(changes)))
	for _, c := range changes {
		owner := x.Frame(c.Slot.layout).site
		s.log.String(string(c.Use))
		s.log.Uint(uint64(owner.Number))
		s.log.Uint(uint64(owner.Role))
		s.log.Uint(uint64(c.Slot.ordinal))
		c.Value = c.Slot.Conceal(c.Value, s.env.Masked)
		c.Value.Encode(&s.log.Encoder)
	}
}
