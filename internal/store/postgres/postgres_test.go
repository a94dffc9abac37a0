package postgres

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/store/storetest"
	"github.com/tutti/tutti/internal/testenv/pgtest"
)

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func open(tb testing.TB, url string) *Store {
	tb.Helper()
	s, err := Open(tb.Context(), url)
	check(tb, err)
	tb.Cleanup(func() { check(tb, s.Close()) })
	return s
}

// patient feeds only once the server's older transactions, which may be those of
// any other test, are over.
type patient struct{ *Store }

func (p patient) Feed(ctx context.Context, after store.Cursor, limit int) ([]store.Batch, store.Cursor, error) {
	var last int64
	err := p.one(ctx, `SELECT coalesce(max(tx), 0) FROM tutti.events`, nil, &last)
	for passed := false; err == nil && !passed; time.Sleep(time.Millisecond) {
		err = p.one(ctx, `SELECT $1 < `+horizon, args{last}, &passed)
	}
	if err != nil {
		return nil, after, err
	}
	return p.Store.Feed(ctx, after, limit)
}

func TestNewerIsRefused(t *testing.T) {
	url := pgtest.URL(t)
	s := open(t, url)
	_, err := s.exec(t.Context(), `INSERT INTO tutti.migrations (version_id, is_applied) VALUES (9999, true)`)
	check(t, err)
	if _, err := Open(t.Context(), url); err == nil || !strings.Contains(err.Error(), "newer release") {
		t.Fatalf("got %v", err)
	}
}

func TestSuite(t *testing.T) {
	url := pgtest.URL(t)
	storetest.Run(t, func(t *testing.T) (a, b store.Store) {
		first := open(t, url)
		t.Cleanup(func() {
			_, err := first.exec(context.Background(), `DROP SCHEMA tutti CASCADE`)
			check(t, err)
		})
		return patient{first}, patient{open(t, url)}
	})
}
