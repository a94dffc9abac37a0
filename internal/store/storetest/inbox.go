package storetest

import (
	"time"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

func testLookup(f *fixture) {
	const odd = "a\x00'é\"%_"
	a := f.write(f.start(listen("k", "r", "s"), listen("", "r"), listen(odd+"1", "r")))
	b := f.write(f.start(listen("k", "r"), listen("j", "r")))
	f.wantListener("r", "k", a.New.ID)
	f.wantListener("r", "", a.New.ID)
	f.wantListener("r", odd+"1", a.New.ID)
	f.wantListener("r", odd+"2", 0)
	f.wantListener("t", "k", 0)

	got, _, err := f.Lookup(f.t.Context(), f.deployment.Process, []store.Address{{Route: "r", Key: "x"}, {Route: "r", Key: "j"}, {Route: "r"}})
	f.check(err)
	equal(f, "listener at the first address with one", got, b.New.ID)

	all, err := f.Listening(f.t.Context(), f.deployment.Process, store.Address{Route: "r", Key: "k"})
	f.check(err)
	equal(f, "all listeners", all, []store.ID{a.New.ID, b.New.ID})

	a = f.write(next(a, listen("k", "s")))
	f.wantListener("r", "k", b.New.ID)
	f.wantListener("s", "k", a.New.ID)
	f.wantListener("r", "", a.New.ID)
	f.write(end(a))
	f.wantListener("s", "k", 0)
	f.wantListener("r", "", 0)

	f.deployment = f.deploy("{urn:test}Other", "v1")
	f.wantListener("r", "k", 0)
}

func testFind(f *fixture) {
	released := f.write(f.start(hold("k")))
	f.write(next(released, vm.KeyState{Key: "k"}))
	f.write(f.start(listen("k", "r")))
	ended := f.write(f.start(hold("k")))
	f.write(end(ended))
	twice := f.write(f.start(vm.KeyState{Key: "k", Indexed: true}))
	f.write(next(twice, hold("k")))
	atOnce := f.start(vm.KeyState{Key: "k", Indexed: true})
	atOnce.New.Status = vm.Completed
	f.write(atOnce)

	got, err := f.Find(f.t.Context(), f.key("k"), 0, 9)
	f.check(err)
	equal(f, "found", got, []store.ID{released.New.ID, ended.New.ID, twice.New.ID, atOnce.New.ID})
	got, err = f.Find(f.t.Context(), f.key("k"), released.New.ID, 1)
	f.check(err)
	equal(f, "second page", got, []store.ID{ended.New.ID})
}

// claiming returns the first step of an instance that claims and holds a key.
func (f *fixture) claiming(key string) *store.Step {
	s := f.start(hold(key))
	s.Claims = []string{key}
	return s
}

func testClaims(f *fixture) {
	a := f.write(f.claiming("k"))
	f.conflicts("a held claim", store.Change{Step: f.claiming("k")})
	a = f.write(next(a, vm.KeyState{Key: "k", Held: true, Listening: []string{"r"}}))
	f.conflicts("a claim that is still held", store.Change{Step: f.claiming("k")})
	f.write(next(a, listen("k", "r")))
	b := f.write(f.claiming("k"))

	// Holding is not exclusive: only a claim is refused.
	c := f.write(f.start(hold("k")))
	f.write(end(b))
	f.conflicts("a claim with a second holder", store.Change{Step: f.claiming("k")})
	f.write(end(c))
	f.write(f.claiming("k"))
}

func testMeeting(f *fixture) {
	m := f.message(1, "r", "k", "j")
	equal(f, "ready with no listener", f.post(m), false)
	a := f.write(f.start(listen("k", "other")))
	f.wantReady()
	a = next(a, listen("k", "r"))
	equal(f, "ready after the listen", f.apply(store.Change{Step: a}), true)
	f.wantReady("k")
	_, ready, err := f.Lookup(f.t.Context(), m.Process, []store.Address{{Route: "other", Key: "k"}, {Route: "r", Key: "x"}})
	f.check(err)
	equal(f, "lookup says ready", ready, true)

	b := f.write(f.start(listen("j", "r")))
	f.wantReady("k", "j")
	f.apply(store.Change{Recheck: []store.Key{f.key("k")}})
	f.wantReady("j", "k")
	f.write(next(b, listen("j")))
	f.wantReady("k")
	f.apply(store.Change{Step: next(a), Consume: []store.ID{m.ID}})
	f.wantReady()
	f.wantWaiting(0)
	f.conflicts("a consumed message", store.Change{Consume: []store.ID{m.ID}})

	equal(f, "ready with a listener", f.post(f.message(2, "r", "k")), true)
	f.wantReady("k")
}

func testQueues(f *fixture) {
	late, early, tied, other := f.message(5, "r", "k"), f.message(2, "r", "k", "j"), f.message(5, "r", "k"), f.message(3, "rr", "k")
	f.post(tied, late, other, early)
	f.write(f.start(listen("k", "rr")))
	f.wantWaiting(4)

	heads, err := f.Heads(f.t.Context(), f.key("k"))
	f.check(err)
	equal(f, "heads", heads, []store.Head{{Route: "r", Position: early.Position}, {Route: "rr", Position: other.Position, CanMove: true}})
	want := func(key string, limit, maxBytes int, messages ...store.Message) {
		f.t.Helper()
		got, err := f.Queue(f.t.Context(), f.key(key), "r", limit, maxBytes)
		f.check(err)
		equal(f, "queue", got, messages)
	}
	want("k", 9, 99, early, late, tied)
	want("k", 2, 99, early, late)
	want("k", 9, len(early.Body)+1, early, late)
	want("k", 9, 0, early)
	want("j", 9, 99, early)
	f.apply(store.Change{Consume: []store.ID{late.ID, early.ID}})
	want("k", 9, 99, tied)
	want("j", 9, 99)
}

func testWaitingStart(f *fixture) {
	a, b := f.write(f.claiming("k")), f.write(f.claiming("j"))
	m := f.message(1, "")
	m.Start, m.Claims = "r", []string{"j", "k"}
	f.post(m)
	f.write(end(b))
	f.wantReady()
	f.write(next(a, vm.KeyState{Key: "k"}))
	f.wantReady("k")
	got, err := f.Queue(f.t.Context(), f.key("k"), "", 9, 99)
	f.check(err)
	equal(f, "queue of starts", got, []store.Message{m})
	f.conflicts("a start that jumps the queue", store.Change{Step: f.claiming("k")})

	// A claim under another key leaves this one listed, until it is rechecked.
	b = f.write(f.start(hold("j")))
	f.apply(store.Change{Recheck: []store.Key{f.key("k")}})
	f.wantReady()
	f.write(end(b))
	f.wantReady("j")
	f.apply(store.Change{Step: f.claiming("j"), Consume: []store.ID{m.ID}})
	f.wantReady()

	free := f.message(2, "")
	free.Start = "r"
	f.post(free)
	f.wantReady("")
}

func testStuck(f *fixture) {
	a := f.write(f.start(vm.KeyState{Key: "k", Held: true, Listening: []string{"r"}}))
	f.post(f.message(1, "r", "k"))
	a = next(a)
	a.New.Stuck, a.New.Reason = true, "panic"
	f.write(a)
	f.wantListener("r", "k", 0)
	f.wantReady()
	f.conflicts("the claim of a stuck instance", store.Change{Step: f.claiming("k")})

	a = next(a)
	a.New.Stuck, a.New.Reason = false, ""
	f.write(a)
	f.wantListener("r", "k", a.New.ID)
	f.wantReady("k")
}

func testDeadLetters(f *fixture) {
	second, first, third := f.message(2, "r", "k"), f.message(1, "r", "k"), f.message(3, "r", "j")
	f.post(second, first, third)
	f.write(f.start(listen("k", "r")))
	want := func(now time.Time, wantNext time.Time, messages ...store.Message) {
		f.t.Helper()
		for i := range messages {
			messages[i].Body = nil
		}
		got, next, err := f.Expired(f.t.Context(), now, 9)
		f.check(err)
		equal(f, "expired", got, messages)
		equal(f, "next", next, wantNext)
	}
	want(at(0), first.Expires)
	want(second.Expires, third.Expires, first, second)

	f.apply(store.Change{Bury: []store.Burial{{Message: first.ID, Reason: "old"}, {Message: second.ID, Reason: "older"}}})
	want(third.Expires, time.Time{}, third)
	f.wantReady()
	f.wantWaiting(1)
	f.conflicts("consuming a dead letter", store.Change{Consume: []store.ID{first.ID}})

	first.Body, second.Body = nil, nil
	got, err := f.DeadLetters(f.t.Context(), 0, 9)
	f.check(err)
	equal(f, "dead letters", got, []store.DeadLetter{{Message: second, Reason: "older"}, {Message: first, Reason: "old"}})
	got, err = f.DeadLetters(f.t.Context(), second.ID, 9)
	f.check(err)
	equal(f, "later dead letters", got, []store.DeadLetter{{Message: first, Reason: "old"}})
}

func testReceipts(f *fixture) {
	want := func(r store.Receipt) {
		f.t.Helper()
		got, err := f.other.Receipt(f.t.Context(), r.Key)
		f.check(err)
		equal(f, "receipt", got, r)
	}
	gone := func(key string) {
		f.t.Helper()
		_, err := f.Receipt(f.t.Context(), key)
		f.notFound("receipt "+key, err)
	}
	a, b := store.Receipt{Key: "a", Digest: []byte("digest"), Expires: at(1)}, store.Receipt{Key: "b", Expires: at(2)}
	c := store.Receipt{Key: "c", Expires: at(4)}
	f.apply(store.Change{
		Receipts: []store.Receipt{a, b, c},
		Replies:  []store.Reply{{Receipt: "b", Data: []byte("reply")}, {Receipt: "none", Data: []byte("x")}},
	})
	b.Reply = []byte("reply")
	want(a)
	want(b)
	gone("none")

	for _, purged := range []int{1, 1, 0} {
		n, err := f.Purge(f.t.Context(), at(3), 1)
		f.check(err)
		equal(f, "purged", n, purged)
	}
	gone("a")
	gone("b")
	want(c)
}
