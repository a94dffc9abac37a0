package engine_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/store/postgres"
	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/testenv/pgtest"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

// cluster starts engines on one PostgreSQL database, in real time. Each rig that
// it returns is a node.
func (r *rig) cluster(size int, body string) []*rig {
	r.define("P", body)
	url := pgtest.URL(r.TB)
	nodes := make([]*rig, size)
	for i := range nodes {
		s, err := postgres.Open(r.Context(), url)
		r.check(err)
		r.Cleanup(func() { r.check(s.Close()) })
		nodes[i] = &rig{TB: r.TB, options: r.options, processes: r.processes}
		nodes[i].options.Store = s
		nodes[i].start()
		r.Cleanup(nodes[i].stop)
	}
	return nodes
}

// ask sends a message with an id, in the background.
func (r *rig) ask(operation, key, id string) *pending {
	p := &pending{done: make(chan struct{})}
	go func() {
		defer close(p.done)
		p.text, p.err = textOf(r.Deliver(r.Context(), engine.Inbound{Routes: r.routes("P", operation), Message: note(key, ""), ID: id}))
	}()
	return p
}

func (r *rig) awaitCount(process string, status vm.Status, want int) {
	r.Helper()
	testenv.Await(r.TB, fmt.Sprintf("%d %v instances of %s", want, status, process), func() bool {
		counts, err := r.Counts(r.Context())
		r.check(err)
		return counts["{urn:test}"+process][status] == want
	})
}

func (r *rig) awaitInstance() (id string) {
	r.Helper()
	testenv.Await(r.TB, "an instance", func() bool {
		if ids := r.instances(); len(ids) > 0 {
			id = ids[0]
		}
		return id != ""
	})
	return id
}

const askedWithKey = `<receive partnerLink="client" operation="ask" variable="in" createInstance="yes">` + newKey + `</receive>`

func TestClusterReplyFindsItsCallers(t *testing.T) {
	nodes := newRig(t, inMemory).cluster(3, askedWithKey+awaitsGo+answers)
	plain, first := nodes[0].ask("ask", "plain", ""), nodes[0].ask("ask", "repeated", "id")
	nodes[0].awaitCount("P", vm.Running, 2)
	repeat := nodes[1].ask("ask", "repeated", "id")
	nodes[2].send("go", "plain", "one")
	nodes[0].wantReply(plain, "one")
	nodes[2].send("go", "repeated", "two")
	for _, p := range []*pending{first, repeat, nodes[2].ask("ask", "repeated", "id")} {
		nodes[0].wantReply(p, "two")
	}
	nodes[0].awaitCount("P", vm.Completed, 2)
}

func TestClusterTellsACallerOfItsDeadLetter(t *testing.T) {
	r := newRig(t, inMemory)
	r.options.InboxTTL = 50 * time.Millisecond
	nodes := r.cluster(3, opens+awaitsGet)
	together(30, func(i int) {
		if _, err := nodes[i%3].ask("get", strconv.Itoa(i), "").wait(); !errors.Is(err, engine.ErrDeadLetter) {
			t.Errorf("got %v", err)
		}
	})
}

// The instance takes puts while its call is out, so every node loads it.
const callsAndCollects = opens + `<flow><sequence>` + calls + `</sequence>%s</flow>`

func TestClusterSendsACallFromOneNode(t *testing.T) {
	r := newRig(t, inMemory)
	held := r.holdCalls()
	nodes := r.cluster(3, fmt.Sprintf(callsAndCollects, collects("")))
	nodes[0].send("open", "k", "call")
	call := <-held
	for i := range 6 {
		nodes[i%3].send("put", "k", strconv.Itoa(i))
	}
	equal(r, "log", nodes[1].send("get", "k", ""), "0 1 2 3 4 5")
	equal(r, "further sends", len(held), 0)

	// The node that has the call leaves, and just one other takes it up.
	nodes[0].stop()
	again := <-held
	equal(r, "id", again.id, call.id)
	again.answer <- "done"
	nodes[1].awaitCount("P", vm.Completed, 1)
	equal(r, "further sends", len(held), 0)
}

func TestClusterWithdrawsAnotherNodesCall(t *testing.T) {
	r := newRig(t, inMemory)
	held := r.holdCalls()
	nodes := r.cluster(2, opens+`<flow>`+calls+`<sequence>`+awaitsGo+`<exit/></sequence></flow>`)
	nodes[0].send("open", "k", "")
	call := <-held
	nodes[1].send("go", "k", "")
	testenv.Await(t, "the call to be cancelled", func() bool { return call.ctx.Err() != nil })
}

func TestClusterMovesTimers(t *testing.T) {
	nodes := newRig(t, inMemory).cluster(3, opens+waits(time.Second))
	together(20, func(i int) { nodes[0].send("open", strconv.Itoa(i), "") })
	nodes[0].stop()
	nodes[1].awaitCount("P", vm.Completed, 20)
}

func TestClusterReadsAreNotStale(t *testing.T) {
	nodes := newRig(t, inMemory).cluster(2, opens+collects(""))
	nodes[0].send("open", "k", "")
	id := nodes[0].awaitInstance()
	for _, step := range []struct {
		input vm.Input
		want  vm.Status
	}{{&vm.Suspend{}, vm.Suspended}, {&vm.Resume{}, vm.Running}, {&vm.Terminate{}, vm.Terminated}} {
		_, err := nodes[1].Operate(t.Context(), id, step.input)
		nodes[1].check(err)
		var got vm.Status
		nodes[0].check(nodes[0].Inspect(t.Context(), id, func(s *vm.State) { got = s.Status() }))
		equal(t, "status on the node that had it cached", got, step.want)
	}
}

func TestClusterGetsAWordInWithABusyInstance(t *testing.T) {
	r := newRig(t, inMemory)
	r.adjust = func(p *engine.Process) { p.Level = event.LevelInstance }
	nodes := r.cluster(2, opens+`<flow><while><condition>$more</condition><empty/></while>
		<sequence>`+awaitsGo+`<exit/></sequence></flow>`)
	nodes[0].send("open", "k", "")
	nodes[1].send("go", "k", "")
	nodes[1].awaitCount("P", vm.Terminated, 1)
}

// Every node writes to every instance at once, and each put calls a partner and
// another process.
func TestClusterUnderContention(t *testing.T) {
	const keys, puts = 4, 8
	r := newRig(t, inMemory)
	var sent sync.Map
	r.partner = func(_ context.Context, c vm.Call, id string) (*value.Message, error) {
		if _, twice := sent.LoadOrStore(id, true); twice {
			t.Errorf("call %s was sent twice", id)
		}
		return c.Message, nil
	}
	r.define("Callee", asked+waits(time.Millisecond)+answers)
	nodes := r.cluster(3, opens+collects(calls+callsHome))
	together(keys, func(k int) {
		key := strconv.Itoa(k)
		together(len(nodes), func(n int) {
			r.wantReply(nodes[n].ask("open", key, key), "")
			for i := range puts {
				nodes[n].send("put", key, fmt.Sprint(n, ".", i))
			}
		})
		next := make([]int, len(nodes))
		for entry := range strings.FieldsSeq(nodes[k%3].send("get", key, "")) {
			n := int(entry[0] - '0')
			equal(r, "entry", entry, fmt.Sprint(n, ".", next[n]))
			next[n]++
		}
		equal(r, "puts", fmt.Sprint(next), fmt.Sprint([]int{puts, puts, puts}))
	})
	nodes[0].awaitCount("Callee", vm.Completed, keys*puts*len(nodes))
}
