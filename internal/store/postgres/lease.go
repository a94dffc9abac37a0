package postgres

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
)

// membership is a node's standing in the cluster.
type membership struct {
	// lease names the one that the node last took, and live the nodes that it last saw.
	lease atomic.Int64
	live  atomic.Pointer[[]int64]

	// These belong to the goroutine that renews. The session is a connection of
	// its own, so that a busy pool costs no lease.
	session  *pgx.Conn
	length   time.Duration
	received []int64 // notices that are yet to be deleted
	unread   bool    // there may be others

	mu sync.Mutex
	// sure ends when the lease may have run out, which is at until.
	sure    context.Context
	lapse   context.CancelFunc
	until   time.Time
	timer   *time.Timer
	renewed chan struct{} // closed by the next renewal
}

func (m *membership) init() {
	m.live.Store(new([]int64{}))
	m.sure, m.lapse = context.WithCancel(context.Background())
	m.lapse()
	m.renewed = make(chan struct{})
}

// trust has the node count on its lease until a time.
func (m *membership) trust(until time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.timer == nil || !m.timer.Stop() {
		m.sure, m.lapse = context.WithCancel(context.Background())
	}
	m.until, m.timer = until, time.AfterFunc(time.Until(until), m.lapse)
	close(m.renewed)
	m.renewed = make(chan struct{})
}

// leased waits until the lease is sure, and returns a context that ends when it
// no longer is.
func (m *membership) leased(ctx context.Context) (context.Context, error) {
	for {
		m.mu.Lock()
		sure, until, renewed := m.sure, m.until, m.renewed
		m.mu.Unlock()
		// A process that was paused may get here before the timer fires.
		if time.Now().Before(until) {
			return sure, nil
		}
		select {
		case <-renewed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Leased implements [store.Cluster].
func (s *Store) Leased(ctx context.Context) error {
	_, err := s.leased(ctx)
	return err
}

// Node implements [store.Cluster].
func (s *Store) Node() store.NodeID { return store.NodeID(s.node) }

// inSession calls f with the session, which it makes anew after an error.
func (s *Store) inSession(ctx context.Context, f func(context.Context, *pgx.Conn) error) (err error) {
	ctx, cancel := context.WithTimeout(ctx, max(s.length, config.Lease))
	defer cancel()
	if s.session == nil {
		if s.session, err = s.connect(ctx); err != nil {
			return err
		}
		s.unread = true
		_, err = s.session.Exec(ctx, fmt.Sprintf(`LISTEN %s%d; %s`, channelPrefix, s.node, newEra))
	}
	if err == nil {
		err = f(ctx, s.session)
	}
	if err != nil {
		s.hangUp()
	}
	return err
}

func (m *membership) hangUp() {
	if m.session != nil {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = m.session.Close(ctx) // It is closed even if it cannot say goodbye.
		m.session = nil
	}
}

// Join implements [store.Cluster].
func (s *Store) Join(ctx context.Context, length time.Duration) error {
	s.length = length
	lease := randomID()
	if err := s.inSession(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, `INSERT INTO tutti.nodes VALUES ($1, $2, now() + $3::interval, now())
			ON CONFLICT (id) DO UPDATE SET lease = $2, expires = excluded.expires`, s.node, lease, length)
		return err
	}); err != nil {
		return err
	}
	s.lease.Store(lease)
	_, err := s.Renew(ctx)
	return err
}

// Renew implements [store.Cluster].
//
// While the server is away no one can renew. So a node evicts others only once
// it has itself been renewing for half a lease, by when they have had their turn.
// It ends their commits too: one that a paused node left open holds locks.
func (s *Store) Renew(ctx context.Context) (changed bool, err error) {
	began := time.Now()
	var live []int64
	var renewed bool
	var batch pgx.Batch
	batch.Queue(`WITH me AS (
			UPDATE tutti.nodes SET expires = now() + $3::interval, steady = CASE WHEN expires < now() + $3::interval / 2 THEN now() ELSE steady END
			WHERE id = $1 AND lease = $2 RETURNING steady < now() - $3::interval / 2 AS judge),
		evicted AS (
			DELETE FROM tutti.nodes WHERE id IN (
				SELECT id FROM tutti.nodes WHERE (SELECT judge FROM me) AND id <> $1 AND expires < now() FOR UPDATE SKIP LOCKED)),
		stale AS (
			DELETE FROM tutti.notices WHERE (node, id) IN (
				SELECT node, id FROM tutti.notices WHERE sent < now() - $4::interval FOR UPDATE SKIP LOCKED))
		SELECT EXISTS (SELECT FROM me)`, s.node, s.lease.Load(), s.length, config.NoticeTTL,
	).QueryRow(func(row pgx.Row) error { return row.Scan(&renewed) })
	batch.Queue(`SELECT ARRAY(SELECT id FROM tutti.nodes ORDER BY id)`).QueryRow(func(row pgx.Row) error { return row.Scan(&live) })
	if err := s.inSession(ctx, func(ctx context.Context, conn *pgx.Conn) error { return conn.SendBatch(ctx, &batch).Close() }); err != nil {
		return false, err
	}
	if !renewed {
		s.trust(began)
		return false, store.ErrEvicted
	}
	s.trust(began.Add(s.length))
	before := *s.live.Swap(&live)
	if gone := slices.DeleteFunc(slices.Clone(before), func(id int64) bool { return slices.Contains(live, id) }); len(gone) > 0 {
		// Should this fail, the server's own limit on idle transactions ends them.
		_, _ = s.session.Exec(ctx, `SELECT pg_terminate_backend(pid) FROM pg_locks
			WHERE locktype = 'advisory' AND objsubid = 1 AND (classid::bigint << 32 | objid::bigint) = ANY ($1)`, gone)
	}
	return !slices.Equal(before, live), nil
}

// Leave implements [store.Cluster].
func (s *Store) Leave(ctx context.Context) error {
	s.trust(time.Now())
	defer s.hangUp()
	return s.inSession(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, `WITH n AS (DELETE FROM tutti.notices WHERE node = $1) DELETE FROM tutti.nodes WHERE id = $1`, s.node)
		return err
	})
}

