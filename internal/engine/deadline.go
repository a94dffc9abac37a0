package engine

import (
	"container/heap"
	"slices"
	"sync"
	"time"
)

// A deadline is a time limit on something that nearly always ends long before.
type deadline struct {
	at    time.Time
	owner interface{ expire() }
	place int // in deadlines.queue, from 1; 0 if it is not there
}

// deadlines share one timer, which is left running when a deadline is dropped.
// So setting and dropping one allocates nothing, and wakes no thread.
type deadlines struct {
	mu     sync.Mutex
	queue  deadlineQueue
	timer  *time.Timer
	armed  time.Time // when the timer goes off, or zero
	closed bool
}

// set has the owner's expire called in a goroutine of its own, unless d is dropped first.
func (ds *deadlines) set(d *deadline) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	heap.Push(&ds.queue, d)
	ds.arm(d.at)
}

// drop reports false if d has expired, or was not set.
func (ds *deadlines) drop(d *deadline) bool {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	if d.place == 0 {
		return false
	}
	heap.Remove(&ds.queue, d.place-1)
	return true
}

// all returns those that are set.
func (ds *deadlines) all() []*deadline {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	return slices.Clone(ds.queue)
}

func (ds *deadlines) arm(at time.Time) {
	if ds.closed || !ds.armed.IsZero() && !at.Before(ds.armed) {
		return
	}
	if ds.armed = at; ds.timer == nil {
		ds.timer = time.AfterFunc(time.Until(at), ds.ring)
	} else {
		ds.timer.Reset(time.Until(at))
	}
}

func (ds *deadlines) ring() {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	ds.armed = time.Time{}
	for now := time.Now(); len(ds.queue) > 0 && !ds.queue[0].at.After(now); {
		go heap.Pop(&ds.queue).(*deadline).owner.expire()
	}
	if len(ds.queue) > 0 {
		ds.arm(ds.queue[0].at)
	}
}

func (ds *deadlines) close() {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	if ds.closed = true; ds.timer != nil {
		ds.timer.Stop()
	}
}

// deadlineQueue is a heap, with the earliest first.
type deadlineQueue []*deadline

func (q deadlineQueue) Len() int           { return len(q) }
func (q deadlineQueue) Less(i, j int) bool { return q[i].at.Before(q[j].at) }

func (q deadlineQueue) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].place, q[j].place = i+1, j+1
}

func (q *deadlineQueue) Push(d any) {
	*q = append(*q, d.(*deadline))
	d.(*deadline).place = len(*q)
}

func (q *deadlineQueue) Pop() any {
	last := len(*q) - 1
	d := (*q)[last]
	(*q)[last], *q, d.place = nil, (*q)[:last], 0
	return d
}
