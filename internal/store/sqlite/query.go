package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"

	"github.com/tutti/tutti/internal/store"
)

// statements prepares each statement once, when it is first used.
type statements struct {
	prepare  func(context.Context, string) (*sql.Stmt, error)
	prepared sync.Map // of *sql.Stmt, by text
}

func (s *statements) get(ctx context.Context, text string) (*sql.Stmt, error) {
	if stmt, ok := s.prepared.Load(text); ok {
		return stmt.(*sql.Stmt), nil
	}
	stmt, err := s.prepare(ctx, text)
	if err != nil {
		return nil, err
	}
	if first, raced := s.prepared.LoadOrStore(text, stmt); raced {
		return first.(*sql.Stmt), stmt.Close()
	}
	return stmt, nil
}

func (s *statements) close() error {
	var errs []error
	for _, stmt := range s.prepared.Range {
		errs = append(errs, stmt.(*sql.Stmt).Close())
	}
	s.prepared.Clear()
	return errors.Join(errs...)
}

// A session runs statements until one fails, and keeps that error. From then on
// it does nothing, so only its end needs a check.
type session struct {
	ctx        context.Context
	statements *statements
	err        error
}

func (s *Store) reader(ctx context.Context) *session { return &session{ctx: ctx, statements: &s.read} }

func (s *session) statement(text string) (stmt *sql.Stmt) {
	if s.err == nil {
		stmt, s.err = s.statements.get(s.ctx, text)
	}
	return stmt
}

// exec returns the number of rows that it changed.
func (s *session) exec(text string, args ...any) (changed int64) {
	if stmt := s.statement(text); s.err == nil {
		var result sql.Result
		if result, s.err = stmt.ExecContext(s.ctx, args...); s.err == nil {
			changed, s.err = result.RowsAffected()
		}
	}
	return changed
}

// A row is scanned into the places that it is given.
type row func(dest ...any)

// rows yields the rows of a query. The session must not be used in the loop.
func (s *session) rows(text string, args ...any) func(yield func(row) bool) {
	return func(yield func(row) bool) {
		stmt := s.statement(text)
		if s.err != nil {
			return
		}
		var rows *sql.Rows
		if rows, s.err = stmt.QueryContext(s.ctx, args...); s.err != nil {
			return
		}
		defer func() { s.err = errors.Join(s.err, rows.Err(), rows.Close()) }()
		scan := func(dest ...any) { s.err = rows.Scan(dest...) }
		for more := true; more && s.err == nil && rows.Next(); {
			more = yield(scan)
		}
	}
}

// one scans the first row of a query, and reports whether there is one.
func (s *session) one(text string, args []any, dest ...any) bool {
	for scan := range s.rows(text, args...) {
		scan(dest...)
		return s.err == nil
	}
	return false
}

func (s *session) exists(text string, args ...any) bool {
	var ignored int64
	return s.one(text, args, &ignored)
}

// found returns the session's error, or else ErrNotFound unless ok.
func (s *session) found(ok bool) error {
	if s.err == nil && !ok {
		return store.ErrNotFound
	}
	return s.err
}

func (s *session) ids(text string, args ...any) (ids []store.ID) {
	for scan := range s.rows(text, args...) {
		var id int64
		scan(&id)
		ids = append(ids, store.ID(id))
	}
	return ids
}

// micros is the stored form of a time.
func micros(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UnixMicro()
}

// instant scans what micros made.
type instant struct{ *time.Time }

func (t instant) Scan(src any) error {
	if n, ok := src.(int64); ok {
		*t.Time = time.UnixMicro(n).UTC()
	}
	return nil
}

// orNull keeps what is empty out of a row, and spares the driver a copy.
func orNull[T string | []byte](v T) any {
	if len(v) == 0 {
		return nil
	}
	return v
}