// mine returns a condition on the parameters that share gives: that a row is
// this node's, or has a node that is gone and a number that falls to this one.
func mine(number string) string {
	return `(node = $1 OR node <> ALL ($2) AND ` + number + ` % greatest(cardinality($2), 1) = $3)`
}

func (s *Store) share(more ...any) args {
	live := *s.live.Load()
	return append(args{s.node, live, max(slices.Index(live, s.node), 0)}, more...)
}

// Exclusively implements [store.SharedJournal]. A name is held under the node's
// lease, so the node must have joined.
func (s *Store) Exclusively(ctx context.Context, name string, run func(context.Context)) error {
	for {
		sure, err := s.leased(ctx)
		if err != nil {
			return err
		}
		lease := s.lease.Load()
		// Of two nodes that find the holder gone, the second finds the row changed.
		taken, err := s.exec(ctx, `INSERT INTO tutti.roles AS r SELECT $1, $2 WHERE NOT EXISTS (
				SELECT FROM tutti.roles JOIN tutti.nodes USING (lease) WHERE name = $1 AND lease <> $2)
			ON CONFLICT (name) DO UPDATE SET lease = $2 WHERE r.lease = (SELECT lease FROM tutti.roles WHERE name = $1)`, name, lease)
		if err != nil {
			return err
		}
		if taken > 0 {
			s.hold(ctx, sure, name, lease, run)
			return nil
		}
		select {
		case <-time.After(config.ClusterPoll):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *Store) hold(ctx, sure context.Context, name string, lease int64, run func(context.Context)) {
	held, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(sure, cancel)()
	run(held)
	// Should this fail, the name goes with the lease.
	_, _ = s.exec(sure, `DELETE FROM tutti.roles WHERE name = $1 AND lease = $2`, name, lease)
}
