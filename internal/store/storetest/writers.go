package storetest

import (
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/tutti/tutti/internal/store"
)

// rounds is how often each race is run.
const rounds = 30

// race commits two changes at once, one by each writer.
func (f *fixture) race(a, b store.Change) (outcomes [2]store.Outcome) {
	f.t.Helper()
	var g errgroup.Group
	for i, c := range []*store.Change{&a, &b} {
		g.Go(func() error {
			got, err := [...]store.Store{f.Store, f.other}[i].Commit(f.t.Context(), []*store.Change{c})
			copy(outcomes[i:], got)
			return err
		})
	}
	f.check(g.Wait())
	return outcomes
}

// oneWins races the changes that rivals makes for each of some keys.
func (f *fixture) oneWins(rivals func(key string) (a, b store.Change)) {
	f.t.Helper()
	for i := range rounds {
		if o := f.race(rivals(strconv.Itoa(i))); o[0].Conflict == o[1].Conflict {
			f.t.Fatalf("round %d: exactly one change must conflict, but got %+v", i, o)
		}
	}
}

func testRaceForVersion(f *fixture) {
	f.oneWins(func(string) (a, b store.Change) {
		s := f.write(f.start())
		return store.Change{Step: next(s)}, store.Change{Step: next(s)}
	})
}

func testRaceForClaim(f *fixture) {
	f.oneWins(func(key string) (a, b store.Change) {
		return store.Change{Step: f.claiming(key)}, store.Change{Step: f.claiming(key)}
	})
}

func testRaceForMessage(f *fixture) {
	f.oneWins(func(key string) (a, b store.Change) {
		m := f.message(1, "r", key)
		f.post(m)
		return store.Change{Step: f.start(), Consume: []store.ID{m.ID}}, store.Change{Bury: []store.Burial{{Message: m.ID}}}
	})
	f.wantWaiting(0)
}

func testRaceForReceipt(f *fixture) {
	f.oneWins(func(key string) (a, b store.Change) {
		r := []store.Receipt{{Key: key, Expires: at(1)}}
		return store.Change{Step: f.start(), Receipts: r}, store.Change{Step: f.start(), Receipts: r}
	})
}

func testRaceToMeet(f *fixture) {
	var keys []string
	for i := range rounds {
		key := strconv.Itoa(i)
		keys = append(keys, key)
		o := f.race(store.Change{Step: f.start(listen(key, "r"))}, store.Change{Post: []store.Message{f.message(1, "r", key)}})
		if !o[0].Ready && !o[1].Ready {
			f.t.Fatalf("round %d: neither writer saw the other", i)
		}
	}
	f.wantReady(keys...)
}

// testRaceToRelease lets go of both claims of a waiting start at once.
func testRaceToRelease(f *fixture) {
	for i := range rounds {
		m := f.message(1, "")
		m.Start, m.Claims = "r", []string{"a" + strconv.Itoa(i), "b" + strconv.Itoa(i)}
		a, b := f.write(f.claiming(m.Claims[0])), f.write(f.claiming(m.Claims[1]))
		f.post(m)
		if o := f.race(store.Change{Step: end(a)}, store.Change{Step: end(b)}); !o[0].Ready && !o[1].Ready {
			f.t.Fatalf("round %d: each writer saw the other's claim still held", i)
		}
	}
}

// testCrossedGroups has two groups name the same instances and keys in opposite
// orders, which deadlocks a store that locks them as they come.
func testCrossedGroups(f *fixture) {
	steps := make([]*store.Step, 20)
	for i := range steps {
		steps[i] = f.write(f.start())
	}
	for range rounds {
		var groups [2][]*store.Change
		for i, s := range steps {
			groups[0] = append(groups[0], &store.Change{Step: next(s, hold(strconv.Itoa(i)))})
			groups[1] = slices.Insert(groups[1], 0, &store.Change{Step: next(s, hold(strconv.Itoa(i)))})
		}
		var g errgroup.Group
		var outcomes [2][]store.Outcome
		for i, writer := range []store.Store{f.Store, f.other} {
			g.Go(func() (err error) {
				outcomes[i], err = writer.Commit(f.t.Context(), groups[i])
				return err
			})
		}
		f.check(g.Wait())
		for i := range steps {
			j := len(steps) - 1 - i
			equal(f, "exactly one step conflicts", outcomes[0][i].Conflict != outcomes[1][j].Conflict, true)
			if steps[i] = groups[0][i].Step; outcomes[0][i].Conflict {
				steps[i] = groups[1][j].Step
			}
		}
	}
}

// testFeedLosesNone follows the feed while both writers add to it.
func testFeedLosesNone(f *fixture) {
	var g errgroup.Group
	for _, writer := range []store.Store{f.Store, f.other} {
		var changes []*store.Change
		for range rounds {
			s := f.start()
			s.Events = []byte("events")
			changes = append(changes, &store.Change{Step: s})
		}
		g.Go(func() (err error) {
			for i := 0; i < rounds && err == nil; i++ {
				_, err = writer.Commit(f.t.Context(), changes[i:i+1])
			}
			return err
		})
	}
	written := make(chan error, 1)
	go func() { written <- g.Wait() }()

	seen := map[store.ID]int{}
	var cursor store.Cursor
	for last := false; !last; {
		last = len(written) > 0
		batches, next, err := f.Feed(f.t.Context(), cursor, 2*rounds)
		f.check(err)
		for _, b := range batches {
			seen[b.Instance]++
		}
		cursor = next
	}
	f.check(<-written)
	for id := store.ID(1); id <= f.lastID; id++ {
		equal(f, "times that a batch was fed", seen[id], 1)
	}
}
