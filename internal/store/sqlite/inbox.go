package sqlite

import (
	"context"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/store"
)

const messageColumns = `m.id, m.process, m.arrived, m.expires, m.envelope`

// messageFields returns where messageColumns go, followed by more.
func messageFields(m *store.Message, more ...any) []any {
	return append([]any{&m.ID, &m.Process, instant{&m.Arrived}, instant{&m.Expires}, store.Envelope{Message: m}}, more...)
}

// message reads a waiting message, without its body.
func (s *session) message(id store.ID) (m store.Message, ok bool) {
	ok = s.one(`SELECT `+messageColumns+` FROM messages m WHERE id = ? AND dead IS NULL`, []any{int64(id)}, messageFields(&m)...)
	return m, ok
}

// leaving reads the messages that c removes, and reports whether all are there.
func (t *tx) leaving(c *store.Change) ([]store.Message, bool) {
	ids := slices.Clone(c.Consume)
	for _, b := range c.Bury {
		ids = append(ids, b.Message)
	}
	var messages []store.Message
	for _, id := range ids {
		m, ok := t.message(id)
		if !ok {
			return nil, false
		}
		messages = append(messages, m)
	}
	return messages, true
}

func (t *tx) notDead(id store.ID) bool {
	return !t.exists(`SELECT 1 FROM messages WHERE id = ? AND dead IS NOT NULL`, int64(id))
}

func (t *tx) writeInbox(c *store.Change, leaving []store.Message) {
	for i := range leaving {
		t.file(&leaving[i], -1, `DELETE FROM queues WHERE process = ? AND key = ? AND route = ? AND arrived = ? AND message = ?`)
	}
	for _, id := range slices.Concat(c.Consume, c.Discard) {
		t.exec(`DELETE FROM messages WHERE id = ?`, int64(id))
	}
	for _, b := range c.Bury {
		t.exec(`UPDATE messages SET dead = ? WHERE id = ?`, b.Reason, int64(b.Message))
	}
	for i := range c.Post {
		m := &c.Post[i]
		t.bytes += len(m.Body)
		t.exec(`INSERT INTO messages VALUES (?, ?, ?, ?, NULL, ?, ?)`,
			int64(m.ID), int64(m.Process), m.Arrived.UnixMicro(), m.Expires.UnixMicro(), store.Envelope{Message: m}.Bytes(), m.Body)
		t.file(m, 1, `INSERT INTO queues VALUES (?, ?, ?, ?, ?)`)
	}
}

// file runs a statement for each queue of a message that comes or goes.
func (t *tx) file(m *store.Message, delta int64, statement string) {
	t.inboxKnown, t.inboxUsed = true, true
	t.waiting[m.Process] += delta
	for _, q := range m.Queues() {
		t.bytes += pageBytes
		t.exec(statement, int64(m.Process), q.Key, q.Route, m.Arrived.UnixMicro(), int64(m.ID))
		// A backlog goes in batches under one key, which need be touched only once.
		k := store.Key{Process: m.Process, Text: q.Key}
		if recent := t.touched[max(0, len(t.touched)-4):]; !slices.Contains(recent, k) {
			t.touched = append(t.touched, k)
		}
	}
}

func (t *tx) inboxInUse() bool {
	if !t.inboxKnown {
		t.inboxKnown, t.inboxUsed = true, t.exists(`SELECT 1 FROM queues LIMIT 1`)
	}
	return t.inboxUsed
}

// touch decides whether a key is ready.
func (t *tx) touch(k store.Key) bool {
	if slices.ContainsFunc(t.heads(k), func(h store.Head) bool { return h.CanMove }) {
		t.exec(`INSERT OR REPLACE INTO ready VALUES (?, ?)`, int64(k.Process), k.Text)
		return true
	}
	t.exec(`DELETE FROM ready WHERE process = ? AND key = ?`, int64(k.Process), k.Text)
	return false
}

// heads skips from one queue to the next, so that their length does not matter.
func (s *session) heads(k store.Key) (heads []store.Head) {
	for from := ""; ; {
		var h store.Head
		if !s.one(`SELECT route, arrived, message,
				EXISTS (SELECT 1 FROM keys WHERE process = q.process AND key = q.key AND kind = 2 AND route = q.route)
			FROM queues q WHERE process = ? AND key = ? AND route >= ? ORDER BY route, arrived, message LIMIT 1`,
			[]any{int64(k.Process), k.Text, from}, &h.Route, instant{&h.Arrived}, &h.ID, &h.CanMove) {
			return heads
		}
		if h.Route == "" {
			m, ok := s.message(h.ID)
			h.CanMove = ok && !slices.ContainsFunc(m.Claims, func(claim string) bool {
				return s.held(store.Key{Process: k.Process, Text: claim})
			})
		}
		heads, from = append(heads, h), h.Route+"\x00"
	}
}

