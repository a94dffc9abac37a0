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
	"github.com/tutti/tutti/internal/store/memory"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

var seeds = flag.Int("seeds", 20, "how many random processes to simulate; one in five is crashed at every point")

// A scenario is a random process, and how many talk to it.
type scenario struct {
	*rig
	seed int
	// calls are the keys of the calls that each put leads to.
	calls                        []string
	engines, keys, writers, puts int
}

func newScenario(r *rig, seed, depth, engines int) *scenario {
	// Engines on a store that is no cluster pass no replies to each other. So
	// callers ask again, and processes do not call each other.
	g := generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), local: engines == 1}
	r.options.CallerTimeout = time.Second
	r.options.CacheInstances, r.options.StepBudget = 1+g.IntN(10), []int{5, 1000}[g.IntN(2)]
	each, keys := g.activity(depth, "''")
	r.define("Callee", asked+[]string{"", waits(10 * time.Millisecond)}[g.IntN(2)]+calls+answers)
	r.define("P", opens+collects(each))
	return &scenario{rig: r, seed: seed, calls: keys, engines: engines, keys: 1, writers: 1, puts: 2}
}

// TestSimulation has many clients at once, and engines whose store calls and
// sends are slow, fail and crash at random.
func TestSimulation(t *testing.T) {
	for seed := range *seeds {
		kind := encoded
		if seed%10 < 2 {
			kind = onSQLite
		}
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			onKinds(t, func(r *rig) {
				sc := newScenario(r, seed, seed%3, 1+seed%2)
				sc.keys, sc.writers, sc.puts = 4, 2, 4
				s := sc.simulation(r.store)
				s.linger = func() {
					if s.below(3) == 0 { // Mostly no time passes, so that goroutines really race.
						time.Sleep(time.Duration(s.below(20)) * time.Millisecond)
					}
				}
				s.fate = func() fate {
					return map[int]fate{0: crashes, 1: fails, 2: fails, 3: fails, 4: fails, 5: fails}[s.below(200)]
				}
				for _, problem := range s.run() {
					r.Error(problem)
				}
			}, kind)
		})
	}
}

// TestSimulationAtEveryPoint crashes the engine before and after each store call
// and send.
func TestSimulationAtEveryPoint(t *testing.T) {
	for seed := range *seeds / 5 {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			onKinds(t, func(r *rig) {
				sc, point := newScenario(r, seed, 1+seed%3, 1), 1
				for reached := true; reached; point++ {
					var problems []string
					if problems, reached = sc.simulation(memory.New()).crashAt(point); len(problems) > 0 {
						r.Fatalf("after a crash at point %d: %q", point, problems)
					}
				}
				r.Logf("%d points", point-2)
			}, encoded)
		})
	}
}

func TestSimulationCatchesACommitAfterItsSend(t *testing.T) {
	onKinds(t, func(r *rig) {
		sc := newScenario(r, 0, 1, 1)
		for point := 1; ; point++ {
			late := &lateCommits{Store: memory.New()}
			s := sc.simulation(late)
			s.reboot = late.reboot
			problems, reached := s.crashAt(point)
			if !reached {
				r.Fatalf("no crash showed the defect; without one there were the problems %q", problems)
			}
			if len(problems) > 0 {
				r.Logf("after a crash at point %d: %q", point, problems)
				break
			}
		}
		// Only a crash tells the defect from a sound engine.
		problems, _ := sc.simulation(&lateCommits{Store: memory.New()}).crashAt(0)
		equal(r, "problems without a crash", len(problems), 0)
	}, encoded)
}

// lateCommits is the defect: a step that has a call out is not on disk until the
// next write, by when the call has left.
type lateCommits struct {
	store.Store
	mu      sync.Mutex
	writes  []func(store.Store) error
	durable int
}

func (l *lateCommits) write(late bool, w func(store.Store) error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.writes, l.durable = append(l.writes, w), len(l.writes); !late {
		l.durable++
	}
	return w(l.Store)
}

func (l *lateCommits) reboot() {
	l.Store, l.writes = memory.New(), l.writes[:l.durable]
	for _, w := range l.writes {
		_ = w(l.Store) // It did not fail the first time.
	}
}

