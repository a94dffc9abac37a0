package engine_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

func TestNothingLeavesBeforeItsCommit(t *testing.T) {
	durably(t, func(r *rig) {
		held := r.holdCalls()
		r.run(opens + calls + `<receive partnerLink="client" operation="get" variable="in">` + byKey + `</receive>` + givesLog)
		gate := r.store.hold()
		open := r.begin("open", "k", "")
		if open.finished() || len(held) > 0 || len(r.instances()) > 0 {
			r.Fatal("an acknowledgement, a call or an event came before the commit")
		}
		gate <- struct{}{}
		r.wantReply(open, "")
		(<-held).answer <- ""
		gate <- struct{}{}
		synctest.Wait()

		get := r.begin("get", "k", "")
		if get.finished() {
			r.Fatal("the reply came before the commit")
		}
		gate <- struct{}{}
		r.wantReply(get, "")
	})
}

func TestFailedCommitHasNoEffect(t *testing.T) {
	durably(t, func(r *rig) {
		held := r.holdCalls()
		r.run(opens + collects(calls))
		fails := func(operation string) {
			r.Helper()
			r.store.once(failBefore)
			_, err := r.try(operation, "k", "lost")
			r.is(err, engine.ErrStore)
			equal(r, "the caller sees the store's error", strings.Contains(err.Error(), errDisk.Error()), false)
			pass(time.Minute)
			equal(r, "calls out", len(held), 0)
		}
		fails("put")
		fails("open")
		r.wantCounts("P", "")
		r.send("open", "k", "")
		fails("put")
		fails("get")
		equal(r, "log", r.send("get", "k", ""), "")
	})
}

func TestOutageLosesNoWork(t *testing.T) {
	durably(t, func(r *rig) {
		held := r.holdCalls()
		r.run(opens + calls + logs + waits(time.Minute) + collects(""))
		outage := func(during func()) {
			r.store.intercept(failBefore)
			during()
			pass(2 * time.Minute)
			r.store.mend()
			pass(10 * time.Second)
		}
		r.send("put", "k", "early")
		r.send("open", "k", "")
		outage(func() { (<-held).answer <- "answer" })
		equal(r, "calls sent again", len(held), 0)
		outage(func() {}) // The alarm falls due.
		equal(r, "log", r.send("get", "k", ""), "answer early")
	})
}

func TestUnknownOutcomeIsNotRepeated(t *testing.T) {
	durably(t, func(r *rig) {
		held := r.holdCalls()
		r.run(opens + collects(calls))
		r.send("open", "k", "")
		r.store.once(failAfter)
		_, err := r.try("put", "k", "x")
		r.is(err, engine.ErrStore)
		call := <-held // The step did commit, so its call leaves.
		get := r.begin("get", "k", "")

		// So do the answer's step and the reply's, and the reply finds its caller.
		r.store.intercept(failAfter)
		call.answer <- "once"
		r.wantReply(get, "once")
		equal(r, "calls sent again", len(held), 0)
	})
}

func TestBadStepSinksNoOther(t *testing.T) {
	durably(t, func(r *rig) {
		r.run(opens + awaitsGet)
		gate := make(chan struct{})
		var largest int
		r.store.intercept(func(changes []*store.Change, commit func() error) error {
			<-gate
			largest = max(largest, len(changes))
			if slices.ContainsFunc(changes, func(c *store.Change) bool { return strings.Contains(string(c.Step.State.Root), "poison") }) {
				return errDisk
			}
			return commit()
		})
		first, good, bad, last := r.begin("open", "1", ""), r.begin("open", "2", ""), r.begin("open", "3", "poison"), r.begin("open", "4", "")
		close(gate)
		r.wantError(bad, engine.ErrStore)
		for _, p := range []*pending{first, good, last} {
			r.wantReply(p, "")
		}
		r.wantCounts("P", "running:3")
		equal(r, "largest group", largest, 3)
	})
}

