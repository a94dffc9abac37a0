package vm

import (
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/value"
)

// KeyState is all that an instance has to do with one correlation key, as of
// the end of a step. It replaces whatever was said of that key before.
type KeyState struct {
	Key string
	// Held says that a live scope has initiated a correlation set with the key.
	Held bool
	// Indexed says that the instance had the key at some time in this step, and
	// so should be found by it from now on, even after it has ended.
	Indexed bool
	// Listening has the IDs of the routes on which the instance takes messages
	// with the key. Messages that are waiting for them can be delivered now.
	Listening []string
}

type keyEntry struct {
	text    string
	holds   int
	routes  []*routeListens
	dirty   bool // it is in State.changedKeys
	indexed bool // in this step
	known   bool // the last step left it held or listened for
}

type routeListens struct {
	route *Route
	waits list[wait]
}

func (k *keyEntry) listens(r *Route) *list[wait] {
	for _, l := range k.routes {
		if l.route == r {
			return &l.waits
		}
	}
	return nil
}

// key returns the entry of a key that is about to change.
func (s *State) key(text string) *keyEntry {
	k := s.keys[text]
	if k == nil {
		if s.keys == nil {
			s.keys = map[string]*keyEntry{}
		}
		k = &keyEntry{text: text}
		s.keys[text] = k
	}
	s.changed(k)
	return k
}

func (s *State) changed(k *keyEntry) {
	if !k.dirty {
		k.dirty = true
		s.changedKeys = append(s.changedKeys, k)
	}
}

// Hold writes a key slot that is unset. The instance holds the key until the
// slot's frame ends.
func (x *Execution) Hold(slot *Slot, key string) {
	s := x.state
	x.Set(slot, value.Text(key))
	k := s.key(key)
	k.holds++
	k.indexed = true

	var moved []*wait
	for w := range s.loose.all() {
		if w.x.site.node.(Receiver).Key(w.x, w.tag) != w.key {
			moved = append(moved, w)
		}
	}
	for _, w := range moved {
		s.cancel(w)
		w.x.Listen(w.tag, w.route)
	}
}

// Holders returns how many key slots of the instance have a key.
func (x *Execution) Holders(key string) int {
	if k := x.state.keys[key]; k != nil {
		return k.holds
	}
	return 0
}

// Index lets operators find the instance by a key that it does not hold.
func (x *Execution) Index(key string) { x.state.key(key).indexed = true }

func (s *State) releaseKeys(x *Execution) { s.countHolds(x, -1) }

func (s *State) countHolds(x *Execution, delta int) {
	for _, slot := range x.site.Layout.byKind[KeySlot] {
		if v := x.slots[slot.index]; v.IsSet() {
			s.key(v.Text()).holds += delta
		}
	}
}

func (s *State) subscribe(w *wait) {
	if w.key.Loose {
		s.loose.push(&w.loose, w)
	}
	if w.key.Mute {
		return
	}
	k := s.key(w.key.Text)
	if k.listens(w.route) == nil {
		k.routes = append(k.routes, &routeListens{route: w.route})
	}
	k.listens(w.route).push(&w.queued, w)
}

func (s *State) unsubscribe(w *wait) {
	w.loose.leave()
	if !w.key.Mute {
		w.queued.leave()
		s.key(w.key.Text)
	}
}

// listensChanged has every key that is listened for reported again.
func (s *State) listensChanged() {
	for _, k := range s.keys {
		if len(k.routes) > 0 {
			s.changed(k)
		}
	}
}

// flushKeys returns the keys that changed, in order, leaving out those that
// came and went unseen.
func (s *State) flushKeys() []KeyState {
	var states []KeyState
	for _, k := range s.changedKeys {
		k.routes = slices.DeleteFunc(k.routes, func(l *routeListens) bool { return l.waits.len == 0 })
		state := KeyState{Key: k.text, Held: k.holds > 0, Indexed: k.indexed}
		if s.status == Running {
			for _, l := range k.routes {
				state.Listening = append(state.Listening, l.route.ID)
			}
			slices.Sort(state.Listening)
		}
		live := state.Held || len(k.routes) > 0
		if live || k.known || k.indexed {
			states = append(states, state)
		}
		k.dirty, k.indexed, k.known = false, false, live
		if !live {
			delete(s.keys, k.text)
		}
	}
	s.changedKeys = nil
	slices.SortFunc(states, func(a, b KeyState) int { return strings.Compare(a.Key, b.Key) })
	return states
}
