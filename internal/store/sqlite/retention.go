package sqlite

import (
	"context"
	"time"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// Aged implements [store.Retention].
func (s *Store) Aged(ctx context.Context, status vm.Status, by time.Time, limit int) ([]store.ID, error) {
	query := `SELECT id FROM instances INDEXED BY instances_by_end WHERE status > 2 AND status = ?1 AND ended <= ?2 ORDER BY ended LIMIT ?3`
	if status == vm.Completed {
		query = `SELECT id FROM blocks b INDEXED BY blocks_by_end CROSS JOIN instances ON id BETWEEN number << 8 AND (number << 8) + 255
			WHERE b.process = 0 AND completed AND earliest <= ?2 AND status = ?1 AND ended <= ?2 ORDER BY earliest LIMIT ?3`
	}
	r := s.reader(ctx)
	ids := r.ids(query, int64(status), by.UnixMicro(), limit)
	return ids, r.err
}

// Unread implements [store.Retention].
func (s *Store) Unread(ctx context.Context, ids []store.ID, after store.Cursor) (map[store.ID]int64, error) {
	read, err := eventID(after)
	if err != nil {
		return nil, err
	}
	r, unread := s.reader(ctx), map[store.ID]int64{}
	for _, id := range ids {
		var place int64
		if r.one(`SELECT id FROM events WHERE instance = ? AND id > ? ORDER BY id LIMIT 1`, []any{int64(id), read}, &place) {
			unread[id] = place
		}
	}
	return unread, r.err
}

// Delete implements [store.Retention].
func (s *Store) Delete(ctx context.Context, ids []store.ID) error {
	return s.transact(ctx, func(t *tx) { t.delete(ids) })
}

func (t *tx) delete(ids []store.ID) {
	t.counts = map[tally]int64{}
	thinned := map[block]bool{}
	for _, id := range ids {
		var k tally
		b := block{number: int64(id) >> blockBits}
		if !t.one(`DELETE FROM instances WHERE id = ? AND status >= 2 RETURNING deployment, status, process`,
			[]any{int64(id)}, &k.deployment, &k.status, &b.process) {
			continue
		}
		t.counts[k]--
		thinned[b], thinned[block{number: b.number}] = true, true
		rows := t.exec(`DELETE FROM chunks WHERE instance = ?`, int64(id)) +
			t.exec(`DELETE FROM keys WHERE instance = ?`, int64(id)) +
			t.exec(`DELETE FROM events WHERE instance = ?`, int64(id))
		t.bytes += int(rows) * pageBytes
	}
	t.writeTotals()
	const members = `FROM instances i WHERE id BETWEEN ?2 << 8 AND (?2 << 8) + 255 AND ?1 IN (0, i.process) AND (status = 2 OR NOT completed)`
	for b := range thinned {
		t.exec(`DELETE FROM blocks WHERE process = ?1 AND completed IN (0, 1) AND number = ?2 AND NOT EXISTS (SELECT 1 `+members+`)`,
			int64(b.process), b.number)
		t.exec(`UPDATE blocks SET earliest = (SELECT min(ended) `+members+`) WHERE process = ?1 AND completed = 1 AND number = ?2`,
			int64(b.process), b.number)
	}
	clear(t.marks)
}

// Erase implements [store.Retention]. What is deleted is overwritten in the
// database, so it only remains to empty the write-ahead log of older pages.
func (s *Store) Erase(ctx context.Context, id store.ID, reply []byte) error {
	err := s.transact(ctx, func(t *tx) {
		t.exec(`UPDATE receipts SET reply = ?2, instance = NULL
			WHERE instance = ?1 AND EXISTS (SELECT 1 FROM instances WHERE id = ?1 AND status >= 2)`, int64(id), reply)
		t.delete([]store.ID{id})
	})
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// Commits wait for this, so it does not wait for a long reader, such as a backup.
	_, err = s.writer.ExecContext(context.Background(),
		`PRAGMA busy_timeout = 250; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA `+busyTimeout)
	return err
}

// Trim implements [store.Retention].
func (s *Store) Trim(ctx context.Context, id store.ID, first, last int64) error {
	return s.transact(ctx, func(t *tx) {
		t.bytes += pageBytes * int(t.exec(`DELETE FROM events WHERE instance = ? AND id BETWEEN ? AND ?`, int64(id), first, last))
	})
}

// Unindex implements [store.Retention].
func (s *Store) Unindex(ctx context.Context, id store.ID, limit int) error {
	if r := s.reader(ctx); !r.exists(`SELECT 1 FROM keys WHERE instance = ? AND kind = 0 LIMIT 1 OFFSET ?`, int64(id), limit) {
		return r.err
	}
	return s.transact(ctx, func(t *tx) {
		t.bytes += pageBytes * int(t.exec(`DELETE FROM keys AS k WHERE instance = ?1 AND kind = 0
			AND NOT EXISTS (SELECT 1 FROM keys WHERE instance = ?1 AND key = k.key AND kind > 0)`, int64(id)))
	})
}
