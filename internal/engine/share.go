package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

// ErrUnmatched refuses a message that asks for that, as it is for no live instance
// and starts none. It has had no effect.
var ErrUnmatched = errors.New("the message matches no instance, and starts none")

// byProcess splits the routes of a shared endpoint, which lie process by process,
// into those of the first and those of each other.
func (e *Engine) byProcess(routes []*vm.Route) (first []*vm.Route, others [][]*vm.Route) {
	if len(routes) < 2 {
		return routes, nil
	}
	e.catalog.mu.RLock()
	defer e.catalog.mu.RUnlock()
	if e.catalog.names[routes[0]] == e.catalog.names[routes[len(routes)-1]] {
		return routes, nil
	}
	for len(routes) > 0 {
		n := 1
		for n < len(routes) && e.catalog.names[routes[n]] == e.catalog.names[routes[0]] {
			n++
		}
		others, routes = append(others, routes[:n]), routes[n:]
	}
	return others[0], others[1:]
}

// deliverShared gives a message to each process that can take it. The first of
// those answers the caller.
func (e *Engine) deliverShared(ctx context.Context, in Inbound, routes [][]*vm.Route) (*value.Message, error) {
	var answering []*vm.Route
	for _, own := range routes {
		twin := in
		twin.Routes, twin.unanswered = own, true
		f, m, err := e.open(twin)
		if err == nil && in.Divert {
			err = e.awaited(f, m)
		}
		switch {
		case errors.Is(err, ErrUnroutable), errors.Is(err, ErrUnmatched):
			continue
		case err == nil && answering == nil:
			answering = own
		case err == nil:
			_, err = e.Deliver(ctx, twin)
		}
		if err != nil {
			return nil, err
		}
	}
	if in.Routes = answering; answering == nil {
		in.Routes = routes[0]
	}
	return e.Deliver(ctx, in)
}

// shareLocal is deliverShared for a call to processes of this engine.
func (e *Engine) shareLocal(ctx context.Context, c *call) (answering []*vm.Route, err error) {
	first, others := e.byProcess(c.routes)
	if len(others) == 0 {
		return first, nil
	}
	for _, own := range slices.Insert(others, 0, first) {
		f, m, err := e.open(Inbound{Routes: own, Message: c.Message})
		switch {
		case errors.Is(err, ErrUnroutable):
			continue
		case err != nil:
			return nil, err
		case answering == nil:
			answering = own
			continue
		}
		m.trace, m.receipt = c.trace, &store.Receipt{Key: c.key() + ":" + f.versions[0].name, Expires: e.now().Add(config.Retention)}
		if err = e.persist(ctx, func() error { return e.stamp(m, false) }); err == nil {
			err = e.persist(ctx, func() error { return e.acceptAnew(f, m) })
		}
		if err != nil {
			return nil, err
		}
	}
	if answering == nil {
		return first, nil
	}
	return answering, nil
}

// broadcast gives a copy of m to every instance that listens for it but the
// oldest, which is left for m itself, with its request and its receipt.
func (e *Engine) broadcast(f family, m *message) error {
	oldest := true
	for _, d := range f.stores() {
		var all []store.ID
		for _, to := range m.To {
			ids, err := d.backend.store.Listening(context.Background(), d.process, to)
			if err != nil {
				return d.backend.failed("list listeners", err)
			}
			all = append(all, ids...)
		}
		if len(all) == 0 {
			continue
		}
		first := all[0]
		slices.Sort(all)
		for _, id := range slices.Compact(all) {
			if oldest && id == first {
				continue
			}
			twin := &message{Message: m.Message, content: m.content, trace: m.trace}
			twin.Request, twin.Start, twin.Claims, twin.fleeting = "", "", nil, true
			if err := e.perform(d.backend, id, job{messages: []*message{twin}}).err; errors.Is(err, ErrStore) {
				return err
			}
		}
		oldest = false
	}
	return nil
}

// stores returns one version for each store that the family has instances in.
func (f family) stores() []*deployment {
	var found []*deployment
	for _, d := range f.versions {
		if !slices.ContainsFunc(found, func(other *deployment) bool { return other.backend == d.backend }) {
			found = append(found, d)
		}
	}
	return found
}

// awaited returns ErrUnmatched unless m starts an instance, was accepted before,
// or is for a live instance: one that listens for it, or has had one of its keys.
func (e *Engine) awaited(f family, m *message) error {
	if m.Start != "" {
		return nil
	}
	ctx := context.Background()
	for _, d := range f.stores() {
		s := d.backend.store
		listener, ready, err := s.Lookup(ctx, d.process, m.To)
		found := listener != 0 || ready
		for _, r := range [...]*store.Receipt{m.receipt, m.alias} {
			if err == nil && !found && r != nil {
				found, err = hasReceipt(ctx, s, r.Key)
			}
		}
		for _, to := range m.To {
			if key := vm.FirstKey(to.Key); err == nil && !found && key != "" {
				found, err = hasLive(ctx, s, store.Key{Process: d.process, Text: key})
			}
		}
		if err != nil {
			return d.backend.failed("look for an instance", err)
		}
		if found {
			return nil
		}
	}
	return ErrUnmatched
}

func hasReceipt(ctx context.Context, s store.Store, key string) (bool, error) {
	_, err := s.Receipt(ctx, key)
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

func hasLive(ctx context.Context, s store.Store, key store.Key) (bool, error) {
	for after := store.ID(0); ; {
		ids, err := s.Find(ctx, key, after, config.SweepBatch)
		if err != nil || len(ids) == 0 {
			return false, err
		}
		for _, after = range ids {
			if row, err := s.Instance(ctx, after); err == nil && !row.Status.Ended() {
				return true, nil
			} else if err != nil && !errors.Is(err, store.ErrNotFound) {
				return false, err
			}
		}
	}
}
