package storetest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// testList holds random filters over random instances to Filter.Passes. The ids
// are spread out, and in no order of time, as those of several engines are.
func testList(f *fixture) {
	random := rand.New(rand.NewPCG(1, 2))
	deployments := []store.Deployment{f.deployment, f.deploy("{urn:test}P", "v2"), f.deploy("{urn:test}Q", "v1")}
	keys := map[store.ID]string{}
	var all []store.Instance // the highest id first
	var changes []*store.Change
	for range 150 {
		f.lastID += store.ID(random.IntN(40))
		d, key := deployments[random.IntN(3)], fmt.Sprint("k\x00", random.IntN(4))
		s := f.start(hold(key))
		s.New.Process, s.New.Deployment, s.New.Started = d.Process, d.ID, at(int(f.lastID)/30+random.IntN(20))
		if random.IntN(2) == 0 {
			changes = append(changes, &store.Change{Step: s})
			s = next(s)
		}
		if s.New.Status = vm.Status(random.IntN(5)); !s.New.Status.Ended() {
			s.New.Parked, s.New.Stuck = random.IntN(3), random.IntN(4) == 0
		}
		changes = append(changes, &store.Change{Step: s})
		all, keys[s.New.ID] = slices.Insert(all, 0, s.New), key
	}
	_, err := f.Commit(f.t.Context(), changes)
	f.check(err)

	for range 120 {
		filter := randomFilter(random, deployments[random.IntN(3)])
		var want, got []store.Instance
		for _, in := range all {
			if filter.Passes(&in) && (filter.Key == "" || filter.Key == keys[in.ID]) {
				want = append(want, in)
			}
		}
		for before := store.ID(0); ; before = got[len(got)-1].ID {
			page, err := f.other.List(f.t.Context(), filter, before, 20)
			f.check(err)
			if got = append(got, page...); len(page) != 20 {
				equal(f, "the length of the last page", len(page), len(want)%20)
				break
			}
		}
		equal(f, fmt.Sprintf("instances that pass %+v", filter), got, want)
		total, err := f.Total(f.t.Context(), filter, 40)
		f.check(err)
		equal(f, fmt.Sprintf("total of %+v", filter), total, min(len(want), 40))
	}
}

func randomFilter(random *rand.Rand, d store.Deployment) (filter store.Filter) {
	switch random.IntN(5) {
	case 0:
		filter.Process = d.Process
	case 1:
		filter.Process, filter.Key = d.Process, fmt.Sprint("k\x00", random.IntN(5))
	case 2:
		filter.Deployment = d.ID
	}
	if random.IntN(2) == 0 {
		filter.Status = store.StatusesOf(vm.Status(random.IntN(5)), vm.Status(random.IntN(5)))
	}
	if random.IntN(2) == 0 {
		filter.Since = at(random.IntN(130))
	}
	filter.Failed = random.IntN(5) == 0
	return filter
}

func testHistory(f *fixture) {
	mine, other := f.start(), f.start()
	for _, text := range []string{"a", "b", "c"} {
		mine.Events, other.Events = []byte(text), []byte("other")
		mine, other = next(f.write(mine)), next(f.write(other))
	}
	read := func(from int64, backward bool, limit int, want string) []store.Entry {
		f.t.Helper()
		entries, err := f.History(f.t.Context(), mine.New.ID, from, backward, limit)
		f.check(err)
		var got []byte
		for _, e := range entries {
			got = append(got, e.Data...)
		}
		equal(f, "history", string(got), want)
		return entries
	}
	middle := read(0, false, 9, "abc")[1].Place
	read(0, false, 2, "ab")
	read(middle, false, 9, "bc")
	read(middle+1, false, 9, "c")
	read(math.MaxInt64, true, 2, "cb")
	read(middle, true, 9, "ba")
}

func testDiscard(f *fixture) {
	m := f.message(1, "r", "k")
	f.post(m)
	_, err := f.DeadLetter(f.t.Context(), m.ID)
	f.notFound("a message that still waits", err)
	f.conflicts("discarding a message that still waits", store.Change{Discard: []store.ID{m.ID}})
	f.apply(store.Change{Bury: []store.Burial{{Message: m.ID, Reason: "late"}}})
	got, err := f.DeadLetter(f.t.Context(), m.ID)
	f.check(err)
	equal(f, "dead letter", got, store.DeadLetter{Message: m, Reason: "late"})

	f.write(f.start(listen("k", "r")))
	equal(f, "ready after redelivery", f.apply(store.Change{Discard: []store.ID{m.ID}, Post: []store.Message{f.message(2, "r", "k")}}), true)
	f.conflicts("a second redelivery", store.Change{Discard: []store.ID{m.ID}, Post: []store.Message{f.message(3, "r", "k")}})
	f.wantWaiting(1)
	_, err = f.DeadLetter(f.t.Context(), m.ID)
	f.notFound("a discarded letter", err)
}
