// Package storetest is the suite that every store must pass.
package storetest

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// Run tests a kind of store. For each test, open returns two writers to one
// empty store, which it closes when the test ends.
func Run(t *testing.T, open func(t *testing.T) (a, b store.Store)) {
	for name, test := range map[string]func(*fixture){
		"Reserve":                  testReserve,
		"Deployments":              testDeployments,
		"Arrange":                  testArrange,
		"Delete":                   testDelete,
		"Erase":                    testErase,
		"Trim":                     testTrim,
		"Record":                   testRecord,
		"Versions":                 testVersions,
		"ConflictIsWhole":          testConflictIsWhole,
		"Counts":                   testCounts,
		"Due":                      testDue,
		"Calling":                  testCalling,
		"Events":                   testEvents,
		"Bookmarks":                testBookmarks,
		"FeedStopsAtItsSize":       testFeedStopsAtItsSize,
		"Lookup":                   testLookup,
		"Find":                     testFind,
		"Claims":                   testClaims,
		"Meeting":                  testMeeting,
		"Queues":                   testQueues,
		"WaitingStart":             testWaitingStart,
		"Stuck":                    testStuck,
		"DeadLetters":              testDeadLetters,
		"List":                     testList,
		"History":                  testHistory,
		"Discard":                  testDiscard,
		"Receipts":                 testReceipts,
		"LongKeys":                 testLongKeys,
		"WideStep":                 testWideStep,
		"TwoWriters/Release":       testRaceToRelease,
		"TwoWriters/Crossed":       testCrossedGroups,
		"TwoWriters/Version":       testRaceForVersion,
		"TwoWriters/Claim":         testRaceForClaim,
		"TwoWriters/Message":       testRaceForMessage,
		"TwoWriters/Receipt":       testRaceForReceipt,
		"TwoWriters/Meeting":       testRaceToMeet,
		"TwoWriters/FeedLosesNone": testFeedLosesNone,
	} {
		t.Run(name, func(t *testing.T) {
			f := &fixture{t: t}
			f.Store, f.other = open(t)
			f.deployment = f.deploy("{urn:test}P", "v1")
			test(f)
		})
	}
}

// A fixture is a store with one deployment.
type fixture struct {
	store.Store
	other      store.Store
	t          *testing.T
	deployment store.Deployment
	lastID     store.ID
}

// at returns a time, by its second in the test.
func at(second int) time.Time { return time.Date(2030, 1, 1, 0, 0, second, 1000, time.UTC) }

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func equal[T any](f *fixture, what string, got, want T) {
	f.t.Helper()
	if !reflect.DeepEqual(got, want) {
		f.t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func (f *fixture) notFound(what string, err error) {
	f.t.Helper()
	if !errors.Is(err, store.ErrNotFound) {
		f.t.Fatalf("%s: got %v, want ErrNotFound", what, err)
	}
}

func (f *fixture) deploy(name, hash string) store.Deployment {
	f.t.Helper()
	d, err := f.Deploy(f.t.Context(), store.Deployment{Name: name, Hash: hash, Archive: []byte(name + hash)})
	f.check(err)
	return d
}

func (f *fixture) key(text string) store.Key {
	return store.Key{Process: f.deployment.Process, Text: text}
}

// start returns the first step of an instance.
func (f *fixture) start(keys ...vm.KeyState) *store.Step {
	f.lastID++
	return &store.Step{
		New: store.Instance{
			ID: f.lastID, Token: -rand.Int64(), Process: f.deployment.Process, Deployment: f.deployment.ID,
			Started: at(0), Version: rand.Int64() | 1,
		},
		State: vm.Snapshot{Root: []byte("root")}, Keys: keys,
	}
}

// next returns the step that follows another.
func next(s *store.Step, keys ...vm.KeyState) *store.Step {
	n := &store.Step{Old: s.New, New: s.New, Keys: keys}
	n.New.Version = rand.Int64() | 1
	return n
}

func end(s *store.Step) *store.Step {
	n := next(s)
	n.New.Status = vm.Completed
	return n
}

func listen(key string, routes ...string) vm.KeyState {
	return vm.KeyState{Key: key, Listening: routes}
}

func hold(key string) vm.KeyState { return vm.KeyState{Key: key, Held: true, Indexed: true} }

// message returns one that arrives in a given second, for a route under keys.
func (f *fixture) message(second int, route string, keys ...string) store.Message {
	f.lastID++
	m := store.Message{
		Position: store.Position{Arrived: at(second), ID: f.lastID}, Process: f.deployment.Process,
		Request: "caller", Expires: at(second + 100), Body: []byte("body"),
	}
	for _, key := range keys {
		m.To = append(m.To, store.Address{Route: route, Key: key})
	}
	return m
}

func (f *fixture) commit(c store.Change) store.Outcome {
	f.t.Helper()
	outcomes, err := f.Commit(f.t.Context(), []*store.Change{&c})
	f.check(err)
	return outcomes[0]
}

// apply commits a change that must not conflict, and reports Outcome.Ready.
func (f *fixture) apply(c store.Change) bool {
	f.t.Helper()
	o := f.commit(c)
	equal(f, "conflict", o.Conflict, false)
	return o.Ready
}

func (f *fixture) conflicts(what string, c store.Change) {
	f.t.Helper()
	equal(f, "conflict of "+what, f.commit(c).Conflict, true)
}

func (f *fixture) write(s *store.Step) *store.Step {
	f.t.Helper()
	f.apply(store.Change{Step: s})
	return s
}

func (f *fixture) post(messages ...store.Message) bool {
	f.t.Helper()
	return f.apply(store.Change{Post: messages})
}

func (f *fixture) wantReady(texts ...string) {
	f.t.Helper()
	got, err := f.Ready(f.t.Context(), 1000)
	f.check(err)
	var want []store.Key
	for _, text := range texts {
		want = append(want, f.key(text))
	}
	equal(f, "ready keys", got, want)
}

func (f *fixture) wantListener(route, key string, want store.ID) {
	f.t.Helper()
	got, _, err := f.Lookup(f.t.Context(), f.deployment.Process, []store.Address{{Route: route, Key: key}})
	f.check(err)
	equal(f, "listener on "+route+" under "+key, got, want)
}

func (f *fixture) wantWaiting(want int) {
	f.t.Helper()
	got, err := f.Waiting(f.t.Context(), f.deployment.Process)
	f.check(err)
	equal(f, "waiting messages", got, want)
}
