package postgres

import (
	"context"
	"fmt"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
)

// Batches are in order of their transactions' ids. That is not the order of
// commit, so a reader stops below the oldest transaction that is still open. It
// is the order of an instance's steps, as one begins after the last is committed.
const (
	horizon = `(SELECT base + pg_snapshot_xmin(pg_current_snapshot())::text::bigint FROM tutti.era)`
	newEra  = `UPDATE tutti.era SET server = system_identifier, base = base + (1::bigint << 48)
		FROM pg_control_system() WHERE server <> system_identifier`
)

// A place is what a cursor stands for: the last row of events that it has passed.
type place struct{ tx, id int64 }

func (p place) cursor() store.Cursor { return store.Cursor(fmt.Sprintf("%d.%d", p.tx, p.id)) }

func placeOf(c store.Cursor) (p place, err error) {
	if _, err := fmt.Sscanf(string(c), "%d.%d", &p.tx, &p.id); c != "" && (err != nil || p.cursor() != c) {
		return p, fmt.Errorf("%q is not a cursor", c)
	}
	return p, nil
}

func batchFields(b *store.Batch) []any { return []any{&b.Instance, &b.Token, &b.Deployment, &b.Data} }

// Events implements [store.Journal].
func (s *Store) Events(ctx context.Context, id store.ID) ([]store.Batch, error) {
	return all(ctx, s, batchFields, `SELECT instance, token, deployment, batch
		FROM tutti.events e JOIN tutti.instances i ON i.id = instance WHERE instance = $1 ORDER BY e.id`, id)
}

// History implements [store.Listings].
func (s *Store) History(ctx context.Context, id store.ID, from int64, backward bool, limit int) ([]store.Entry, error) {
	direction := `id >= $2 ORDER BY id`
	if backward {
		direction = `id <= $2 ORDER BY id DESC`
	}
	return all(ctx, s, func(e *store.Entry) []any { return []any{&e.Place, &e.Data} },
		`SELECT id, batch FROM tutti.events WHERE instance = $1 AND `+direction+` LIMIT $3`, id, from, limit)
}

// Feed implements [store.Journal].
func (s *Store) Feed(ctx context.Context, after store.Cursor, limit int) ([]store.Batch, store.Cursor, error) {
	at, err := placeOf(after)
	if err != nil {
		return nil, after, err
	}
	batches, err := all(ctx, s, func(b *store.Batch) []any { return append(batchFields(b), &at.tx, &at.id) },
		`SELECT instance, token, deployment, batch, tx, id FROM (
			SELECT *, sum(length(batch)) OVER (ORDER BY tx, id) - length(batch) AS ahead FROM (
				SELECT e.*, token, deployment FROM tutti.events e,
				LATERAL (SELECT token, deployment FROM tutti.instances WHERE id = instance LIMIT 1) i
				WHERE (tx, e.id) > ($1, $2) AND tx < `+horizon+` ORDER BY tx, e.id LIMIT $3) page) sized
		WHERE ahead < $4 ORDER BY tx, id`, at.tx, at.id, limit, config.EventBytes)
	if err != nil || len(batches) == 0 {
		return nil, after, err
	}
	return batches, at.cursor(), nil
}

// Present implements [store.Bookmarks].
func (s *Store) Present(ctx context.Context) (store.Cursor, error) {
	var p place
	err := s.one(ctx, `SELECT `+horizon, nil, &p.tx)
	return p.cursor(), err
}

// bookmarkCursor is the cursor in a row of bookmarks.
const bookmarkCursor = `CASE tx WHEN 0 THEN '' ELSE tx || '.' || id END`

// Bookmark implements [store.Bookmarks].
func (s *Store) Bookmark(ctx context.Context, name string, first store.Cursor) (c store.Cursor, err error) {
	p, err := placeOf(first)
	if err != nil {
		return "", err
	}
	err = s.one(ctx, `INSERT INTO tutti.bookmarks VALUES ($1, $2, $3) ON CONFLICT (name) DO UPDATE SET name = $1
		RETURNING `+bookmarkCursor, args{name, p.tx, p.id}, &c)
	return c, err
}

// MoveBookmark implements [store.Bookmarks].
func (s *Store) MoveBookmark(ctx context.Context, name string, to store.Cursor) error {
	p, err := placeOf(to)
	if err == nil {
		_, err = s.exec(ctx, `UPDATE tutti.bookmarks SET tx = $2, id = $3 WHERE name = $1`, name, p.tx, p.id)
	}
	return err
}

// Bookmarks implements [store.Bookmarks].
func (s *Store) Bookmarks(ctx context.Context) ([]store.Bookmark, error) {
	return all(ctx, s, func(b *store.Bookmark) []any { return []any{&b.Name, &b.Cursor} },
		`SELECT name, `+bookmarkCursor+` FROM tutti.bookmarks ORDER BY tx, id, name`)
}
