package memory

import (
	"iter"

	"github.com/tutti/tutti/internal/store"
)

// A table has the instances by id. Ids are given out in order, so pages of neighbours
// keep the rows that are in use in the processor's cache, where a plain map of the
// whole history would scatter them.
type table map[store.ID]*[pageSize]*instance

const pageSize = 16

func place(id store.ID) (page store.ID, i uint) { return id &^ (pageSize - 1), uint(id) % pageSize }

// get returns nil if there is no such instance.
func (t table) get(id store.ID) *instance {
	page, i := place(id)
	if p := t[page]; p != nil {
		return p[i]
	}
	return nil
}

func (t table) put(id store.ID, in *instance) {
	page, i := place(id)
	if t[page] == nil {
		t[page] = new([pageSize]*instance)
	}
	t[page][i] = in
}

func (t table) remove(id store.ID) {
	page, i := place(id)
	if p := t[page]; p != nil {
		if p[i] = nil; *p == [pageSize]*instance{} {
			delete(t, page)
		}
	}
}

// ids yields them in no order.
func (t table) ids() iter.Seq[store.ID] {
	return func(yield func(store.ID) bool) {
		for _, p := range t {
			for _, in := range p {
				if in != nil && !yield(in.ID) {
					return
				}
			}
		}
	}
}
