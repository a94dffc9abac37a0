package vm

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tutti/tutti/internal/trace"
	"github.com/tutti/tutti/internal/value"
)

// maxPages keeps the index of an execution within an int.
const maxPages = math.MaxInt32 / pageSize

// Load rebuilds an instance of p from its root record and all its chunks.
func Load(p *Program, root []byte, chunks []Chunk) (*State, error) {
	s := New(p)
	l := loader{state: s, blobs: blobReader{blobs: &s.blobs}}
	if len(chunks) > 0 {
		l.blobs.chunks, l.blobs.loaded = map[uint64][]byte{}, map[uint64]*blob{}
	}
	pages := []Chunk{{pageChunk(0), root}}
	for _, c := range chunks {
		if c.ID%2 == 0 {
			pages = append(pages, c)
		} else {
			l.blobs.chunks[c.ID] = c.Data
			s.blobs.next = max(s.blobs.next, c.ID/2+1)
		}
	}
	for _, c := range pages {
		if err := l.page(c); err != nil {
			return nil, fmt.Errorf("stored state of %s: %w", p.Name, err)
		}
	}
	if err := l.connect(); err != nil {
		return nil, fmt.Errorf("stored state of %s: %w", p.Name, err)
	}
	return s, nil
}

// A loader reads executions first, and joins them up once it has them all.
type loader struct {
	reader
	state *State
	blobs blobReader

	pages      []*page
	executions []loadedExecution
	waits      []loadedWait
}

type loadedExecution struct {
	*Execution
	parentRef, outerRef uint64
}

type loadedWait struct {
	*wait
	frameRef, slotKind, slotOrdinal uint64
}

func (l *loader) page(c Chunk) error {
	s, number := l.state, c.ID/2
	if number >= maxPages {
		return fmt.Errorf("chunk %d is out of range", c.ID)
	}
	p := s.page(int(number))
	if p.stored {
		return fmt.Errorf("chunk %d is there twice", c.ID)
	}
	p.stored = true
	l.pages = append(l.pages, p)
	l.reader = reader{s.program, l.blobs.decoder(c.Data, &p.blobs)}
	if number == 0 {
		l.header()
	}
	for l.Err() == nil && l.More() {
		l.execution(l.place(p, l.below(pageSize, "place")))
	}
	return l.Err()
}

func (l *loader) place(p *page, offset int) *Execution {
	for len(p.places) <= offset {
		l.state.extend(p)
	}
	return p.places[offset]
}

func (l *loader) header() {
	s := l.state
	if v := l.Uint(); v != stateFormat {
		l.failf("it has format %d; this release reads %d", v, stateFormat)
	}
	l.status()
	s.serial, s.log.seq = l.Uint(), l.Uint()
	s.trace, s.latestTrace = trace.Context(l.String()), trace.Context(l.String())
	s.fault = value.DecodeFault(&l.Decoder)
	if l.Bool() {
		s.start = &Start{Route: l.route(), Message: l.message(), Request: l.String()}
	}
}

func (l *loader) message() *value.Message { return value.Decode(&l.Decoder).Message() }

func (l *loader) execution(x *Execution) {
	if x.site != nil {
		l.failf("place %d is taken twice", x.index)
	}
	if x.site = l.site(l.Uint(), l.Uint()); x.site == nil {
		return
	}
	x.serial, x.flags = l.Uint(), flags(l.Uint())
	if x.is(placed) {
		l.placement(x)
	}
	l.executions = append(l.executions, loadedExecution{x, l.Uint(), l.Uint()})
	x.ended, x.ticket, x.Phase = l.Uint(), l.Uint(), int(l.Int())
	for i := range x.Words {
		x.Words[i] = l.Int()
	}
	x.fault = value.DecodeFault(&l.Decoder)

	if x.site.Layout != nil {
		x.slots = make([]value.Value, len(x.site.Layout.slots))
	}
	for l.Bool() {
		if slot := l.slot(x.site, l.Uint(), l.Uint()); slot != nil {
			x.slots[slot.index] = value.Decode(&l.Decoder)
		}
	}
	for range l.Len() {
		l.wait(x)
	}
}

