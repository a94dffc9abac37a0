package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
)

// channelPrefix and a node's id name the channel on which it hears that there
// are notices. They themselves are rows, as a notification is small and is lost
// with the connection.
const channelPrefix = "tutti_"

func (t *tx) writeNotices(notices []store.Notice) {
	queueFor(t, notices, `WITH sent AS (
			INSERT INTO tutti.notices (node, data)
			SELECT target, data FROM unnest($2::bigint[], $3::bytea[], $4::bigint[], $5::bytea[]) n (node, receipt, instance, data),
			unnest(CASE
				WHEN n.node <> 0 THEN ARRAY[n.node]
				WHEN n.receipt <> '' THEN (SELECT nodes FROM tutti.receipts WHERE key = n.receipt)
				WHEN n.instance <> 0 THEN ARRAY(SELECT node FROM tutti.instances WHERE id = n.instance UNION
					SELECT id FROM tutti.nodes WHERE lease = ANY (ARRAY(SELECT lease FROM tutti.senders s WHERE s.instance = n.instance)))
				ELSE ARRAY(SELECT id FROM tutti.nodes) END) target
			WHERE target <> $1 RETURNING node)
		SELECT pg_notify('`+channelPrefix+`' || node, '') FROM sent GROUP BY node`, t.node,
		column(notices, func(n store.Notice) int64 { return int64(n.Node) }),
		column(notices, func(n store.Notice) []byte { return keyBytes(n.Receipt) }),
		column(notices, func(n store.Notice) int64 { return int64(n.Instance) }),
		column(notices, func(n store.Notice) []byte { return n.Data }))
}

// Receive implements [store.Cluster]. It deletes what it returned the last time.
func (s *Store) Receive(ctx context.Context, until time.Time) (notices [][]byte, err error) {
	err = s.inSession(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		if !s.unread {
			if err := awaitNotification(ctx, conn, until); err != nil {
				return err
			}
		}
		// Losing a deletion to a crash costs nothing, so it need not wait for the disk.
		rows, _ := conn.Query(ctx, `WITH read AS (DELETE FROM tutti.notices WHERE node = $1 AND id = ANY ($2))
			SELECT id, data FROM (SELECT set_config('synchronous_commit', 'off', true)) lazily
			LEFT JOIN (SELECT id, data FROM tutti.notices WHERE node = $1 AND id <> ALL ($2) ORDER BY id LIMIT $3) n ON true`,
			s.node, append([]int64{}, s.received...), config.SweepBatch)
		var id *int64
		var data []byte
		var ids []int64
		_, err := pgx.ForEachRow(rows, []any{&id, &data}, func() error {
			if id != nil {
				ids, notices = append(ids, *id), append(notices, data)
			}
			return nil
		})
		if err == nil {
			s.received, s.unread = ids, len(ids) == config.SweepBatch
		}
		return err
	})
	return notices, err
}

// awaitNotification returns nil when one comes, or at a time.
func awaitNotification(ctx context.Context, conn *pgx.Conn, until time.Time) error {
	wait, cancel := context.WithDeadline(ctx, until)
	defer cancel()
	if _, err := conn.WaitForNotification(wait); err != nil && wait.Err() == nil {
		return err
	}
	// One read answers all that have come.
	for cancel(); ; {
		if n, _ := conn.WaitForNotification(wait); n == nil {
			return nil
		}
	}
}

// writeSenders locks the rows that it relies on. So an adopter either skips one,
// or has taken it already and leaves this node to add another.
func (t *tx) writeSenders(w *wave) {
	queueFor(t, w.sending, `INSERT INTO tutti.senders (lease, instance) SELECT $1, id FROM unnest($2::bigint[]) id
		WHERE NOT EXISTS (SELECT FROM tutti.senders WHERE instance = id AND lease = $1 FOR SHARE)`, t.lease, w.sending)
	queueFor(t, w.quiet, `DELETE FROM tutti.senders WHERE instance = ANY ($1)`, w.quiet)
}

// Adopt implements [store.Cluster]. It marks the rows, so that it finds them
// again if it fails to hear that it got them. A row that is newer than its
// snapshot may be of a node that is too, and is left alone.
func (s *Store) Adopt(ctx context.Context, limit int) ([]store.ID, error) {
	ids, err := all(ctx, s, itself[store.ID], `UPDATE tutti.senders SET lease = $1, adoption = $2 WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM tutti.senders WHERE adoption = $2 OR lease <> ALL (ARRAY(SELECT lease FROM tutti.nodes))
			ORDER BY adoption = $2 DESC NULLS LAST LIMIT $3 FOR UPDATE SKIP LOCKED))
		RETURNING instance`, s.lease.Load(), s.adoption, limit)
	if err == nil {
		s.adoption = randomID()
	}
	return ids, err
}