func (l *lateCommits) Commit(ctx context.Context, changes []*store.Change) (outcomes []store.Outcome, err error) {
	late := slices.ContainsFunc(changes, func(c *store.Change) bool { return c.Step != nil && c.Step.New.Calling })
	err = l.write(late, func(s store.Store) (err error) { outcomes, err = s.Commit(ctx, changes); return err })
	return outcomes, err
}

func (l *lateCommits) Reserve(ctx context.Context, n int) (first store.ID, err error) {
	err = l.write(false, func(s store.Store) (err error) { first, err = s.Reserve(ctx, n); return err })
	return first, err
}

func (l *lateCommits) Deploy(ctx context.Context, d store.Deployment) (stored store.Deployment, err error) {
	err = l.write(false, func(s store.Store) (err error) { stored, err = s.Deploy(ctx, d); return err })
	return stored, err
}

// A simulation is one run of a scenario.
type simulation struct {
	*scenario
	disk store.Store
	// fate decides each point until the clients are done, and reboot follows a crash.
	fate   func() fate
	reboot func()
	linger func()
	calm   atomic.Bool
	nodes  []atomic.Pointer[node]

	mu       sync.Mutex
	dice     *rand.Rand           // is seeded, but the scheduler decides who throws it when
	callIDs  map[[2]string]string // by the key and text of the call
	logged   []string
	problems []string
}

type node struct {
	*engine.Engine
	*life
}

func (sc *scenario) simulation(disk store.Store) *simulation {
	return &simulation{
		scenario: sc, disk: disk, reboot: func() {}, nodes: make([]atomic.Pointer[node], sc.engines),
		dice: rand.New(rand.NewPCG(uint64(sc.seed), 1)), callIDs: map[[2]string]string{},
	}
}

func (s *simulation) below(n int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.dice.IntN(n)
}

func (s *simulation) problem(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.problems = append(s.problems, fmt.Sprintf(format, args...))
}

// crashAt runs with one crash, and reports whether there were that many points.
func (s *simulation) crashAt(point int) (problems []string, reached bool) {
	var passed atomic.Int64
	s.linger = func() { time.Sleep(time.Microsecond) } // Whatever can happen before the point, does.
	s.fate = func() fate {
		if passed.Add(1) == int64(point) {
			return crashes
		}
		return goesOn
	}
	return s.run(), passed.Load() >= int64(point)
}

func (s *simulation) run() (problems []string) {
	var nodes sync.WaitGroup
	ctx, stop := context.WithCancel(s.Context())
	for i := range s.nodes {
		nodes.Go(func() { s.keepAlive(ctx, &s.nodes[i]) })
	}
	together(s.keys, func(k int) { s.converse(strconv.Itoa(k)) })
	s.calm.Store(true)
	pass(20 * time.Second)
	stop()
	nodes.Wait()
	s.audit()
	return s.problems
}

// keepAlive starts an engine, and another whenever one has crashed.
func (s *simulation) keepAlive(ctx context.Context, place *atomic.Pointer[node]) {
	for ctx.Err() == nil {
		l, o := &life{disk: s.disk, linger: s.linger}, s.options
		alive, die := context.WithCancel(ctx)
		l.fate = func() fate {
			if s.calm.Load() {
				return goesOn
			}
			f := s.fate()
			if f == crashes {
				die()
			}
			return f
		}
		o.Store = l
		n := &node{engine.New(o), l}
		if s.boot(n) == nil {
			place.Store(n)
			<-alive.Done()
		}
		die()
		if err := n.Close(context.Background()); err != nil {
			s.problem("closing: %v", err)
		}
		if l.crashed.Load() {
			s.reboot()
		}
	}
}

func (s *simulation) boot(n *node) error {
	for _, name := range []string{"Callee", "P"} {
		p := *s.processes[name]
		p.Bindings = slices.Repeat([]engine.Binding{s.partnerOf(n.life)}, len(p.Bindings))
		if err := n.Engine.Deploy(s.Context(), &p); err != nil {
			return err
		}
	}
	return n.Start(s.Context())
}

