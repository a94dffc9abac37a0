package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/value"
)

// ErrNoLetter says that no dead letter has the id.
var ErrNoLetter = errors.New("there is no such undelivered message")

// Letter is a message that was given up. It has no Body.
type Letter struct {
	store.DeadLetter
	// Name is that of its process, or "" if that has no version and no instance.
	Name string
	// Version is the newest of that process that takes messages, or nil.
	Version *Process
}

// Letters returns up to limit dead letters, in order of ID.
func (e *Engine) Letters(ctx context.Context, after store.ID, limit int) (letters []Letter, err error) {
	for _, b := range e.backends {
		dead, err := b.store.DeadLetters(ctx, after, limit)
		if err != nil {
			return nil, b.failedUnder(ctx, "list dead letters", err)
		}
		more, err := e.label(ctx, b, dead...)
		if err != nil {
			return nil, err
		}
		letters = append(letters, more...)
	}
	slices.SortFunc(letters, func(a, b Letter) int { return cmp.Compare(a.ID, b.ID) })
	return letters[:min(limit, len(letters))], nil
}

// label says whose some dead letters are.
func (e *Engine) label(ctx context.Context, b *backend, dead ...store.DeadLetter) (letters []Letter, err error) {
	counts, err := b.store.Counts(ctx)
	if err != nil {
		return nil, b.failedUnder(ctx, "count instances", err)
	}
	names := map[store.ProcessID]string{}
	for _, c := range counts {
		names[c.Process] = c.Name
	}
	for _, d := range dead {
		l := Letter{DeadLetter: d, Name: names[d.Process]}
		if l.Name == "" {
			if starter := e.catalog.starter(b, d.Process); starter != nil {
				l.Name, names[d.Process] = starter.name, starter.name
			}
		}
		if versions := e.catalog.family(l.Name).versions; len(versions) > 0 {
			l.Version = versions[0].Process
		}
		l.Body = nil
		letters = append(letters, l)
	}
	return letters, nil
}

// Letter returns a dead letter and its content, which is nil if it is damaged.
func (e *Engine) Letter(ctx context.Context, id store.ID) (Letter, *value.Message, error) {
	b, dead, err := e.deadLetter(ctx, id)
	if err != nil {
		return Letter{}, nil, err
	}
	letters, err := e.label(ctx, b, dead)
	if err != nil {
		return Letter{}, nil, err
	}
	content, _, damage := decodeContent(dead.Body)
	if damage != nil {
		content = nil
	}
	return letters[0], content, nil
}

func (e *Engine) deadLetter(ctx context.Context, id store.ID) (*backend, store.DeadLetter, error) {
	for _, b := range e.backends {
		if dead, err := b.store.DeadLetter(ctx, id); err == nil {
			return b, dead, nil
		} else if !errors.Is(err, store.ErrNotFound) {
			return nil, dead, b.failedUnder(ctx, "read a dead letter", err)
		}
	}
	return nil, store.DeadLetter{}, ErrNoLetter
}

// Redeliver puts dead letters back in the inbox, in order, as if they had just
// arrived. It says how many of them there were.
func (e *Engine) Redeliver(ctx context.Context, ids ...store.ID) (int, error) {
	return e.exhume(ctx, ids, true)
}

// Discard deletes dead letters, and says how many of them there were.
func (e *Engine) Discard(ctx context.Context, ids ...store.ID) (int, error) {
	return e.exhume(ctx, ids, false)
}

func (e *Engine) exhume(ctx context.Context, ids []store.ID, repost bool) (done int, err error) {
	if !e.enter() {
		return 0, ErrShutdown
	}
	defer e.leave()
	for len(ids) > 0 {
		b, change, rest, err := e.exhumation(ctx, ids, repost)
		if err == nil && b != nil {
			err = b.commit(change)
		}
		if errors.Is(err, errAgain) { // Someone else has taken one of them.
			continue
		} else if err != nil {
			return done, err
		}
		done, ids = done+len(change.Discard), rest
	}
	return done, nil
}

// exhumation returns the change for as many letters as can share one, and the rest.
func (e *Engine) exhumation(ctx context.Context, ids []store.ID, repost bool) (b *backend, c *store.Change, rest []store.ID, err error) {
	c = &store.Change{}
	for bytes := 0; len(ids) > 0 && len(c.Discard) < config.SweepBatch && bytes < config.SweepBytes; ids = ids[1:] {
		home, dead, err := e.deadLetter(ctx, ids[0])
		switch {
		case errors.Is(err, ErrNoLetter) || slices.Contains(c.Discard, ids[0]):
			continue
		case err != nil:
			return nil, nil, nil, err
		case b != nil && home != b:
			return b, c, ids, nil
		}
		b, c.Discard = home, append(c.Discard, dead.ID)
		if repost {
			m := message{Message: dead.Message}
			if err := e.stamp(&m, false); err != nil {
				return nil, nil, nil, err
			}
			c.Post, bytes = append(c.Post, m.Message), bytes+len(m.Body)
		}
	}
	return b, c, ids, nil
}