func TestStaleCacheLosesNoUpdate(t *testing.T) {
	durably(t, func(r *rig) {
		r.run(opens + collects(""))
		other := r.newEngine(r.options)
		defer other.Close(r.Context())
		r.send("open", "k", "")
		for i, text := range []string{"a", "b", "c", "d"} {
			_, err := []*engine.Engine{other, r.Engine}[i%2].Deliver(r.Context(), engine.Inbound{Routes: r.routes("P", "put"), Message: note("k", text)})
			r.check(err)
			pass(time.Microsecond)
		}
		equal(r, "log", r.send("get", "k", ""), "a b c d")
	})
}

func TestClose(t *testing.T) {
	durably(t, func(r *rig) {
		r.run(asked + waits(time.Minute) + answers)
		waiting := r.begin("ask", "k", "old")
		gate := r.store.hold()
		inFlight := r.begin("ask", "k", "old")
		closing := background(func() (string, error) { return "", r.Close(r.Context()) })
		_, err := r.try("ask", "k", "")
		r.is(err, engine.ErrShutdown)
		equal(r, "closed during a commit", closing.finished(), false)
		close(gate)
		r.wantReply(closing, "")
		r.wantError(waiting, engine.ErrShutdown)
		r.wantError(inFlight, engine.ErrShutdown)

		// The replies to the old requests must reach no new caller.
		pass(time.Second)
		r.start()
		equal(r, "reply", r.send("ask", "k", "new"), "new")
		r.wantCounts("P", "completed:3")
	})
}

// fragile takes a request, and answers it with the text of the next put. It
// panics at the text "boom", for as long as it is armed.
type fragile struct {
	vm.Site
	ask, put *vm.Route
	request  *vm.Slot
	key      *vm.Slot
	armed    atomic.Bool
	panics   atomic.Int64
}

func (n *fragile) read(m *value.Message) {
	if m.Parts[1].Text() == "boom" && n.armed.Load() {
		n.panics.Add(1)
		panic("boom")
	}
}

func (n *fragile) Enter(x *vm.Execution) vm.Next {
	d, _ := x.TakeStart(n.ask)
	n.read(d.Message)
	x.Open(n.request, d.Request)
	x.Hold(n.key, d.Message.Parts[0].Text())
	x.Listen(0, n.put)
	return x.Wait()
}

func (n *fragile) Key(x *vm.Execution, _ int) vm.Key { return vm.Key{Text: x.Get(n.key).Text()} }

func (n *fragile) Received(x *vm.Execution, _ int, d *vm.Delivery, _ []vm.Listener) vm.Next {
	n.read(d.Message)
	x.Reply(vm.Reply{Request: x.Close(n.request), Message: d.Message})
	return x.Complete()
}

func (r *rig) runFragile() *fragile {
	n := &fragile{Site: vm.Site{Layout: &vm.Layout{}}}
	n.request, n.key = n.Layout.Add(vm.RequestSlot, ""), n.Layout.Add(vm.KeySlot, "")
	n.ask = &vm.Route{ID: "client.ask", Starts: true, Operation: &wsdl.Operation{Output: &wsdl.Message{}},
		Match: func(m *value.Message) (vm.Match, error) { return vm.Match{Claims: []string{m.Parts[0].Text()}}, nil }}
	n.put = &vm.Route{ID: "client.put", Operation: &wsdl.Operation{},
		Match: func(m *value.Message) (vm.Match, error) { return vm.Match{Keys: []string{m.Parts[0].Text()}}, nil }}
	p := &vm.Program{Name: tree.Name{Space: "urn:test", Local: "P"}, Root: n, Ports: []*vm.Port{{Routes: []*vm.Route{n.ask, n.put}}}}
	p.Add(n)
	n.armed.Store(true)
	r.processes["P"] = &engine.Process{Program: p}
	r.start()
	return n
}

