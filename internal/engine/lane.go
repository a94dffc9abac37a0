package engine

import (
	"sync"
	"sync/atomic"
)

// lanes bound the calls that are out to each partner. A queued call costs no
// goroutine.
type lanes struct {
	width  int
	send   func(*call)
	queued atomic.Int64
	// simulation, unless nil, takes the calls and makes them one at a time.
	simulation *Simulation

	mu        sync.Mutex
	byPartner map[partner]*lane
}

// A partner is an address or, for want of one, a port of a deployment.
type partner struct {
	address    string
	deployment *deployment
	port       int
}

type lane struct {
	senders int
	queue   []*call
}

func (ls *lanes) init(width int, send func(*call)) {
	ls.width, ls.send, ls.byPartner = width, send, map[partner]*lane{}
}

func (ls *lanes) add(c *call) {
	if ls.simulation != nil {
		ls.simulation.queue(c)
		return
	}
	p := partner{address: c.deployment.Address(c.Call)}
	if p.address == "" {
		p.deployment, p.port = c.deployment, c.Port.Index
	}
	ls.mu.Lock()
	defer ls.mu.Unlock()
	l := ls.byPartner[p]
	if l == nil {
		l = &lane{}
		ls.byPartner[p] = l
	}
	if l.senders >= ls.width && !c.recovery().Unqueued {
		l.queue = append(l.queue, c)
		ls.count(c, 1)
		return
	}
	l.senders++
	go func() {
		for ; c != nil; c = ls.next(p, l) {
			ls.send(c)
		}
	}()
}

// next returns the call that a sender takes next, or nil to retire the sender.
func (ls *lanes) next(p partner, l *lane) *call {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if len(l.queue) == 0 {
		if l.senders--; l.senders == 0 {
			delete(ls.byPartner, p)
		}
		return nil
	}
	c := l.queue[0]
	l.queue[0], l.queue = nil, l.queue[1:]
	ls.count(c, -1)
	return c
}

func (ls *lanes) count(c *call, n int64) {
	ls.queued.Add(n)
	c.deployment.queued.Add(n)
}
