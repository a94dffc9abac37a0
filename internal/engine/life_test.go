package engine_test

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// A fate is what happens at one point in an engine's life.
type fate int

const (
	goesOn fate = iota
	fails       // the store call or send that the point belongs to
	crashes
)

// A life is one engine's view of the store. There is a point before and after each
// call, and once the engine has crashed at one it reaches nothing.
type life struct {
	// Store is nil, so that a method that has no points here cannot go unnoticed.
	store.Store
	disk store.Store
	fate func() fate
	// linger takes the time of a call.
	linger  func()
	crashed atomic.Bool
}

// lost passes a point, and reports whether the call is lost there.
func (l *life) lost() bool {
	if l.crashed.Load() {
		return true
	}
	f := l.fate()
	if f == crashes {
		l.crashed.Store(true)
	}
	return f != goesOn || l.crashed.Load()
}

// through makes a call, which takes time, between its two points.
func through[T any](l *life, call func() (T, error)) (T, error) {
	l.linger()
	return atOnce(l, func() (T, error) {
		defer l.linger()
		return call()
	})
}

// atOnce is for the calls that the engine makes under a mutex. The fake clock
// stands still while a goroutine waits for one.
func atOnce[T any](l *life, call func() (T, error)) (none T, _ error) {
	if l.lost() {
		return none, errDisk
	}
	result, err := call()
	if l.lost() {
		return none, store.ErrUnknownOutcome
	}
	return result, err
}

func through2[T, U any](l *life, call func() (T, U, error)) (t T, u U, err error) {
	t, err = through(l, func() (t T, err error) {
		t, u, err = call()
		return t, err
	})
	return t, u, err
}

func (l *life) Commit(ctx context.Context, changes []*store.Change) ([]store.Outcome, error) {
	if len(changes)%2 == 0 && l.lost() { // A commit may be in doubt and not have gone through.
		return nil, store.ErrUnknownOutcome
	}
	return through(l, func() ([]store.Outcome, error) { return l.disk.Commit(ctx, changes) })
}

func (l *life) Reserve(ctx context.Context, n int) (store.ID, error) {
	return atOnce(l, func() (store.ID, error) { return l.disk.Reserve(ctx, n) })
}

func (l *life) Deploy(ctx context.Context, d store.Deployment) (store.Deployment, error) {
	return atOnce(l, func() (store.Deployment, error) { return l.disk.Deploy(ctx, d) })
}

func (l *life) Deployment(ctx context.Context, id store.DeploymentID) (store.Deployment, error) {
	return atOnce(l, func() (store.Deployment, error) { return l.disk.Deployment(ctx, id) })
}

func (l *life) Counts(ctx context.Context) ([]store.Count, error) {
	return atOnce(l, func() ([]store.Count, error) { return l.disk.Counts(ctx) })
}

func (l *life) Load(ctx context.Context, id store.ID) (store.Record, error) {
	return through(l, func() (store.Record, error) { return l.disk.Load(ctx, id) })
}

func (l *life) Due(ctx context.Context, now time.Time, limit int, except []store.DeploymentID) ([]store.ID, time.Time, error) {
	return through2(l, func() ([]store.ID, time.Time, error) { return l.disk.Due(ctx, now, limit, except) })
}

func (l *life) Calling(ctx context.Context, after store.ID, limit int) ([]store.ID, error) {
	return through(l, func() ([]store.ID, error) { return l.disk.Calling(ctx, after, limit) })
}

func (l *life) Lookup(ctx context.Context, p store.ProcessID, to []store.Address) (store.ID, bool, error) {
	return through2(l, func() (store.ID, bool, error) { return l.disk.Lookup(ctx, p, to) })
}

func (l *life) Ready(ctx context.Context, limit int) ([]store.Key, error) {
	return through(l, func() ([]store.Key, error) { return l.disk.Ready(ctx, limit) })
}

func (l *life) Heads(ctx context.Context, k store.Key) ([]store.Head, error) {
	return through(l, func() ([]store.Head, error) { return l.disk.Heads(ctx, k) })
}

func (l *life) Queue(ctx context.Context, k store.Key, route string, limit, maxBytes int) ([]store.Message, error) {
	return through(l, func() ([]store.Message, error) { return l.disk.Queue(ctx, k, route, limit, maxBytes) })
}

func (l *life) Waiting(ctx context.Context, p store.ProcessID) (int, error) {
	return through(l, func() (int, error) { return l.disk.Waiting(ctx, p) })
}

func (l *life) Expired(ctx context.Context, now time.Time, limit int) ([]store.Message, time.Time, error) {
	return through2(l, func() ([]store.Message, time.Time, error) { return l.disk.Expired(ctx, now, limit) })
}

func (l *life) Receipt(ctx context.Context, key string) (store.Receipt, error) {
	return through(l, func() (store.Receipt, error) { return l.disk.Receipt(ctx, key) })
}

func (l *life) Purge(ctx context.Context, now time.Time, limit int) (int, error) {
	return through(l, func() (int, error) { return l.disk.Purge(ctx, now, limit) })
}

func (l *life) Aged(ctx context.Context, status vm.Status, by time.Time, limit int) ([]store.ID, error) {
	return through(l, func() ([]store.ID, error) { return l.disk.Aged(ctx, status, by, limit) })
}
