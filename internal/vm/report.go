package vm

import (
	"slices"

	"github.com/tutti/tutti/internal/pack"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
)

// Report is the [Input] that tells home what a step of a shipped execution did.
// It is refused unless it is the next one of a shipment that is out, so one that
// comes twice, or from a host that was given up, changes nothing.
type Report struct {
	Shipment uint64
	// Number counts the shipment's reports from 0.
	Number uint64
	// Data is the Effects.Report of the step.
	Data []byte
}

// report returns what home has yet to be told.
func (s *State) report() []byte {
	v := s.visit
	var w writer
	w.Uint(uint64(v.end))
	v.fault.Encode(&w.Encoder)
	w.Int(int64(v.last.Phase))
	for _, word := range v.last.Words {
		w.Int(word)
	}

	var written []loan
	for i := range v.loans {
		l := &v.loans[i]
		if now := v.ghosts[l.depth].slots[l.slot.index]; now != l.value {
			l.value = now
			written = append(written, *l)
		}
	}
	w.loans(written)
	w.Uint(uint64(len(v.indexed)))
	for _, key := range v.indexed {
		w.String(key)
	}
	w.Uint(v.events.seq)
	w.Bytes(v.events.flush())
	v.fault, v.indexed, v.events.seq = nil, nil, 0

	keeps := v.end == finished && slices.ContainsFunc(v.ghosts, (*Execution).Keeps)
	var snapshot Snapshot
	if keeps || v.end == homeward || v.end == unended && v.durable {
		snapshot = s.Save()
	}
	writeSnapshot(&w.Writer, snapshot)
	return w.Buf
}

func (in *Report) apply(s *State) bool {
	w := s.trips[in.Shipment]
	if w == nil || !w.trip.out() || w.trip.reports != in.Number {
		return false
	}
	x, t, around := w.x, w.trip, w.x.ancestors()
	r := reader{s.program, tree.Decoder{Reader: pack.NewReader(in.Data)}}
	end, fault := ending(r.below(int(homeward)+1, "end of a shipment")), value.DecodeFault(&r.Decoder)
	phase, words := int(r.Int()), x.Words
	for i := range words {
		words[i] = r.Int()
	}
	written := r.loans(around)
	indexed := make([]string, r.Len())
	for i := range indexed {
		indexed[i] = r.String()
	}
	count, events, snapshot := r.Uint(), r.View(), readSnapshot(r.Reader)
	if err := r.Err(); err != nil {
		return (&Lost{Shipment: in.Shipment, Reason: "a host's report is damaged: " + err.Error(), Home: true}).apply(s)
	}

	for _, l := range written {
		if frame := around[l.depth]; l.slot.Kind == KeySlot {
			frame.Hold(l.slot, l.value.Text())
		} else {
			frame.Set(l.slot, l.value)
		}
	}
	for _, key := range indexed {
		x.Index(key)
	}
	s.log.nest(count, events)
	t.advance(snapshot)
	if t.end = end; end == finished {
		x.Phase, x.Words = phase, words
	}
	if fault != nil {
		t.fault = fault
	}
	if x.touch(); end != unended || fault != nil {
		s.enqueue(x)
	}
	return true
}

// advance counts a report, and brings the checkpoint up to date with it.
func (t *trip) advance(s Snapshot) {
	switch {
	case s.Root == nil:
		t.checkpoint = nil
	case t.checkpoint == nil || t.reports == 0: // A host's first is whole.
		t.checkpoint = checkpoint{}
		fallthrough
	default:
		t.checkpoint.update(s)
	}
	t.reports++
}

// nest adds the batch of a shipped execution's step, whose events so get their
// numbers at home without being read there.
func (l *eventLog) nest(count uint64, batch []byte) {
	if count > 0 {
		l.add(nested)
		l.Bytes(batch)
		l.seq += count - 1
	}
}