func (l *loader) wait(x *Execution) {
	kind := waitKind(l.below(int(tripWait)+1, "kind of wait"))
	w := loadedWait{wait: &wait{x: x, kind: kind, serial: l.Uint(), tag: int(l.Int())}}
	switch kind {
	case timerWait:
		w.due = l.Int()
	case callWait:
		w.call = l.call(w.wait)
		w.call.Host = x.host
	case messageWait:
		w.route, w.key = l.route(), Key{Text: l.String(), Loose: l.Bool(), Mute: l.Bool()}
		if w.route == nil {
			l.failf("a listen has no route")
		}
	case linkWait, lockWait:
		w.frameRef, w.slotKind, w.slotOrdinal = l.Uint(), l.Uint(), l.Uint()
	case tripWait:
		w.trip = l.trip()
	}
	l.waits = append(l.waits, w)
}

func (l *loader) call(w *wait) *pendingCall {
	c := &pendingCall{Call: Call{ID: w.serial, Activity: w.x.site.Number}}
	l.operation(&c.Call)
	c.Address, c.Message, c.Failures, c.reason = l.String(), l.message(), int(l.Uint()), l.String()
	if l.Bool() {
		c.timed, w.due = c.reason != "", l.Int()
	}
	c.Session, c.Trace = l.session(), trace.Context(l.String())
	if l.Bool() {
		c.answer = &Answer{Call: c.ID, Message: l.message(), Fault: value.DecodeFault(&l.Decoder)}
		l.state.held++
	}
	return c
}

// follow returns the execution that a stored reference names.
func (l *loader) follow(ref uint64) *Execution {
	s, number, offset := l.state, (ref-1)/pageSize, int((ref-1)%pageSize)
	if number < maxPages {
		if p := s.page(int(number)); offset < len(p.places) && p.places[offset].site != nil {
			return p.places[offset]
		}
	}
	l.failf("execution %d is missing", ref)
	return s.root()
}

// connect rebuilds every list in its old order, which serials record.
func (l *loader) connect() error {
	s := l.state
	if len(s.first.places) == 0 || s.root().site == nil {
		return errors.New("it has no root")
	}
	for _, p := range slices.Backward(l.pages) {
		for _, x := range slices.Backward(p.places) {
			if x.site == nil {
				s.vacant = append(s.vacant, x)
			}
		}
	}
	l.connectTree()
	l.connectWaits()
	for _, k := range s.changedKeys {
		k.dirty, k.known = false, true
	}
	s.changedKeys = nil
	return l.Err()
}

func (l *loader) connectTree() {
	s := l.state
	joined := func(x loadedExecution) uint64 { return max(x.serial, x.ended) }
	slices.SortFunc(l.executions, func(a, b loadedExecution) int { return cmp.Compare(joined(a), joined(b)) })
	for _, x := range l.executions {
		if x.slots != nil && !s.status.Ended() {
			s.countHolds(x.Execution, 1)
		}
		if x.index == 0 {
			continue
		}
		x.parent = l.follow(x.parentRef)
		if x.outerRef != 0 {
			x.outer = l.follow(x.outerRef)
		}
		if x.is(dormant) {
			x.parent.kept.push(&x.sibling, x.Execution)
		} else {
			x.parent.children.push(&x.sibling, x.Execution)
		}
	}
	ready := slices.DeleteFunc(l.executions, func(x loadedExecution) bool { return x.ticket == 0 })
	slices.SortFunc(ready, func(a, b loadedExecution) int { return cmp.Compare(a.ticket, b.ticket) })
	for _, x := range ready {
		s.ready.push(&x.queued, x.Execution)
	}
}

func (l *loader) connectWaits() {
	slices.SortFunc(l.waits, func(a, b loadedWait) int { return cmp.Compare(a.serial, b.serial) })
	for _, w := range l.waits {
		if w.kind == linkWait || w.kind == lockWait {
			w.frame = l.follow(w.frameRef)
			w.slot = l.slot(w.frame.site, w.slotKind, w.slotOrdinal)
		}
		if l.Err() != nil {
			return
		}
		w.x.attach(w.wait)
	}
}
