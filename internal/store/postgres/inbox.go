package postgres

import (
	"context"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/store"
)

// Lookup implements [store.Inbox].
func (s *Store) Lookup(ctx context.Context, p store.ProcessID, to []store.Address) (listener store.ID, ready bool, err error) {
	for _, a := range to {
		var id store.ID
		var keyReady bool
		if err := s.one(ctx, `SELECT
			coalesce((SELECT instance FROM tutti.keys WHERE process = $1 AND key = $2 AND kind = 2 AND route = $3 ORDER BY instance LIMIT 1), 0),
			EXISTS (SELECT FROM tutti.ready WHERE process = $1 AND key = $2)`,
			args{int64(p), keyBytes(a.Key), []byte(a.Route)}, &id, &keyReady); err != nil {
			return 0, false, err
		}
		if ready = ready || keyReady; listener == 0 {
			listener = id
		}
	}
	return listener, ready, nil
}

// Listening implements [store.Inbox].
func (s *Store) Listening(ctx context.Context, p store.ProcessID, to store.Address) ([]store.ID, error) {
	return all(ctx, s, itself[store.ID], `SELECT instance FROM tutti.keys
		WHERE process = $1 AND key = $2 AND kind = 2 AND route = $3 ORDER BY instance`, int64(p), keyBytes(to.Key), []byte(to.Route))
}

// Ready implements [store.Inbox].
func (s *Store) Ready(ctx context.Context, limit int) ([]store.Key, error) {
	return all(ctx, s, keyFields, `SELECT process, key FROM tutti.ready
		WHERE `+mine(`abs(hashtext(encode(key, 'hex'))::bigint)`)+` ORDER BY turn LIMIT $4`, s.share(limit)...)
}

// Heads implements [store.Inbox].
func (s *Store) Heads(ctx context.Context, k store.Key) ([]store.Head, error) {
	return all(ctx, s, func(h *store.Head) []any { return []any{text{&h.Route}, instant{&h.Arrived}, &h.ID, &h.CanMove} },
		`SELECT * FROM tutti.heads($1, $2) ORDER BY route`, k.Process, keyBytes(k.Text))
}

const messageColumns = `id, process, arrived, expires, envelope`

func messageFields(m *store.Message) []any {
	return []any{&m.ID, &m.Process, instant{&m.Arrived}, instant{&m.Expires}, store.Envelope{Message: m}}
}

// Queue implements [store.Inbox].
func (s *Store) Queue(ctx context.Context, k store.Key, route string, limit, maxBytes int) ([]store.Message, error) {
	return all(ctx, s, func(m *store.Message) []any { return append(messageFields(m), &m.Body) },
		`SELECT `+messageColumns+`, body FROM (
			SELECT m.*, sum(length(body)) OVER (ORDER BY m.arrived, id) - length(body) AS ahead
			FROM (SELECT message FROM tutti.queues WHERE process = $1 AND key = $2 AND route = $3 ORDER BY arrived, message LIMIT $4) q,
			LATERAL (SELECT * FROM tutti.messages WHERE id = message LIMIT 1) m) front
		WHERE ahead < $5 ORDER BY arrived, id`, k.Process, keyBytes(k.Text), []byte(route), limit, max(maxBytes, 1))
}

// Waiting implements [store.Inbox].
func (s *Store) Waiting(ctx context.Context, p store.ProcessID) (n int, err error) {
	err = s.one(ctx, `SELECT coalesce(sum(total), 0)::bigint FROM tutti.waiting WHERE process = $1`, args{p}, &n)
	return n, err
}

// Expired implements [store.Inbox].
func (s *Store) Expired(ctx context.Context, now time.Time, limit int) (expired []store.Message, next time.Time, err error) {
	const waiting = `SELECT ` + messageColumns + ` FROM tutti.messages WHERE dead IS NULL AND `
	expired, err = all(ctx, s, messageFields, `(`+waiting+`expires <= $1 ORDER BY expires LIMIT $2)
		UNION ALL (`+waiting+`expires > $1 ORDER BY expires LIMIT 1) ORDER BY expires`, now.UnixMicro(), limit)
	if i := slices.IndexFunc(expired, func(m store.Message) bool { return m.Expires.After(now) }); i >= 0 {
		return append([]store.Message(nil), expired[:i]...), expired[i].Expires, err
	}
	return expired, next, err
}

func letterFields(d *store.DeadLetter) []any {
	return append(messageFields(&d.Message), text{&d.Reason})
}

// DeadLetters implements [store.Inbox].
func (s *Store) DeadLetters(ctx context.Context, after store.ID, limit int) ([]store.DeadLetter, error) {
	return all(ctx, s, letterFields,
		`SELECT `+messageColumns+`, dead FROM tutti.messages WHERE dead IS NOT NULL AND id > $1 ORDER BY id LIMIT $2`, after, limit)
}

// DeadLetter implements [store.Listings].
func (s *Store) DeadLetter(ctx context.Context, id store.ID) (d store.DeadLetter, err error) {
	err = s.one(ctx, `SELECT `+messageColumns+`, dead, body FROM tutti.messages WHERE id = $1 AND dead IS NOT NULL`,
		args{id}, append(letterFields(&d), &d.Body)...)
	return d, err
}

// Receipt implements [store.Inbox].
func (s *Store) Receipt(ctx context.Context, key string) (store.Receipt, error) {
	return s.receipt(ctx, key, `SELECT expires, digest, reply FROM tutti.receipts WHERE key = $1`)
}

// Await implements [store.Cluster]. The row's lock orders it and the reply.
func (s *Store) Await(ctx context.Context, key string) (store.Receipt, error) {
	r, err := s.Receipt(ctx, key)
	if err != nil || r.Reply != nil {
		return r, err
	}
	return s.receipt(ctx, key, `UPDATE tutti.receipts SET nodes = array_remove(nodes, $2::bigint) || $2::bigint
		WHERE key = $1 RETURNING expires, digest, reply`, s.node)
}

func (s *Store) receipt(ctx context.Context, key, query string, more ...any) (store.Receipt, error) {
	r := store.Receipt{Key: key}
	err := s.one(ctx, query, append(args{keyBytes(key)}, more...), instant{&r.Expires}, &r.Digest, &r.Reply)
	return r, err
}

// Purge implements [store.Inbox].
func (s *Store) Purge(ctx context.Context, now time.Time, limit int) (int, error) {
	return s.exec(ctx, `DELETE FROM tutti.receipts WHERE key = ANY (ARRAY(
		SELECT key FROM tutti.receipts WHERE expires <= $1 ORDER BY expires LIMIT $2 FOR UPDATE SKIP LOCKED))`, now.UnixMicro(), limit)
}
