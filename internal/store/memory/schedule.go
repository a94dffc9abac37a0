package memory

import (
	"container/heap"
	"iter"
	"time"
)

// A slot is an item's place in a schedule, counted from 1, or 0 for none.
type slot int

type booking[T any] struct {
	at   time.Time
	slot *slot
	item T
}

// A schedule is a heap of items, the earliest first.
type schedule[T any] []*booking[T]

// set books an item for a time, or for none if that is zero.
func (s *schedule[T]) set(item T, place *slot, at time.Time) {
	if *place != 0 {
		heap.Remove(s, int(*place)-1)
	}
	if !at.IsZero() {
		heap.Push(s, &booking[T]{at.Truncate(time.Microsecond), place, item})
	}
}

// inOrder yields the items, at a cost that depends on how many are read. The
// schedule must not be changed meanwhile.
func (s *schedule[T]) inOrder() iter.Seq2[time.Time, T] {
	return func(yield func(time.Time, T) bool) {
		var read []*booking[T]
		for more := true; more && len(*s) > 0; {
			b := heap.Pop(s).(*booking[T])
			read = append(read, b)
			more = yield(b.at, b.item)
		}
		for _, b := range read {
			heap.Push(s, b)
		}
	}
}

func (s *schedule[T]) Len() int { return len(*s) }

func (s *schedule[T]) Less(i, j int) bool { return (*s)[i].at.Before((*s)[j].at) }

func (s *schedule[T]) Swap(i, j int) {
	h := *s
	h[i], h[j] = h[j], h[i]
	*h[i].slot, *h[j].slot = slot(i+1), slot(j+1)
}

func (s *schedule[T]) Push(item any) {
	b := item.(*booking[T])
	*s = append(*s, b)
	*b.slot = slot(len(*s))
}

func (s *schedule[T]) Pop() any {
	last := len(*s) - 1
	b := (*s)[last]
	(*s)[last], *s, *b.slot = nil, (*s)[:last], 0
	return b
}