// Heads implements [store.Inbox].
func (s *Store) Heads(ctx context.Context, k store.Key) ([]store.Head, error) {
	r := s.reader(ctx)
	heads := r.heads(k)
	return heads, r.err
}

// Ready implements [store.Inbox].
func (s *Store) Ready(ctx context.Context, limit int) (keys []store.Key, err error) {
	r := s.reader(ctx)
	for scan := range r.rows(`SELECT process, key FROM ready ORDER BY rowid LIMIT ?`, limit) {
		var k store.Key
		scan(&k.Process, &k.Text)
		keys = append(keys, k)
	}
	return keys, r.err
}

// Queue implements [store.Inbox].
func (s *Store) Queue(ctx context.Context, k store.Key, route string, limit, maxBytes int) (front []store.Message, err error) {
	r := s.reader(ctx)
	for scan := range r.rows(`SELECT `+messageColumns+`, m.body FROM queues q JOIN messages m ON m.id = q.message
		WHERE q.process = ? AND q.key = ? AND q.route = ? ORDER BY q.arrived, q.message LIMIT ?`,
		k.Process, k.Text, route, limit) {
		var m store.Message
		scan(messageFields(&m, &m.Body)...)
		front = append(front, m)
		if maxBytes -= len(m.Body); maxBytes <= 0 {
			break
		}
	}
	return front, r.err
}

// Waiting implements [store.Inbox].
func (s *Store) Waiting(ctx context.Context, p store.ProcessID) (n int, err error) {
	r := s.reader(ctx)
	r.one(`SELECT waiting FROM processes WHERE id = ?`, []any{int64(p)}, &n)
	return n, r.err
}

// Expired implements [store.Inbox].
func (s *Store) Expired(ctx context.Context, now time.Time, limit int) (expired []store.Message, next time.Time, err error) {
	r := s.reader(ctx)
	for scan := range r.rows(`SELECT `+messageColumns+` FROM messages m WHERE dead IS NULL ORDER BY expires LIMIT ?`, limit) {
		var m store.Message
		if scan(messageFields(&m)...); m.Expires.After(now) {
			next = m.Expires
			break
		}
		expired = append(expired, m)
	}
	return expired, next, r.err
}

// DeadLetters implements [store.Inbox].
func (s *Store) DeadLetters(ctx context.Context, after store.ID, limit int) (letters []store.DeadLetter, err error) {
	r := s.reader(ctx)
	for scan := range r.rows(`SELECT `+messageColumns+`, dead FROM messages m INDEXED BY messages_dead
		WHERE dead IS NOT NULL AND id > ? ORDER BY id LIMIT ?`, after, limit) {
		var d store.DeadLetter
		scan(messageFields(&d.Message, &d.Reason)...)
		letters = append(letters, d)
	}
	return letters, r.err
}

// Receipt implements [store.Inbox].
func (s *Store) Receipt(ctx context.Context, key string) (store.Receipt, error) {
	r, receipt := s.reader(ctx), store.Receipt{Key: key}
	ok := r.one(`SELECT expires, digest, reply FROM receipts WHERE key = ?`, []any{key},
		instant{&receipt.Expires}, &receipt.Digest, &receipt.Reply)
	return receipt, r.found(ok)
}

// Purge implements [store.Inbox].
func (s *Store) Purge(ctx context.Context, now time.Time, limit int) (n int, err error) {
	if r := s.reader(ctx); !r.exists(`SELECT 1 FROM receipts WHERE expires <= ? LIMIT 1`, now.UnixMicro()) {
		return 0, r.err
	}
	err = s.transact(ctx, func(t *tx) {
		n = int(t.exec(`DELETE FROM receipts WHERE rowid IN (SELECT rowid FROM receipts WHERE expires <= ? LIMIT ?)`, now.UnixMicro(), limit))
		t.bytes += n * pageBytes
	})
	if err != nil {
		return 0, err
	}
	return n, nil
}
