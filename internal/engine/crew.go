package engine

import "sync"

// A task is an instance whose turns are to be taken, or a call that its lane has
// admitted. The zero task is none.
type task struct {
	instance *instance
	call     *call
}

// carryOut does a task, and whatever follows from it in a straight line: the step
// that takes a call's answer, and the first call of that step. So a sequence of
// invokes stays on one goroutine, and waits for no other to be scheduled.
func (e *Engine) carryOut(t task) {
	for t != (task{}) {
		if t.call != nil {
			t = e.sendCall(t.call)
		} else {
			t = task{call: e.takeTurns(t.instance)}
		}
	}
}

// A crew gives each task a goroutine at once. It keeps some that have finished, as
// a new one spends longer growing its stack than a step takes.
type crew struct {
	do func(task)

	mu     sync.Mutex
	idle   []chan task // the latest last
	closed bool
}

const maxIdleWorkers = 64

func (c *crew) start(t task) {
	c.mu.Lock()
	last := len(c.idle) - 1
	if last < 0 {
		c.mu.Unlock()
		go c.work(t)
		return
	}
	worker := c.idle[last]
	c.idle = c.idle[:last]
	c.mu.Unlock()
	worker <- t
}

func (c *crew) work(first task) {
	c.do(first)
	for tasks := make(chan task, 1); c.rest(tasks); {
		c.do(<-tasks)
	}
}

// rest reports whether a worker is to wait for another task.
func (c *crew) rest(worker chan task) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed || len(c.idle) == maxIdleWorkers {
		return false
	}
	c.idle = append(c.idle, worker)
	return true
}

func (c *crew) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, worker := range c.idle {
		close(worker)
	}
	c.idle, c.closed = nil, true
}