func TestPanicHarmsNoOther(t *testing.T) {
	everywhere(t, func(r *rig) {
		n := r.runFragile()
		victim, other := r.begin("ask", "1", ""), r.begin("ask", "2", "")
		_, err := r.try("put", "1", "boom")
		r.is(err, engine.ErrStuck)
		r.wantError(victim, engine.ErrStuck)
		_, err = r.try("ask", "3", "boom")
		r.is(err, engine.ErrStuck)

		// This one waits for its claim, and panics when it gets it.
		queued := r.begin("ask", "2", "boom")
		r.send("put", "2", "fine")
		r.wantReply(other, "fine")
		r.wantError(queued, engine.ErrStuck)

		pass(time.Hour)
		equal(r, "panics", n.panics.Load(), 3)
		in, err := r.Instance(r.Context(), r.instances()[0])
		r.check(err)
		equal(r, "the reason is stored", strings.Contains(in.Reason, "boom"), true)
		if r.store == nil {
			r.wantCounts("P", "completed:1 faulted:3")
		} else {
			r.wantCounts("P", "running:1 completed:1 faulted:2")
		}
	})
}

func TestStuckInstanceGoesOn(t *testing.T) {
	durably(t, func(r *rig) {
		n := r.runFragile()
		r.send("put", "k", "boom")
		_, err := r.try("ask", "k", "")
		r.is(err, engine.ErrStuck)
		r.start()
		pass(time.Hour)
		equal(r, "panics", n.panics.Load(), 1)
		id := r.instances()[0]
		in, err := r.Instance(r.Context(), id)
		r.check(err)
		equal(r, "stuck", in.Stuck, true)

		// The message that it panicked at was acknowledged, so it is still there.
		n.armed.Store(false)
		done, err := r.Operate(r.Context(), id, nil)
		r.check(err)
		equal(r, "revived", done, true)
		r.wantCounts("P", "completed:1")
	})
}

func TestDamagedStateIsStuck(t *testing.T) {
	durably(t, func(r *rig) {
		r.run(opens + waits(time.Second))
		r.store.once(func(changes []*store.Change, commit func() error) error {
			changes[0].Step.State.Root = []byte("nonsense")
			return commit()
		})
		r.send("open", "k", "")
		r.start()
		pass(time.Hour)
		in, err := r.Instance(r.Context(), r.instances()[0])
		r.check(err)
		equal(r, "stuck", in.Stuck, true)
		equal(r, "commits", r.store.commits.Load(), 2)

		if _, err := r.Operate(r.Context(), in.ID, vm.Suspend{}); !errors.Is(err, engine.ErrStuck) {
			r.Errorf("suspending it gave %v", err)
		}
		done, err := r.Operate(r.Context(), in.ID, &vm.Terminate{})
		r.check(err)
		equal(r, "terminated", done, true)
		r.wantCounts("P", "terminated:1")
	})
}

func TestAbandonedReadIsNoFailureOfTheStore(t *testing.T) {
	onKinds(t, func(r *rig) {
		r.run(opens + awaitsGet)
		r.send("open", "k", "")
		id := r.instances()[0]
		ctx, cancel := context.WithCancel(r.Context())
		cancel()
		errorOf := func(_ any, err error) error { return err }
		for name, err := range map[string]error{
			"Archive":      errorOf(r.Archive(ctx, 1)),
			"Backlog":      errorOf(r.Backlog(ctx)),
			"Counts":       errorOf(r.Counts(ctx)),
			"Events":       errorOf(r.Events(ctx, id)),
			"Examine":      r.Examine(ctx, id, nil),
			"IDOf":         errorOf(r.IDOf(ctx, 1)),
			"Instance":     errorOf(r.Instance(ctx, id)),
			"List":         errorOf(r.List(ctx, engine.Query{}, "", 1)),
			"Subscribe":    errorOf(r.Subscribe(ctx, engine.Present, event.Filter{})),
			"TerminateAll": r.TerminateAll(ctx, store.Version{}),
			"Versions":     errorOf(r.Versions(ctx)),
		} {
			if !errors.Is(err, context.Canceled) {
				r.Errorf("%s: got error %v, want that of the context", name, err)
			}
		}
	}, onSQLite)
}
