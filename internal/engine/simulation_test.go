package engine_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

var seeds = flag.Int("seeds", 20, "how many simulations to run")

// dice are seeded, but the scheduler decides who throws them when.
type dice struct {
	mu   sync.Mutex
	rand *rand.Rand
}

func (d *dice) below(n int) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.rand.IntN(n)
}

// pause mostly takes no time, so that goroutines really race.
func (d *dice) pause() {
	if d.below(3) == 0 {
		time.Sleep(time.Duration(d.below(20)) * time.Millisecond)
	}
}

// A life is one engine's view of the store, in which any call may fail, and
// which may end before or after any call.
type life struct {
	store.Store
	*dice
	risky   *atomic.Bool
	crashed atomic.Bool
}

// fails decides whether something goes wrong at this point.
func (l *life) fails() bool {
	if l.risky.Load() && l.below(150) == 0 {
		l.crashed.Store(true)
	}
	return l.crashed.Load() || l.risky.Load() && l.below(25) == 0
}

func read[T any](l *life, result T, err error) (T, error) {
	if l.pause(); l.fails() { // The pause lets what was read go stale.
		var none T
		return none, errDisk
	}
	return result, err
}

func (l *life) Commit(ctx context.Context, changes []*store.Change) ([]store.Outcome, error) {
	if l.pause(); l.fails() {
		return nil, []error{errDisk, store.ErrUnknownOutcome}[l.below(2)]
	}
	outcomes, err := l.Store.Commit(ctx, changes)
	if l.pause(); l.fails() {
		return nil, store.ErrUnknownOutcome
	}
	return outcomes, err
}

func (l *life) Load(ctx context.Context, id store.ID) (store.Record, error) {
	r, err := l.Store.Load(ctx, id)
	return read(l, r, err)
}

func (l *life) Lookup(ctx context.Context, p store.ProcessID, to []store.Address) (store.ID, bool, error) {
	id, ready, err := l.Store.Lookup(ctx, p, to)
	id, err = read(l, id, err)
	return id, ready, err
}

func (l *life) Due(ctx context.Context, now time.Time, limit int, except []store.DeploymentID) ([]store.ID, time.Time, error) {
	due, next, err := l.Store.Due(ctx, now, limit, except)
	due, err = read(l, due, err)
	return due, next, err
}

func (l *life) Calling(ctx context.Context, after store.ID, limit int) ([]store.ID, error) {
	ids, err := l.Store.Calling(ctx, after, limit)
	return read(l, ids, err)
}

func (l *life) Ready(ctx context.Context, limit int) ([]store.Key, error) {
	keys, err := l.Store.Ready(ctx, limit)
	return read(l, keys, err)
}

func (l *life) Heads(ctx context.Context, k store.Key) ([]store.Head, error) {
	heads, err := l.Store.Heads(ctx, k)
	return read(l, heads, err)
}

func (l *life) Queue(ctx context.Context, k store.Key, route string, limit, maxBytes int) ([]store.Message, error) {
	queue, err := l.Store.Queue(ctx, k, route, limit, maxBytes)
	return read(l, queue, err)
}

func (l *life) Receipt(ctx context.Context, key string) (store.Receipt, error) {
	r, err := l.Store.Receipt(ctx, key)
	return read(l, r, err)
}

// A simulation has clients talk to instances through engines that keep failing.
type simulation struct {
	*rig
	dice
	risky atomic.Bool
	nodes []atomic.Pointer[engine.Engine]

	mu      sync.Mutex
	callIDs map[string]string // by the text of the call
}

const (
	simulatedKeys = 6
	writersPerKey = 2
	putsPerWriter = 6
)

func TestSimulation(t *testing.T) {
	for seed := range *seeds {
		kind := encoded
		if seed%10 < 2 {
			kind = onSQLite
		}
		t.Run(strconv.Itoa(seed), func(t *testing.T) { onKinds(t, func(r *rig) { simulate(r, seed) }, kind) })
	}
}

