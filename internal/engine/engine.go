package engine

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/store/memory"
)

// Engine runs processes. It is safe for concurrent use.
type Engine struct {
	options Options
	log     *slog.Logger
	// ctx ends as the engine begins to close.
	ctx  context.Context
	stop context.CancelFunc

	// backends has the durable one, if there is one, and then that in memory.
	backends []*backend
	catalog  catalog
	ids      idSource
	arrivals arrivalClock
	callers  callers
	lanes    lanes
	table    table

	crew      crew
	deadlines deadlines
	waiters   sync.Pool // of *waiter

	hosts    Hosts // nil for none
	volatile bool

	dispatcher dispatcher
	meter      Meter // nil for none
	observer   atomic.Pointer[func(Attempt)]

	pending atomic.Int64 // incoming messages that are not yet committed
	// cores is held to continue an instance that has spent its budget, so that
	// endless loops, however many, leave other goroutines their share.
	cores chan struct{}

	// work counts all that may use a store. gate orders its additions and Close.
	work sync.WaitGroup
	gate sync.RWMutex
	// closed is closed when nothing is left running.
	closed    chan struct{}
	closeOnce sync.Once
}

// New returns an engine with no processes. It must be closed.
func New(o Options) *Engine {
	cluster, shared := o.Store.(store.Cluster)
	if shared {
		o.Poll = cmp.Or(o.Poll, config.ClusterPoll)
	}
	o = o.withDefaults()
	e := &Engine{
		options: o,
		log:     o.Logger,
		cores:   make(chan struct{}, runtime.GOMAXPROCS(0)),
		closed:  make(chan struct{}),
	}
	e.ctx, e.stop = context.WithCancel(context.Background())
	if o.Store != nil {
		e.backends = append(e.backends, newBackend(o.Store, true, e.log))
	}
	e.backends = append(e.backends, newBackend(memory.New(), false, e.log))
	if shared {
		e.backends[0].node = newNode(e, e.backends[0], cluster)
	}
	e.ids.store = e.backends[0].store
	e.catalog.init()
	e.callers.init()
	e.dispatcher.init()
	e.lanes.init(o.PartnerConcurrency)
	e.crew.do = e.carryOut
	e.table.init(o.CacheInstances, func(b *backend, id store.ID) { e.send(b, id, mail{}) })
	if o.Simulation != nil {
		o.Simulation.attach(e)
	}
	return e
}

// Start rebuilds the versions that have live instances and are not served,
// and sets timers, early messages and unanswered calls going. Call it once,
// after the first Serve and before Deliver. Its cost does not grow with
// the number of instances.
func (e *Engine) Start(ctx context.Context) error {
	if err := e.placeListeners(ctx); err != nil {
		return fmt.Errorf("starting the engine: %w", err)
	}
	for _, b := range e.backends {
		if err := e.rebuildLive(ctx, b); err != nil {
			return fmt.Errorf("starting the engine: %w", err)
		}
	}
	if s := e.options.Simulation; s != nil {
		s.takeListeners()
		return nil // It does the work of the sweeps and the couriers.
	}
	if n := e.backends[0].node; n != nil {
		if err := n.join(ctx); err != nil {
			return fmt.Errorf("joining the cluster: %w", err)
		}
	}
	for _, b := range e.backends {
		e.spawn(func() {
			// A message that came before an alarm fell due must get there first.
			inbox := newInboxSweep(e, b)
			inbox.once(inbox.round)
			e.spawn(func() { e.sweepTimers(b) })
			inbox.run(inbox.round)
		})
		if b.node == nil {
			e.spawn(func() { e.resendCalls(b) })
		}
		e.spawn(func() { e.purgeReceipts(b) })
		e.spawn(func() { e.sweepAged(b) })
		e.spawn(func() { e.sweepOvergrown(b) })
	}
	e.dispatcher.start()
	return nil
}

// Close refuses new work, finishes the steps under way, and releases callers
// who still await a reply. Calls that are out are cancelled, and the next engine
// on the store sends them again. Listeners get a moment to catch up. Once it has
// returned nil, the store may be closed.
func (e *Engine) Close(ctx context.Context) error {
	e.closeOnce.Do(func() {
		e.gate.Lock()
		e.stop()
		e.gate.Unlock()
		e.interruptCalls()
		go func() {
			e.work.Wait()
			for _, b := range e.backends {
				b.close()
			}
			e.crew.close()
			e.deadlines.close()
			close(e.closed)
		}()
	})
	if n := e.backends[0].node; n != nil {
		defer n.resign()
	}
	select {
	case <-e.closed:
		e.dispatcher.stop(ctx)
		for _, b := range e.backends {
			b.released.Store(true)
		}
		return nil
	case <-ctx.Done():
		e.dispatcher.abort()
		return fmt.Errorf("closing the engine: %w", ctx.Err())
	}
}

// Closed reports whether Close has let go of the stores. Until then they can be
// read, as listeners that catch up may need to.
func (e *Engine) Closed() bool { return e.backends[0].released.Load() }

// enter reports false if the engine is closing. Otherwise Close waits for leave.
func (e *Engine) enter() bool {
	e.gate.RLock()
	defer e.gate.RUnlock()
	if e.ctx.Err() != nil {
		return false
	}
	e.work.Add(1)
	return true
}

func (e *Engine) leave() { e.work.Done() }

// spawn runs f in a goroutine that Close waits for, unless the engine is closing.
func (e *Engine) spawn(f func()) {
	if e.enter() {
		go func() {
			defer e.leave()
			f()
		}()
	}
}
