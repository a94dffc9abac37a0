package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// Aged implements [store.Retention].
func (s *Store) Aged(ctx context.Context, status vm.Status, by time.Time, limit int) ([]store.ID, error) {
	return all(ctx, s, itself[store.ID], `SELECT id FROM tutti.instances WHERE status = $1 AND ended <= $2 ORDER BY ended LIMIT $3`,
		int16(status), by.UnixMicro(), limit)
}

// Unread implements [store.Retention].
func (s *Store) Unread(ctx context.Context, ids []store.ID, after store.Cursor) (map[store.ID]int64, error) {
	at, err := placeOf(after)
	if err != nil {
		return nil, err
	}
	rows, err := all(ctx, s, func(v *[2]int64) []any { return []any{&v[0], &v[1]} },
		`SELECT i, e.id FROM unnest($1::bigint[]) i,
		LATERAL (SELECT id FROM tutti.events WHERE instance = i AND (tx, id) > ($2, $3) ORDER BY id LIMIT 1) e`, ids, at.tx, at.id)
	unread := map[store.ID]int64{}
	for _, row := range rows {
		unread[store.ID(row[0])] = row[1]
	}
	return unread, err
}

// Delete implements [store.Retention].
func (s *Store) Delete(ctx context.Context, ids []store.ID) error {
	return s.delete(ctx, &pgx.Batch{}, ids)
}

// delete ends a transaction. No commit writes an instance that has ended, or the
// slot of the totals that this does, so it waits only for its like.
func (s *Store) delete(ctx context.Context, batch *pgx.Batch, ids []store.ID) error {
	batch.Queue(`SELECT pg_advisory_xact_lock($1::integer, $2::integer)`, lockClass, retentionLock)
	batch.Queue(`WITH gone AS (DELETE FROM tutti.instances WHERE id = ANY ($1) AND status >= 2 RETURNING id, deployment, status),
		chunks AS (DELETE FROM tutti.chunks WHERE instance = ANY (ARRAY(SELECT id FROM gone))),
		keys AS (DELETE FROM tutti.keys WHERE instance = ANY (ARRAY(SELECT id FROM gone))),
		events AS (DELETE FROM tutti.events WHERE instance = ANY (ARRAY(SELECT id FROM gone)))
		INSERT INTO tutti.counts AS c (slot, deployment, status, total) SELECT $2, deployment, status, -count(*) FROM gone GROUP BY 2, 3
		ON CONFLICT (deployment, status, slot) DO UPDATE SET total = c.total + excluded.total`, ids, slots)
	return s.use(ctx, func(ctx context.Context) error { return s.pool.SendBatch(ctx, batch).Close() })
}

// Erase implements [store.Retention].
func (s *Store) Erase(ctx context.Context, id store.ID, reply []byte) error {
	var batch pgx.Batch
	batch.Queue(`UPDATE tutti.receipts SET reply = $2, instance = NULL
		WHERE instance = $1 AND EXISTS (SELECT FROM tutti.instances WHERE id = $1 AND status >= 2)`, id, reply)
	return s.delete(ctx, &batch, []store.ID{id})
}

// Trim implements [store.Retention].
func (s *Store) Trim(ctx context.Context, id store.ID, first, last int64) error {
	_, err := s.exec(ctx, `DELETE FROM tutti.events WHERE instance = $1 AND id BETWEEN $2 AND $3`, id, first, last)
	return err
}

// Unindex implements [store.Retention].
func (s *Store) Unindex(ctx context.Context, id store.ID, limit int) error {
	_, err := s.exec(ctx, `DELETE FROM tutti.keys k WHERE instance = $1 AND kind = 0
		AND EXISTS (SELECT FROM tutti.keys WHERE instance = $1 AND kind = 0 OFFSET $2)
		AND NOT EXISTS (SELECT FROM tutti.keys WHERE instance = $1 AND key = k.key AND kind > 0)`, id, limit)
	return err
}