func simulate(r *rig, seed int) {
	s := &simulation{rig: r, dice: dice{rand: rand.New(rand.NewPCG(uint64(seed), 0))}, callIDs: map[string]string{}}
	s.nodes = make([]atomic.Pointer[engine.Engine], 1+seed%2)
	r.options.CacheInstances, r.options.StepBudget = 1+s.below(10), []int{3, 1000}[s.below(2)]
	// A reply does not cross from one engine to another: callers ask again.
	r.options.CallerTimeout = time.Second
	r.partner = s.answer
	local := len(s.nodes) == 1
	var each string
	for range s.below(3) {
		each += []string{waits(10 * time.Millisecond), "<empty/>"}[s.below(2)]
	}
	if s.below(2) == 0 {
		each += calls
	}
	if local {
		each += callsHome
	}
	r.define("Callee", asked+[]string{"", waits(10 * time.Millisecond)}[s.below(2)]+answers)
	r.define("P", opens+collects(each))

	var nodes sync.WaitGroup
	ctx, stop := context.WithCancel(r.Context())
	defer nodes.Wait()
	defer stop()
	for i := range s.nodes {
		nodes.Go(func() { s.keepAlive(ctx, &s.nodes[i]) })
	}
	pass(0)
	s.risky.Store(true)
	var consumed atomic.Int64
	together(simulatedKeys, func(k int) { consumed.Add(int64(s.converse(strconv.Itoa(k)))) })
	s.risky.Store(false)
	pass(time.Minute)

	r.Engine = s.nodes[0].Load()
	r.wantCounts("P", fmt.Sprint("completed:", simulatedKeys))
	if local {
		r.wantCounts("Callee", fmt.Sprint("completed:", consumed.Load()))
	}
}

// keepAlive starts an engine, and another whenever one has crashed.
func (s *simulation) keepAlive(ctx context.Context, node *atomic.Pointer[engine.Engine]) {
	for ctx.Err() == nil {
		l, o := &life{Store: s.store, dice: &s.dice, risky: &s.risky}, s.options
		o.Store = l
		e := s.newEngine(o)
		node.Store(e)
		for !l.crashed.Load() && ctx.Err() == nil {
			time.Sleep(20 * time.Millisecond)
		}
		if err := e.Close(context.Background()); err != nil {
			s.Error(err)
		}
	}
}

// answer checks that a call has one id, however often it is sent. One that left
// before its commit, and was then made again, would show up with another.
func (s *simulation) answer(_ context.Context, c vm.Call, id string) (*value.Message, error) {
	s.mu.Lock()
	text := c.Message.Parts[1].Text()
	if first, sent := s.callIDs[text]; sent && first != id {
		s.Errorf("the call for %s had the ids %s and %s", text, first, id)
	}
	s.callIDs[text] = id
	s.mu.Unlock()
	s.pause()
	return c.Message, nil
}

// deliver repeats a message that has an id until it is acknowledged.
func (s *simulation) deliver(operation, key, text, id string) (string, error) {
	for deadline := time.Now().Add(10 * time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if s.pause(); len(s.nodes) > 1 {
			time.Sleep(time.Microsecond) // Only the clock orders messages to different engines.
		}
		e := s.nodes[s.below(len(s.nodes))].Load()
		reply, err := textOf(e.Deliver(s.Context(), engine.Inbound{Routes: s.routes("P", operation), Message: note(key, text), ID: id}))
		passing := errors.Is(err, engine.ErrStore) || errors.Is(err, engine.ErrShutdown) || errors.Is(err, engine.ErrTimeout)
		if err != nil && (!passing || time.Now().After(deadline)) {
			s.Errorf("%s %s %s: %v", operation, key, text, err)
			return "", err
		}
		if err == nil || id == "" {
			return reply, err
		}
	}
}

// converse has several writers put to one instance, checks its log, and returns
// how many messages it consumed.
func (s *simulation) converse(key string) int {
	acknowledged := make([][]string, writersPerKey)
	together(writersPerKey+1, func(w int) {
		if w == writersPerKey {
			time.Sleep(time.Duration(s.below(100)) * time.Millisecond)
			_, _ = s.deliver("open", key, "", key)
			return
		}
		for i := range putsPerWriter {
			text := fmt.Sprintf("%s.%d.%d", key, w, i)
			if _, err := s.deliver("put", key, text, []string{"", text}[s.below(2)]); err == nil {
				acknowledged[w] = append(acknowledged[w], text)
			}
		}
	})
	reply, _ := s.deliver("get", key, "", key)
	log := strings.Fields(reply)
	if len(slices.Compact(slices.Sorted(slices.Values(log)))) != len(log) {
		s.Errorf("a message was consumed twice: %v", log)
	}
	for _, want := range acknowledged {
		got := slices.DeleteFunc(slices.Clone(log), func(text string) bool { return !slices.Contains(want, text) })
		if !slices.Equal(got, want) {
			s.Errorf("acknowledged %v, but consumed %v", want, log)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for text := range s.callIDs {
		if strings.HasPrefix(text, key+".") && !slices.Contains(log, text) {
			s.Errorf("a call left for %s, which was never committed", text)
		}
	}
	return len(log)
}
