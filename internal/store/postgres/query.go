package postgres

import (
	"context"
	"crypto/sha256"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
)

// args are the parameters of a statement.
type args = []any

// use calls f with a time limit, once every commit in doubt is over. Those hold
// the node's lock, so to take it is to wait for them.
func (s *Store) use(ctx context.Context, f func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, config.StoreTimeout)
	defer cancel()
	if doubts := s.doubts.Load(); doubts != s.settled.Load() {
		if _, err := s.pool.Exec(ctx, `SELECT pg_advisory_xact_lock($1::bigint)`, s.node); err != nil {
			return err
		}
		s.settled.Store(doubts)
	}
	return f(ctx)
}

// exec returns the number of rows that it changed.
func (s *Store) exec(ctx context.Context, statement string, a ...any) (changed int, err error) {
	err = s.use(ctx, func(ctx context.Context) error {
		tag, err := s.pool.Exec(ctx, statement, a...)
		changed = int(tag.RowsAffected())
		return err
	})
	return changed, err
}

// one scans the first row of a query, or returns [store.ErrNotFound].
func (s *Store) one(ctx context.Context, query string, a args, dest ...any) error {
	err := s.use(ctx, func(ctx context.Context) error { return s.pool.QueryRow(ctx, query, a...).Scan(dest...) })
	if errors.Is(err, pgx.ErrNoRows) {
		return store.ErrNotFound
	}
	return err
}

// all scans each row of a query into the fields of a T.
func all[T any](ctx context.Context, s *Store, fields func(*T) []any, query string, a ...any) (list []T, err error) {
	err = s.use(ctx, func(ctx context.Context) error {
		rows, _ := s.pool.Query(ctx, query, a...) // The rows have any error.
		list, err = collect(rows, fields)
		return err
	})
	return list, err
}

func collect[T any](rows pgx.Rows, fields func(*T) []any) ([]T, error) {
	return pgx.AppendRows([]T(nil), rows, func(row pgx.CollectableRow) (v T, err error) {
		err = row.Scan(fields(&v)...)
		return v, err
	})
}

// itself is the fields of a row that has one.
func itself[T any](v *T) []any { return []any{v} }

// column returns one field of each row, as an array for unnest.
func column[R, F any](rows []R, field func(R) F) []F {
	values := make([]F, len(rows))
	for i, r := range rows {
		values[i] = field(r)
	}
	return values
}

// micros is the stored form of a time, but 0 for NULL.
func micros(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}

// instant scans what micros made.
type instant struct{ time *time.Time }

func (t instant) Scan(src any) error {
	if n, ok := src.(int64); ok {
		*t.time = time.UnixMicro(n).UTC()
	}
	return nil
}

// text scans a bytea into a string.
type text struct{ to *string }

func (t text) ScanBytes(src []byte) error {
	*t.to = string(src)
	return nil
}

// maxKey keeps a key well within what an index entry can hold.
const maxKey = 1024

// keyBytes is the stored form of a key. A long one ends in its hash, after a
// byte that no text has. That form stands for the key when it is given back.
func keyBytes(key string) []byte {
	if len(key) <= maxKey {
		return []byte(key)
	}
	sum := sha256.Sum256([]byte(key))
	return append([]byte(key[:maxKey-len(sum)-1]+"\xff"), sum[:]...)
}

func storedKey(p store.ProcessID, key string) store.Key {
	if len(key) > maxKey {
		key = string(keyBytes(key))
	}
	return store.Key{Process: p, Text: key}
}

func keyFields(k *store.Key) []any { return []any{&k.Process, text{&k.Text}} }

// keyColumns returns the arrays of processes and texts.
func keyColumns(keys []store.Key) args {
	return args{
		column(keys, func(k store.Key) int64 { return int64(k.Process) }),
		column(keys, func(k store.Key) []byte { return keyBytes(k.Text) }),
	}
}
