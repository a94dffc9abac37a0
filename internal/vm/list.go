package vm

import "iter"

// An entry is a place in a list. It is embedded in its item, so that joining
// and leaving a list allocate nothing and take constant time.
type entry[T any] struct {
	item       *T
	prev, next *entry[T]
	list       *list[T]
}

type list[T any] struct {
	head, tail *entry[T]
	len        int
}

func (l *list[T]) push(e *entry[T], item *T) {
	e.item, e.prev, e.list = item, l.tail, l
	if l.tail == nil {
		l.head = e
	} else {
		l.tail.next = e
	}
	l.tail = e
	l.len++
}

// leave takes e out of its list, if it is in one.
func (e *entry[T]) leave() {
	l := e.list
	if l == nil {
		return
	}
	if e.prev == nil {
		l.head = e.next
	} else {
		e.prev.next = e.next
	}
	if e.next == nil {
		l.tail = e.prev
	} else {
		e.next.prev = e.prev
	}
	l.len--
	e.prev, e.next, e.list = nil, nil, nil
}

func (l *list[T]) first() *T {
	if l.head == nil {
		return nil
	}
	return l.head.item
}

// all yields the items in order. The current one may leave meanwhile.
func (l *list[T]) all() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for e := l.head; e != nil; {
			next := e.next
			if !yield(e.item) {
				return
			}
			e = next
		}
	}
}

func (l *list[T]) backward() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for e := l.tail; e != nil && yield(e.item); {
			e = e.prev
		}
	}
}
