package storetest

import (
	"cmp"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

func testReserve(f *fixture) {
	a, err := f.Reserve(f.t.Context(), 10)
	f.check(err)
	b, err := f.other.Reserve(f.t.Context(), 10)
	f.check(err)
	if a < 1 || b < a+10 {
		f.t.Fatalf("blocks of 10 begin at %d and %d", a, b)
	}
}

func testDeployments(f *fixture) {
	v1 := f.deployment
	equal(f, "the same version again", f.deploy(v1.Name, v1.Hash), v1)
	v2, other := f.deploy(v1.Name, "v2"), f.deploy("{urn:test}Q", v1.Hash)
	if v2.Process != v1.Process || v2.ID <= v1.ID || other.Process == v1.Process || other.ID == v1.ID {
		f.t.Fatalf("got %+v, %+v and %+v", v1, v2, other)
	}
	got, err := f.other.Deployment(f.t.Context(), v2.ID)
	f.check(err)
	equal(f, "deployment", got, store.Deployment{ID: v2.ID, Process: v1.Process, Name: v1.Name, Hash: "v2", Archive: []byte(v1.Name + "v2")})
	_, err = f.Deployment(f.t.Context(), 99)
	f.notFound("unknown deployment", err)
}

func testRecord(f *fixture) {
	chunk := func(id uint64, data string) vm.Chunk { return vm.Chunk{ID: id, Data: []byte(data)} }
	want := func(s *store.Step, root string, chunks ...vm.Chunk) {
		f.t.Helper()
		got, err := f.other.Load(f.t.Context(), s.New.ID)
		f.check(err)
		slices.SortFunc(got.Chunks, func(a, b vm.Chunk) int { return cmp.Compare(a.ID, b.ID) })
		equal(f, "record", got, store.Record{Instance: s.New, Root: []byte(root), Chunks: chunks})
		row, err := f.Instance(f.t.Context(), s.New.ID)
		f.check(err)
		equal(f, "instance", row, s.New)
	}
	first := f.start()
	first.New.Wake, first.New.Calling, first.New.Parked = at(5), true, 2
	first.State.Put = []vm.Chunk{chunk(1, "a"), chunk(2, "b"), chunk(3, "c")}
	want(f.write(first), "root", first.State.Put...)

	second := next(first)
	second.State = vm.Snapshot{Root: []byte("new"), Put: []vm.Chunk{chunk(2, "B"), chunk(5, "e")}, Delete: []uint64{1}}
	want(f.write(second), "new", chunk(2, "B"), chunk(3, "c"), chunk(5, "e"))

	last := next(second)
	last.New.Status, last.New.Ended, last.New.Wake = vm.Faulted, at(9), time.Time{}
	last.New.Fault, last.New.Reason, last.New.Calling, last.New.Parked = "{urn:test}oops", "it's broken", false, 0
	want(f.write(last), "new", chunk(2, "B"), chunk(3, "c"), chunk(5, "e"))

	_, err := f.Load(f.t.Context(), 99)
	f.notFound("unknown record", err)
	_, err = f.Instance(f.t.Context(), 99)
	f.notFound("unknown instance", err)
}

func testVersions(f *fixture) {
	first := f.write(f.start())
	f.conflicts("a second creation", store.Change{Step: first})
	f.conflicts("a step of no instance", store.Change{Step: next(f.start())})

	// Within a group, each change sees those before it.
	second := next(first)
	outcomes, err := f.Commit(f.t.Context(), []*store.Change{{Step: second}, {Step: next(first)}, {Step: next(second)}})
	f.check(err)
	equal(f, "outcomes", outcomes, []store.Outcome{{}, {Conflict: true}, {}})
}

func testConflictIsWhole(f *fixture) {
	first := f.write(f.start(hold("taken")))
	waiting := f.message(1, "r", "k")
	f.apply(store.Change{Post: []store.Message{waiting}, Receipts: []store.Receipt{{Key: "old", Expires: at(9)}}})

	for name, spoil := range map[string]func(*store.Change){
		"version": func(c *store.Change) { c.Step.Old.Version += 2 },
		"claim":   func(c *store.Change) { c.Step.Claims = []string{"free", "taken"} },
		"consume": func(c *store.Change) { c.Consume = append(c.Consume, 999) },
		"bury":    func(c *store.Change) { c.Bury = []store.Burial{{Message: 999}} },
		"receipt": func(c *store.Change) { c.Receipts = append(c.Receipts, store.Receipt{Key: "old", Expires: at(9)}) },
	} {
		c := store.Change{
			Step: next(first, listen("k", "r")), Post: []store.Message{f.message(2, "r", "k"), f.message(3, "r", "k")},
			Consume: []store.ID{waiting.ID}, Receipts: []store.Receipt{{Key: "new", Expires: at(9)}},
		}
		c.Step.Events, c.Step.New.Status = []byte("events"), vm.Suspended
		spoil(&c)
		f.conflicts(name, c)

		row, err := f.Instance(f.t.Context(), first.New.ID)
		f.check(err)
		equal(f, "instance", row, first.New)
		f.wantListener("r", "k", 0)
		f.wantWaiting(1)
		f.wantCounts(f.count(vm.Running, 1))
		_, err = f.Receipt(f.t.Context(), "new")
		f.notFound("receipt", err)
		batches, err := f.Events(f.t.Context(), first.New.ID)
		f.check(err)
		equal(f, "batches", len(batches), 0)
	}
}

func (f *fixture) count(status vm.Status, total int) store.Count {
	d := f.deployment
	return store.Count{Deployment: d.ID, Process: d.Process, Name: d.Name, Hash: d.Hash, Status: status, Total: total}
}

func (f *fixture) wantCounts(want ...store.Count) {
	f.t.Helper()
	got, err := f.Counts(f.t.Context())
	f.check(err)
	equal(f, "counts", got, want)
}

func testCounts(f *fixture) {
	f.wantCounts()
	a, b := f.write(f.start()), f.write(f.start())
	a = f.write(next(a))
	f.write(end(b))
	f.wantCounts(f.count(vm.Running, 1), f.count(vm.Completed, 1))
	f.write(end(a))
	f.wantCounts(f.count(vm.Completed, 2))
}

func testDue(f *fixture) {
	waking := func(second int) *store.Step {
		s := f.start()
		s.New.Wake = at(second)
		return f.write(s)
	}
	want := func(now, limit int, except []store.DeploymentID, wantNext time.Time, ids ...store.ID) {
		f.t.Helper()
		due, next, err := f.Due(f.t.Context(), at(now), limit, except)
		f.check(err)
		equal(f, "due", due, ids)
		if len(due) < limit {
			equal(f, "next", next, wantNext)
		}
	}
	f.write(f.start())
	want(0, 9, nil, time.Time{})
	late, early := waking(30), waking(10)
	f.deployment = f.deploy(f.deployment.Name, "v2")
	middle := waking(20)

	want(9, 9, nil, at(10))
	want(20, 9, nil, at(30), early.New.ID, middle.New.ID)
	want(30, 9, nil, time.Time{}, early.New.ID, middle.New.ID, late.New.ID)
	want(30, 1, nil, time.Time{}, early.New.ID)
	want(30, 1, []store.DeploymentID{early.New.Deployment}, time.Time{}, middle.New.ID)

	woken := next(early)
	woken.New.Wake = time.Time{}
	f.write(woken)
	want(15, 9, nil, at(20))
}

func testCalling(f *fixture) {
	var steps []*store.Step
	for i := range 6 {
		s := f.start()
		s.New.Calling = i != 1
		steps = append(steps, f.write(s))
	}
	answered := next(steps[2])
	answered.New.Calling = false
	f.write(answered)
	got, err := f.Calling(f.t.Context(), steps[0].New.ID, 2)
	f.check(err)
	equal(f, "calling", got, []store.ID{steps[3].New.ID, steps[4].New.ID})
}

func testEvents(f *fixture) {
	var all []store.Batch
	write := func(s *store.Step, data string) {
		s.Events = []byte(data)
		all = append(all, store.Batch{Instance: s.New.ID, Token: s.New.Token, Deployment: s.New.Deployment, Data: s.Events})
		f.write(s)
	}
	a, b := f.start(), f.start()
	write(b, "b1")
	write(a, "a1")
	write(next(f.write(next(b))), "b2")

	got, err := f.Events(f.t.Context(), b.New.ID)
	f.check(err)
	equal(f, "batches of an instance", got, []store.Batch{all[0], all[2]})

	var cursor store.Cursor
	page := func(want []store.Batch) {
		f.t.Helper()
		got, cursor, err = f.other.Feed(f.t.Context(), cursor, 2)
		f.check(err)
		equal(f, "feed", got, want)
	}
	page(all[:2])
	page(all[2:])
	page(nil)
	write(next(a), "a2")
	page(all[3:])
	if _, _, err := f.Feed(f.t.Context(), "nonsense", 1); err == nil {
		f.t.Fatal("a made-up cursor was accepted")
	}
}
