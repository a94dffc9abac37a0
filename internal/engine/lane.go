package engine

import (
	"sync"
	"sync/atomic"
)

// lanes bound the calls that are out to each partner. A queued call costs no
// goroutine.
type lanes struct {
	width  int
	queued atomic.Int64
	// simulation, unless nil, takes the calls and makes them one at a time.
	simulation *Simulation

	mu        sync.Mutex
	byPartner map[partner]*lane
	// byProcess splits queued by name, as a call may outlast its version's deployment.
	byProcess map[string]int64
	// lingering is the lane that fell idle last. It is kept, as a lone instance
	// would otherwise make a lane for each call.
	lingering *lane
}

// A partner is an address or, for want of one, a port of a deployment. Each host
// has lanes of its own.
type partner struct {
	address, host string
	deployment    *deployment
	port          int
}

type lane struct {
	partner partner
	senders int
	queue   []*call
}

func (ls *lanes) init(width int) {
	ls.width, ls.byPartner, ls.byProcess = width, map[partner]*lane{}, map[string]int64{}
}

// admit reports whether a call is to be sent now. Otherwise it is queued.
func (ls *lanes) admit(c *call) bool {
	if ls.simulation != nil {
		ls.simulation.queue(c)
		return false
	}
	p := partner{address: c.deployment.Address(c.Call), host: c.Host}
	if p.address == "" {
		p.deployment, p.port = c.deployment, c.Port.Index
	}
	ls.mu.Lock()
	defer ls.mu.Unlock()
	l := ls.byPartner[p]
	if l == nil {
		l = &lane{partner: p}
		ls.byPartner[p] = l
	}
	if c.lane = l; l.senders >= ls.width && !c.recovery().Unqueued {
		l.queue = append(l.queue, c)
		ls.count(c, 1)
		return false
	}
	l.senders++
	return true
}

// next returns the call that takes the place of one that was sent, or nil.
func (ls *lanes) next(sent *call) *call {
	l := sent.lane
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if len(l.queue) == 0 {
		if l.senders--; l.senders == 0 && l != ls.lingering {
			if old := ls.lingering; old != nil && old.senders == 0 {
				delete(ls.byPartner, old.partner)
			}
			ls.lingering = l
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
	ls.byProcess[c.deployment.name] += n
}

// full reports whether a process, in all its versions, has at least limit calls queued.
func (ls *lanes) full(process string, limit int) bool {
	if ls.queued.Load() < int64(limit) {
		return false // which spares most starts the lock
	}
	ls.mu.Lock()
	defer ls.mu.Unlock()
	return ls.byProcess[process] >= int64(limit)
}
