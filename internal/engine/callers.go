package engine

import (
	"slices"
	"sync"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

// A reply is a message, or a *value.Fault, or the reason why there is neither.
type reply struct {
	message *value.Message
	err     error
}

// A caller awaits the reply to a request.
type caller struct {
	request string
	// tell is called at most once, and must not block.
	tell func(reply)
	// instance has taken the request, unless it is 0.
	instance store.ID
}

// callers has everyone who awaits a reply from this engine. A request has
// several if its message was repeated.
type callers struct {
	mu        sync.Mutex
	byRequest map[string][]*caller
	accepting map[string]chan struct{} // by receipt key
}

func (cs *callers) init() {
	cs.byRequest = map[string][]*caller{}
	cs.accepting = map[string]chan struct{}{}
}

func (cs *callers) add(request string, tell func(reply)) *caller {
	c := &caller{request: request, tell: tell}
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.byRequest[request] = append(cs.byRequest[request], c)
	return c
}

func (cs *callers) remove(c *caller) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if rest := slices.DeleteFunc(cs.byRequest[c.request], func(o *caller) bool { return o == c }); len(rest) > 0 {
		cs.byRequest[c.request] = rest
	} else {
		delete(cs.byRequest, c.request)
	}
}

// reply hands over committed replies. One that no one here awaits is dropped.
func (cs *callers) reply(replies []vm.Reply) {
	for _, r := range replies {
		if r.Fault != nil {
			cs.tell(r.Request, reply{err: r.Fault})
		} else {
			cs.tell(r.Request, reply{message: r.Message})
		}
	}
}

func (cs *callers) tell(request string, r reply) {
	cs.mu.Lock()
	waiting := cs.byRequest[request]
	delete(cs.byRequest, request)
	cs.mu.Unlock()
	for _, c := range waiting {
		c.tell(r)
	}
}

// taken notes which instance has a request.
func (cs *callers) taken(request string, by store.ID) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for _, c := range cs.byRequest[request] {
		c.instance = by
	}
}

// abandon gives err to all whose request is with an instance.
func (cs *callers) abandon(instance store.ID, err error) {
	var requests []string
	cs.mu.Lock()
	for request, waiting := range cs.byRequest {
		if waiting[0].instance == instance {
			requests = append(requests, request)
		}
	}
	cs.mu.Unlock()
	for _, request := range requests {
		cs.tell(request, reply{err: err})
	}
}

// exclude waits until no other message with a receipt key is being accepted,
// and keeps others out until release is called.
func (cs *callers) exclude(key string) (release func()) {
	mine := make(chan struct{})
	cs.mu.Lock()
	ahead := cs.accepting[key]
	cs.accepting[key] = mine
	cs.mu.Unlock()
	if ahead != nil {
		<-ahead
	}
	return func() {
		cs.mu.Lock()
		defer cs.mu.Unlock()
		if cs.accepting[key] == mine {
			delete(cs.accepting, key)
		}
		close(mine)
	}
}
