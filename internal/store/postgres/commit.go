package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// slots is how many rows share a total.
const slots = 64

// A tx is the transaction of a commit group. Its statements are queued, and go
// to the server together.
type tx struct {
	conn        *pgx.Conn
	batch       *pgx.Batch
	node, lease int64

	// Totals are written once, at the end.
	counts  map[tally]int64
	waiting map[store.ProcessID]int64
}

type tally struct {
	deployment store.DeploymentID
	status     vm.Status
}

// Commit implements [store.Store]. It is not cut short by ctx: a cancelled
// commit has no known outcome.
func (s *Store) Commit(ctx context.Context, changes []*store.Change) ([]store.Outcome, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	outcomes := make([]store.Outcome, len(changes))
	err := s.use(context.WithoutCancel(ctx), func(ctx context.Context) error {
		conn, err := s.pool.Acquire(ctx)
		if err != nil {
			return err
		}
		// This closes a connection that is left in a transaction, which rolls it back.
		defer conn.Release()
		t := s.begin(conn.Conn())
		if err := t.apply(ctx, changes, outcomes); err != nil {
			return err
		}
		t.batch.Queue(`COMMIT`)
		if err = t.flush(ctx); err != nil && !refused(err) {
			s.doubts.Add(1)
			return fmt.Errorf("%w: %w", store.ErrUnknownOutcome, err)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return outcomes, nil
}

// refused reports whether the server itself said that the transaction failed. A
// FATAL error only says that the connection is over.
func refused(err error) bool {
	said, ok := errors.AsType[*pgconn.PgError](err)
	return ok && said.SeverityUnlocalized == "ERROR"
}

func (s *Store) begin(conn *pgx.Conn) *tx {
	t := &tx{
		conn: conn, batch: &pgx.Batch{}, node: s.node, lease: s.lease.Load(),
		counts: map[tally]int64{}, waiting: map[store.ProcessID]int64{},
	}
	t.batch.Queue(`BEGIN ISOLATION LEVEL READ COMMITTED`)
	// Every statement of a commit looks rows up by an index. A plan that was made
	// while a table was empty would go on scanning it as it grew.
	t.batch.Queue(`SELECT pg_advisory_xact_lock_shared($1::bigint),
		set_config('plan_cache_mode', 'force_generic_plan', true), set_config('jit', 'off', true),
		set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
		set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true),
		set_config('enable_material', 'off', true), set_config('idle_in_transaction_session_timeout', $2, true),
		CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END`,
		t.node, fmt.Sprint(config.StoreTimeout.Milliseconds()))
	return t
}

// flush makes a round trip.
func (t *tx) flush(ctx context.Context) error {
	batch := t.batch
	t.batch = &pgx.Batch{}
	return t.conn.SendBatch(ctx, batch).Close()
}

// queueFor queues a statement, unless it is for no rows.
func queueFor[R any](t *tx, rows []R, statement string, a ...any) {
	if len(rows) > 0 {
		t.batch.Queue(statement, a...)
	}
}

// ask queues a query, unless it is for no rows. The next flush passes each row of
// its result to found.
func ask[R, T any](t *tx, rows []R, fields func(*T) []any, found func(T), query string, a ...any) {
	if len(rows) == 0 {
		return
	}
	t.batch.Queue(query, a...).Query(func(result pgx.Rows) error {
		list, err := collect(result, fields)
		for _, v := range list {
			found(v)
		}
		return err
	})
}

// apply leaves the last writes queued. The outcomes are whole once those are flushed.
func (t *tx) apply(ctx context.Context, changes []*store.Change, outcomes []store.Outcome) error {
	t.lock(namesOf(changes))
	for len(changes) > 0 {
		n := independent(changes)
		f := t.read(namesOf(changes[:n]))
		if err := t.flush(ctx); err != nil {
			return err
		}
		var w wave
		for i, c := range changes[:n] {
			if outcomes[i].Conflict = f.conflicts(c); !outcomes[i].Conflict {
				t.add(&w, c, f, &outcomes[i])
			}
		}
		t.write(&w)
		changes, outcomes = changes[n:], outcomes[n:]
	}
	t.writeTotals()
	return nil
}

func (t *tx) writeTotals() {
	maps.DeleteFunc(t.counts, func(_ tally, n int64) bool { return n == 0 })
	tallies := slices.SortedFunc(maps.Keys(t.counts), func(a, b tally) int {
		return cmp.Or(cmp.Compare(a.deployment, b.deployment), cmp.Compare(a.status, b.status))
	})
	slot := t.node >> 1 % slots
	queueFor(t, tallies, `INSERT INTO tutti.counts AS c (slot, deployment, status, total)
		SELECT $1, * FROM unnest($2::bigint[], $3::bigint[], $4::bigint[])
		ON CONFLICT (deployment, status, slot) DO UPDATE SET total = c.total + excluded.total`, slot,
		column(tallies, func(k tally) int64 { return int64(k.deployment) }),
		column(tallies, func(k tally) int64 { return int64(k.status) }),
		column(tallies, func(k tally) int64 { return t.counts[k] }))
	processes := slices.Sorted(maps.Keys(t.waiting))
	queueFor(t, processes, `INSERT INTO tutti.waiting AS w (slot, process, total)
		SELECT $1, * FROM unnest($2::bigint[], $3::bigint[])
		ON CONFLICT (process, slot) DO UPDATE SET total = w.total + excluded.total`, slot,
		processes, column(processes, func(p store.ProcessID) int64 { return t.waiting[p] }))
}