// partnerOf checks that a call has one id, however often it is sent. A call that
// is lost on the way is sent again, as the engine would with retries.
func (s *simulation) partnerOf(l *life) engine.BindingFunc {
	return func(ctx context.Context, c vm.Call, id string) (*value.Message, error) {
		for !l.crashed.Load() {
			if answer, err := through(l, func() (*value.Message, error) { return s.receive(c.Message, id), nil }); err == nil {
				return answer, nil
			}
		}
		<-ctx.Done()
		return nil, ctx.Err()
	}
}

func (s *simulation) receive(m *value.Message, id string) *value.Message {
	call := [2]string{m.Parts[0].Text(), m.Parts[1].Text()}
	s.mu.Lock()
	first, sent := s.callIDs[call]
	s.callIDs[call] = id
	s.mu.Unlock()
	if sent && first != id {
		s.problem("the call %v had the ids %s and %s", call, first, id)
	}
	return m
}

// deliver repeats a message that has an id until it is acknowledged. The answer
// is a send too, with its points.
func (s *simulation) deliver(operation, key, text, id string) (reply string, ok bool) {
	for deadline := time.Now().Add(10 * time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		time.Sleep(time.Microsecond) // Only the clock orders messages to different engines.
		n := s.nodes[s.below(len(s.nodes))].Load()
		if n == nil || n.crashed.Load() {
			continue
		}
		reply, err := textOf(n.Deliver(s.Context(), engine.Inbound{Routes: s.routes("P", operation), Message: note(key, text), ID: id}))
		if err != nil && !errors.Is(err, engine.ErrStore) && !errors.Is(err, engine.ErrShutdown) && !errors.Is(err, engine.ErrTimeout) {
			s.problem("%s %s %s: %v", operation, key, text, err)
			return "", false
		}
		if ok = err == nil && !n.lost(); ok || id == "" {
			n.lost()
			return reply, ok
		}
	}
	s.problem("%s %s %s is never acknowledged", operation, key, text)
	return "", false
}

// converse has writers put to one instance, some before it is there, and checks
// its log.
func (s *simulation) converse(key string) {
	acknowledged := make([][]string, s.writers)
	delay := time.Duration(s.below(3)*s.below(50)) * time.Millisecond
	together(s.writers+1, func(w int) {
		if w == s.writers {
			time.Sleep(delay)
			s.deliver("open", key, "", key)
			return
		}
		for i := range s.puts {
			text := fmt.Sprintf("%s.%d.%d", key, w, i)
			if _, ok := s.deliver("put", key, text, []string{"", text}[(s.seed+w+i)%2]); ok {
				acknowledged[w] = append(acknowledged[w], text)
			}
			time.Sleep(time.Duration(s.seed%2*s.below(100)) * time.Millisecond)
		}
	})
	reply, _ := s.deliver("get", key, "", key)
	log := strings.Fields(reply)
	if len(slices.Compact(slices.Sorted(slices.Values(log)))) != len(log) {
		s.problem("a message was consumed twice: %v", log)
	}
	for _, want := range acknowledged {
		got := slices.DeleteFunc(slices.Clone(log), func(text string) bool { return !slices.Contains(want, text) })
		if !slices.Equal(got, want) {
			s.problem("acknowledged %v, but consumed %v", want, log)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.logged = append(s.logged, log...)
}

// audit checks that the partner got the calls of the consumed messages and no
// others, that each local call made one instance, and that none is stuck.
func (s *simulation) audit() {
	want := map[string]int{"{urn:test}P": s.keys}
	for _, text := range s.logged {
		for _, key := range s.calls {
			if s.callIDs[[2]string{key, text}] == "" {
				s.problem("the call %s for %s never left", key, text)
			}
			delete(s.callIDs, [2]string{key, text})
			if strings.Contains(key, "local") {
				want["{urn:test}Callee"]++
			}
		}
	}
	for call := range s.callIDs {
		s.problem("the call %v left, but was never committed", call)
	}
	counts, err := s.disk.Counts(s.Context())
	s.check(err)
	if len(counts) != len(want) || slices.ContainsFunc(counts, func(c store.Count) bool { return c.Status != vm.Completed || c.Total != want[c.Name] }) {
		s.problem("the instances are %+v; want just %v completed", counts, want)
	}
}
