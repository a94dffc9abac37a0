package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/trace"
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

// A share is a message as one process at a shared endpoint gets it.
type share struct {
	family  family
	message *message
	in      Inbound
}

// deliverShared gives a message to each process that can take it. The first of
// those answers the caller, and gets it last: its receipt shows that all have it.
// Receipts go before routing, as who can take a message, and who is first, may
// have changed by the time that it is repeated.
func (e *Engine) deliverShared(ctx context.Context, in Inbound, routes [][]*vm.Route) (*value.Message, error) {
	var takers []share
	var copied *share // by an attempt that was cut short
	var refused error
	for _, in.Routes = range routes {
		f, m, err := e.open(in)
		if err == nil && in.Divert {
			err = e.awaited(f, m)
		}
		takes := err == nil
		if errors.Is(err, ErrUnroutable) {
			m = &message{content: in.Message}
		} else if !takes && !errors.Is(err, ErrUnmatched) {
			return nil, err
		}
		caller, err := f.caller(ctx)
		if err != nil {
			if takes {
				refused = cmp.Or(refused, err)
			}
			continue
		}
		m.trace, m.watch = trace.From(ctx), watchOf(ctx)
		if in.ID != "" && len(f.versions) > 0 {
			e.giveReceipts(m, f, caller, in)
		}
		switch whole, err := e.recall(m); {
		case err != nil:
			return nil, err
		case whole:
			return e.submit(ctx, f, m, in)
		case m.repeat:
			copied = &share{f, m, in}
		case takes:
			takers = append(takers, share{f, m, in})
		}
	}
	switch {
	case refused != nil:
		return nil, refused
	case len(takers) > 0:
		return e.deliverEach(ctx, takers[0], takers[1:])
	case copied != nil: // It has had an effect, so it is neither refused nor diverted.
		return e.submit(ctx, copied.family, copied.message, copied.in)
	}
	in.Routes = routes[0]
	return e.Deliver(ctx, in)
}

// recall makes m a repeat if its process has taken it before, and reports whether
// the process that was to answer has too.
func (e *Engine) recall(m *message) (whole bool, err error) {
	r, err := e.earlierReceipt(m)
	if r == nil {
		return false, err
	}
	digest, replyKey := splitDigest(r)
	if !m.hasDigest(digest) {
		return false, ErrReusedID
	}
	if m.repeatOf(cmp.Or(replyKey, r.Key)); replyKey != "" {
		r, err = e.findReceipt(replyKey)
	}
	return r != nil && len(r.Digest) == digestSize, err
}

func (e *Engine) deliverEach(ctx context.Context, answering share, copies []share) (*value.Message, error) {
	for _, s := range copies {
		if r := answering.message.receipt; r != nil {
			s.message.copyOf(r)
		}
		s.in.unanswered = true
		if _, err := e.deliver(ctx, s.family, s.message, s.in); err != nil {
			return nil, err
		}
	}
	return e.deliver(ctx, answering.family, answering.message, answering.in)
}

// shareLocal is deliverShared for a call to processes of this engine. It delivers
// the copies, and returns the routes of the process that is to answer. If the call
// is a repeat, no process is to take it again.
func (e *Engine) shareLocal(ctx context.Context, c *call) (answering []*vm.Route, repeat bool, err error) {
	first, others := e.byProcess(c.routes)
	if len(others) == 0 {
		return first, false, nil
	}
	taken := func(key string) (found bool, err error) {
		err = e.persist(ctx, func() error {
			r, err := e.findReceipt(key)
			found = r != nil
			return err
		})
		return found, err
	}
	if whole, err := taken(c.key()); whole || err != nil {
		return first, whole, err
	}
	for _, own := range slices.Insert(others, 0, first) {
		f, m, err := e.open(Inbound{Routes: own, Message: c.Message})
		if err != nil && !errors.Is(err, ErrUnroutable) {
			return nil, false, err
		}
		if len(f.versions) == 0 {
			continue
		}
		takes, key := err == nil, c.key()+":"+f.versions[0].name
		switch copied, err := taken(key); {
		case err != nil:
			return nil, false, err
		case copied || !takes:
			repeat = repeat || copied
			continue
		case answering == nil:
			answering = own
			continue
		}
		m.trace, m.receipt = c.trace, &store.Receipt{Key: key, Expires: e.now().Add(config.Retention)}
		if err = e.persist(ctx, func() error { return e.stamp(m, false) }); err == nil {
			err = e.persist(ctx, func() error { return e.acceptAnew(f, m) })
		}
		if err != nil {
			return nil, false, err
		}
	}
	if answering == nil {
		return first, repeat, nil
	}
	return answering, false, nil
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
	if r, err := e.earlierReceipt(m); r != nil || err != nil {
		return err
	}
	return ErrUnmatched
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
