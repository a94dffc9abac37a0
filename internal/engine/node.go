package engine

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
)

// A node is an engine's part in a cluster. An engine whose store is its own has
// none, and runs nothing of this file or of notice.go.
type node struct {
	*Engine
	store.Cluster
	backend *backend
	// suffix ends the id of each request whose caller waits here.
	suffix string
	// orphans is rung when nodes have come or gone, and arranged when versions have.
	orphans, arranged alarm
	// resign gives up the lease, if there is one.
	resign func()
}

func newNode(e *Engine, b *backend, c store.Cluster) *node {
	n := &node{Engine: e, Cluster: c, backend: b, suffix: nodeMark + strconv.FormatInt(int64(c.Node()), 36), resign: func() {}}
	n.orphans.init()
	n.arranged.init()
	return n
}

// join takes a lease, and keeps it until resign. It outlasts the engine's other
// work, as listeners need it to catch up.
func (n *node) join(ctx context.Context) error {
	if err := n.Join(ctx, config.Lease); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { n.keepLease(ctx) })
	n.resign = sync.OnceFunc(func() {
		stop()
		running.Wait()
		if err := n.Leave(context.Background()); err != nil {
			_ = n.backend.failed("leave the cluster", err) // The lease will run out instead.
		}
	})
	n.spawn(n.adoptCalls)
	if n.options.Follow != nil {
		n.spawn(n.followVersions)
	}
	return nil
}

// keepLease renews the lease, and takes notices in between.
func (n *node) keepLease(ctx context.Context) {
	for cutOff := false; ctx.Err() == nil; {
		next := time.Now().Add(config.Lease / config.LeaseRenewals)
		err := n.renew(ctx)
		if err == nil && cutOff {
			n.log.Info("the node is in touch with the store again")
			cutOff = false
		}
		for more := err == nil; more; more = err == nil && time.Now().Before(next) {
			var notices [][]byte
			notices, err = n.Receive(ctx, next)
			for _, data := range notices {
				n.heed(data)
			}
		}
		if err != nil && ctx.Err() == nil {
			if !cutOff {
				n.log.Error("the node has lost touch with the store, and keeps trying", "error", err)
			}
			cutOff = true
			pause(ctx, failurePause)
		}
	}
}

func (n *node) renew(ctx context.Context) error {
	changed, err := n.Renew(ctx)
	if errors.Is(err, store.ErrEvicted) {
		n.log.Warn("the node was silent for longer than its lease; others have taken over its work, and it joins again", "lease", config.Lease)
		n.disownCalls()
		changed, err = true, n.Join(ctx, config.Lease)
	}
	if changed {
		n.orphans.ring()
		n.backend.inbox.ring()
		n.backend.timers.ring()
	}
	return err
}

// A duty is what the cluster asks of an instance's next turn.
type duty struct {
	// adopt has all its calls sent from here, and disown none that are under way.
	adopt, disown bool
	// yield has it wait first, as another node cannot get a step in.
	yield time.Duration
}

// adoptCalls sends the calls of nodes that are gone.
func (n *node) adoptCalls() {
	for n.Leased(n.ctx) == nil {
		var ids []store.ID
		if n.lanes.queued.Load() < int64(n.options.MaxQueuedCalls) {
			var err error
			if ids, err = n.Adopt(context.Background(), config.SweepBatch); err != nil {
				_ = n.backend.failed("adopt calls", err)
			}
		}
		// An instance that cannot be loaded now tries again by itself.
		n.assign(ids, duty{adopt: true})
		if len(ids) < config.SweepBatch {
			select {
			case <-n.orphans.rung:
			case <-time.After(config.ClusterPoll):
			case <-n.ctx.Done():
				return
			}
		}
	}
}

// disownCalls ends the calls that were made under a lease that is lost. It must
// be over before there is a new one, or it could end a call that no one adopts.
func (n *node) disownCalls() {
	var ids []store.ID
	n.table.mu.Lock()
	for id, in := range n.table.instances {
		if in.backend == n.backend && (in.running || len(in.calls) > 0) {
			ids = append(ids, id)
		}
	}
	n.table.mu.Unlock()
	n.assign(ids, duty{disown: true})
}

// assign gives instances a duty, and waits until each has had its turn.
func (n *node) assign(ids []store.ID, d duty) {
	var pending sync.WaitGroup
	for _, id := range ids {
		pending.Add(1)
		if !n.send(n.backend, id, mail{jobs: []job{{resend: true, duty: d, done: func(result) { pending.Done() }}}}) {
			pending.Done()
		}
	}
	pending.Wait()
}

// prepare does a turn's duties, and drops a cached state that another node has
// moved on from. For alarms and answers that is rare, and left to the commit.
func (n *node) prepare(t *turn) error {
	in := t.in
	var yield time.Duration
	for _, j := range t.jobs {
		if j.duty.disown {
			in.withdrawAll()
		}
		in.adopting, yield = in.adopting || j.duty.adopt, max(yield, j.duty.yield)
	}
	if yield > 0 {
		pause(n.ctx, yield)
	}
	if in.state != nil && !slices.ContainsFunc(t.jobs, func(j job) bool { return j.resend || j.operator || len(j.messages) > 0 }) {
		return nil
	}
	if t.read = time.Now(); in.state == nil {
		return nil
	}
	row, err := n.backend.store.Instance(context.Background(), in.id)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return n.backend.failed("read an instance", err)
	}
	if row.Version != in.row.Version {
		in.state = nil
	}
	return nil
}

// The bounds of how long a node asks another to hold back.
const (
	minYield = 10 * time.Millisecond
	maxYield = time.Second
)

// contend follows a step that conflicted. A node that steps an instance without
// a break would win every race, so it is asked to pause for long enough. A message
// from a caller needs no such help: it goes to the inbox.
func (n *node) contend(t *turn) {
	if t.read.IsZero() || slices.ContainsFunc(t.jobs, func(j job) bool { return len(j.messages) > 0 && !j.messages[0].fromInbox() }) {
		return
	}
	word := notice{kind: changedNotice, instance: t.in.id, yield: min(minYield+2*time.Since(t.read), maxYield)}
	// If this fails, so will the next step.
	_ = n.backend.commit(&store.Change{Notices: []store.Notice{{Instance: t.in.id, Data: word.encode()}}})
}
