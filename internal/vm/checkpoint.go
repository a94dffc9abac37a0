package vm

import (
	"errors"
	"maps"
	"slices"

	"github.com/tutti/tutti/internal/pack"
	"github.com/tutti/tutti/internal/xml/tree"
)

// A checkpoint is the stored form of a shipped execution's State, by chunk; the
// root record is chunk 0. Home reads it only to go on from it. Each chunk is held
// as a text node, and so is stored as a blob: only when it has changed.
type checkpoint map[uint64]*tree.Node

func (c checkpoint) update(s Snapshot) {
	c[0] = tree.NewText(string(s.Root))
	for _, chunk := range s.Put {
		c[chunk.ID] = tree.NewText(string(chunk.Data))
	}
	for _, id := range s.Delete {
		delete(c, id)
	}
}

func (c checkpoint) snapshot() Snapshot {
	s := Snapshot{Root: []byte(c[0].Text())}
	for _, id := range slices.Sorted(maps.Keys(c))[1:] {
		s.Put = append(s.Put, Chunk{id, []byte(c[id].Text())})
	}
	return s
}

func (w *writer) checkpoint(c checkpoint) {
	w.Uint(uint64(len(c)))
	for _, id := range slices.Sorted(maps.Keys(c)) {
		w.Uint(id)
		w.Uint(w.Detach(c[id]))
	}
}

func (l *loader) checkpoint() checkpoint {
	n := l.Len()
	if n == 0 {
		return nil
	}
	c := checkpoint{}
	for range n {
		id := l.Uint()
		piece, err := l.Attach(l.Uint())
		l.Fail(err)
		if c[id], _ = piece.(*tree.Node); c[id] == nil {
			l.failf("chunk %d of a checkpoint is damaged", id)
		}
	}
	if c[0] == nil {
		l.failf("a checkpoint has no root")
	}
	return c
}

func writeSnapshot(w *pack.Writer, s Snapshot) {
	w.Bytes(s.Root)
	w.Uint(uint64(len(s.Put)))
	for _, c := range s.Put {
		w.Uint(c.ID)
		w.Bytes(c.Data)
	}
	w.Uint(uint64(len(s.Delete)))
	for _, id := range s.Delete {
		w.Uint(id)
	}
}

func readSnapshot(r *pack.Reader) Snapshot {
	s := Snapshot{Root: r.Bytes()}
	for range r.Len() {
		s.Put = append(s.Put, Chunk{r.Uint(), r.Bytes()})
	}
	for range r.Len() {
		s.Delete = append(s.Delete, r.Uint())
	}
	// A checkpoint holds its root as chunk 0, which this would overwrite or drop.
	if slices.Contains(s.Delete, 0) || slices.ContainsFunc(s.Put, func(c Chunk) bool { return c.ID == 0 }) {
		r.Fail(errors.New("the root record is among the chunks"))
	}
	return s
}
