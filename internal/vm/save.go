package vm

import (
	"bytes"
	"sync"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
)

// stateFormat is the version of the stored format of an instance.
//
// The root record is the version, the instance's own fields and page 0 of its
// executions. Later pages, and large pieces of values, are chunks. Nothing in
// it depends on the compiler: a node is its number in the source and a role, a
// slot is its kind and order of declaration, a port is its link's name.
const stateFormat = 1

// Snapshot is what must be written to bring the stored form of an instance up
// to date. No chunk is in both Put and Delete.
type Snapshot struct {
	// Root replaces the root record.
	Root []byte
	// Put adds or replaces chunks.
	Put    []Chunk
	Delete []uint64
}

// Chunk is a separately stored piece of an instance.
type Chunk struct {
	ID   uint64
	Data []byte
}

// Save returns what has changed since the last Save or Load. If that cannot be
// stored, the state must be dropped and loaded again.
func (s *State) Save() Snapshot {
	var out Snapshot
	var stale []*blob
	s.root().touch()
	for _, p := range s.dirty {
		p.dirty = false
		stale = append(stale, p.blobs...)
		p.blobs = nil
		s.savePage(p, &out)
	}
	s.dirty = s.dirty[:0]
	// Only now, as a value may have moved from one page to another.
	s.blobs.drop(&out, stale)
	return out
}

// pageWriters keep their buffers, so that a page costs one allocation of its own size.
var pageWriters = sync.Pool{New: func() any { return new(writer) }}

func (s *State) savePage(p *page, out *Snapshot) {
	w := pageWriters.Get().(*writer)
	w.Detach = s.blobs.detacher(out, &p.blobs)
	if p.number == 0 {
		w.header(s)
	}
	for _, x := range p.places {
		if x.site != nil {
			w.execution(x)
		}
	}
	data := bytes.Clone(w.Buf)
	w.Reset()
	w.Detach = nil
	pageWriters.Put(w)
	switch {
	case p.number == 0:
		out.Root = data
	case len(data) > 0:
		out.Put = append(out.Put, Chunk{pageChunk(p.number), data})
	case p.stored:
		out.Delete = append(out.Delete, pageChunk(p.number))
	}
	p.stored = len(data) > 0
}

type writer struct{ tree.Encoder }

func (w *writer) header(s *State) {
	w.Uint(stateFormat)
	w.status(s)
	w.Uint(s.serial)
	w.Uint(s.log.seq)
	w.String(string(s.trace))
	w.String(string(s.latestTrace))
	s.fault.Encode(&w.Encoder)
	w.Bool(s.start != nil)
	if s.start != nil {
		w.route(s.start.Route)
		w.value(value.Of(s.start.Message))
		w.String(s.start.Request)
	}
}

func (w *writer) route(r *Route) {
	if r == nil {
		w.String("")
		return
	}
	w.String(r.ID)
}

func (w *writer) value(v value.Value) { v.Encode(&w.Encoder) }

// reference writes the place of an execution, or 0 for none.
func (w *writer) reference(x *Execution) {
	if x == nil {
		w.Uint(0)
		return
	}
	w.Uint(uint64(x.index) + 1)
}

func (w *writer) slot(s *Slot) {
	w.Uint(uint64(s.Kind))
	w.Uint(uint64(s.ordinal))
}

func (w *writer) execution(x *Execution) {
	w.Uint(uint64(x.index % pageSize))
	w.Uint(uint64(x.site.Number))
	w.Uint(uint64(x.site.Role))
	w.Uint(x.serial)
	if x.isPlaced() {
		w.Uint(uint64(x.flags | placed))
		w.placement(x)
	} else {
		w.Uint(uint64(x.flags))
	}
	w.reference(x.parent)
	w.reference(x.outer)
	w.Uint(x.ended)
	if x.queued.list != nil {
		w.Uint(x.ticket)
	} else {
		w.Uint(0)
	}
	w.Int(int64(x.Phase))
	for _, word := range x.Words {
		w.Int(word)
	}
	x.fault.Encode(&w.Encoder)

	for i := range x.slots {
		if x.slots[i].IsSet() && !x.is(ghost) { // Home has those of a ghost.
			w.Bool(true)
			w.slot(x.site.Layout.slots[i])
			w.value(x.slots[i])
		}
	}
	w.Bool(false)

	w.Uint(uint64(len(x.waits)))
	for _, wait := range x.waits {
		w.wait(wait)
	}
}

func (w *writer) wait(wait *wait) {
	w.Uint(uint64(wait.kind))
	w.Uint(wait.serial)
	w.Int(int64(wait.tag))
	switch wait.kind {
	case timerWait:
		w.Int(wait.due)
	case callWait:
		w.call(wait.call, wait.due)
	case messageWait:
		w.route(wait.route)
		w.String(wait.key.Text)
		w.Bool(wait.key.Loose)
		w.Bool(wait.key.Mute)
	case linkWait, lockWait:
		w.reference(wait.frame)
		w.slot(wait.slot)
	case tripWait:
		w.trip(wait.trip)
	}
}

func (w *writer) call(c *pendingCall, due int64) {
	w.String(c.Port.Link)
	w.Name(c.Port.Type.Name)
	w.String(c.Operation.Name)
	w.String(c.Address)
	w.value(value.Of(c.Message))
	w.Uint(uint64(c.Failures))
	w.String(c.reason)
	w.Bool(c.timed)
	if c.timed {
		w.Int(due)
	}
	w.session(c.Session)
	w.String(string(c.Trace))
	w.Bool(c.answer != nil)
	if c.answer != nil {
		w.value(value.Of(c.answer.Message))
		c.answer.Fault.Encode(&w.Encoder)
	}
}
