package storetest

import (
	"slices"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// finished writes an instance that has a chunk, a key and events, and ends it.
func (f *fixture) finished(status vm.Status, second int) store.ID {
	first := f.start(hold("k"))
	first.State.Put, first.Events = []vm.Chunk{{ID: 1, Data: []byte("chunk")}}, []byte("began")
	last := next(f.write(first))
	last.New.Status, last.New.Ended = status, at(second)
	return f.write(last).New.ID
}

func (f *fixture) wantAged(status vm.Status, second int, want ...store.ID) {
	f.t.Helper()
	got, err := f.other.Aged(f.t.Context(), status, at(second), 10)
	f.check(err)
	slices.Sort(got)
	equal(f, "aged and "+status.String(), got, want)
}

func (f *fixture) wantFed(want ...string) {
	f.t.Helper()
	var got []string
	batches, _, err := f.Feed(f.t.Context(), "", 100)
	f.check(err)
	for _, b := range batches {
		got = append(got, string(b.Data))
	}
	equal(f, "the feed", got, want)
}

func testDelete(f *fixture) {
	ctx := f.t.Context()
	old, faulted, young := f.finished(vm.Completed, 1), f.finished(vm.Faulted, 2), f.finished(vm.Completed, 9)
	live := f.write(f.start(hold("k"))).New.ID
	f.wantAged(vm.Completed, 0)
	f.wantAged(vm.Completed, 5, old)
	f.wantAged(vm.Faulted, 1)
	f.wantAged(vm.Faulted, 5, faulted)

	f.check(f.Delete(ctx, []store.ID{old, faulted, live, 99}))
	f.check(f.other.Delete(ctx, []store.ID{old}))
	_, err := f.Load(ctx, old)
	f.notFound("a deleted instance", err)
	found, err := f.Find(ctx, f.key("k"), 0, 10)
	f.check(err)
	equal(f, "found by key", found, []store.ID{young, live})
	counts, err := f.Counts(ctx)
	f.check(err)
	if len(counts) != 2 || counts[0].Total != 1 || counts[1].Total != 1 {
		f.t.Fatalf("the counts are %+v", counts)
	}
	f.wantFed("began")
	f.wantAged(vm.Completed, 5)
	f.wantAged(vm.Completed, 9, young)

	// Its neighbours are gone when this one completes.
	f.check(f.Delete(ctx, []store.ID{young}))
	last := f.finished(vm.Completed, 10)
	f.wantAged(vm.Completed, 10, last)
	total, err := f.Total(ctx, store.Filter{Since: at(0)}, 10)
	f.check(err)
	equal(f, "instances listed", total, 2)
}

func testErase(f *fixture) {
	replied := func(key string) *store.Step {
		s := f.start()
		f.apply(store.Change{
			Step: s, Receipts: []store.Receipt{{Key: key, Expires: at(9)}}, Replies: []store.Reply{{Receipt: key, Data: []byte("secret"), From: s.New.ID}},
		})
		return s
	}
	wantReply := func(key, want string) {
		f.t.Helper()
		r, err := f.other.Receipt(f.t.Context(), key)
		f.check(err)
		equal(f, "the reply under "+key, string(r.Reply), want)
	}
	mine, _ := replied("mine"), replied("other")
	f.check(f.Erase(f.t.Context(), mine.New.ID, []byte("erased")))
	wantReply("mine", "secret")
	f.write(end(mine))
	f.check(f.Erase(f.t.Context(), mine.New.ID, []byte("erased")))
	wantReply("mine", "erased")
	wantReply("other", "secret")
	_, err := f.Load(f.t.Context(), mine.New.ID)
	f.notFound("an erased instance", err)
}

func testTrim(f *fixture) {
	ctx, s := f.t.Context(), f.start(hold("kept"))
	id := s.New.ID
	for _, name := range []string{"a", "b", "c", "d"} {
		s.Events, s.Keys = []byte(name), append(s.Keys, vm.KeyState{Key: name, Indexed: true})
		s = next(f.write(s))
	}
	f.wantFed("a", "b", "c", "d")
	history, err := f.History(ctx, id, 0, false, 10)
	f.check(err)
	for n, want := range map[int]map[store.ID]int64{2: {id: history[2].Place}, 4: {}} {
		_, cursor, err := f.Feed(ctx, "", n)
		f.check(err)
		unread, err := f.Unread(ctx, []store.ID{id, 99}, cursor)
		f.check(err)
		equal(f, "unread", unread, want)
	}
	f.check(f.Trim(ctx, id, history[1].Place, history[2].Place))
	f.wantFed("a", "d")
	trimmed, err := f.History(ctx, id, 0, false, 10)
	f.check(err)
	equal(f, "history", trimmed, []store.Entry{history[0], history[3]})

	finds := func(key string) bool {
		found, err := f.Find(ctx, f.key(key), 0, 10)
		f.check(err)
		return len(found) > 0
	}
	f.check(f.Unindex(ctx, id, 5))
	equal(f, "found by a past key within the limit", finds("a"), true)
	f.check(f.Unindex(ctx, id, 4))
	equal(f, "found by a past key, and by one that is held", []bool{finds("a"), finds("kept")}, []bool{false, true})
}
