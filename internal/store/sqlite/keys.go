package sqlite

import (
	"context"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// The kinds of row in the keys table, as the statements spell them too.
const (
	indexed int64 = iota
	held
	listening
	muted
)

func (t *tx) writeKeys(step *store.Step) {
	in, stored := &step.New, step.Old.Version != 0
	id, ended := int64(in.ID), in.Status.Ended()
	switch {
	case !stored:
	case ended:
		t.touchAll(in)
		t.exec(`DELETE FROM keys WHERE instance = ? AND kind > 0`, id)
	case in.Stuck != step.Old.Stuck:
		t.touchAll(in)
		t.exec(`UPDATE keys SET kind = ? WHERE instance = ? AND kind >= 2`, listenKind(in), id)
	}
	for _, k := range step.Keys {
		if ended {
			k = vm.KeyState{Key: k.Key, Indexed: k.Indexed}
		} else if stored {
			t.exec(`DELETE FROM keys WHERE instance = ? AND key = ? AND kind > 0`, id, k.Key)
		}
		t.addKey(in, k)
	}
}

func (t *tx) addKey(in *store.Instance, k vm.KeyState) {
	add := func(kind int64, route string) {
		t.exec(`INSERT OR IGNORE INTO keys VALUES (?, ?, ?, ?, ?)`, int64(in.Process), k.Key, kind, route, int64(in.ID))
	}
	if k.Indexed {
		add(indexed, "")
	}
	if k.Held {
		add(held, "")
	}
	for _, route := range k.Listening {
		add(listenKind(in), route)
	}
	t.bytes += pageBytes
	t.touched = append(t.touched, store.Key{Process: in.Process, Text: k.Key})
}

func listenKind(in *store.Instance) int64 {
	if in.Stuck {
		return muted
	}
	return listening
}

// touchAll touches each key that an instance holds or listens on.
func (t *tx) touchAll(in *store.Instance) {
	if !t.inboxInUse() {
		return
	}
	for scan := range t.rows(`SELECT DISTINCT key FROM keys WHERE instance = ? AND kind > 0`, int64(in.ID)) {
		k := store.Key{Process: in.Process}
		scan(&k.Text)
		t.touched = append(t.touched, k)
	}
}

func (s *session) held(k store.Key) bool {
	return s.exists(`SELECT 1 FROM keys WHERE process = ? AND key = ? AND kind = 1 LIMIT 1`, int64(k.Process), k.Text)
}

// Lookup implements [store.Inbox].
func (s *Store) Lookup(ctx context.Context, p store.ProcessID, to []store.Address) (listener store.ID, ready bool, err error) {
	r := s.reader(ctx)
	for _, a := range to {
		var id int64
		var keyReady bool
		r.one(`SELECT
			coalesce((SELECT instance FROM keys WHERE process = ?1 AND key = ?2 AND kind = 2 AND route = ?3 ORDER BY instance LIMIT 1), 0),
			EXISTS (SELECT 1 FROM ready WHERE process = ?1 AND key = ?2)`,
			[]any{int64(p), a.Key, a.Route}, &id, &keyReady)
		if ready = ready || keyReady; listener == 0 {
			listener = store.ID(id)
		}
	}
	return listener, ready, r.err
}

// Listening implements [store.Inbox].
func (s *Store) Listening(ctx context.Context, p store.ProcessID, to store.Address) ([]store.ID, error) {
	r := s.reader(ctx)
	ids := r.ids(`SELECT instance FROM keys WHERE process = ? AND key = ? AND kind = 2 AND route = ? ORDER BY instance`, p, to.Key, to.Route)
	return ids, r.err
}

// Find implements [store.Instances].
func (s *Store) Find(ctx context.Context, k store.Key, after store.ID, limit int) ([]store.ID, error) {
	r := s.reader(ctx)
	ids := r.ids(`SELECT instance FROM keys WHERE process = ? AND key = ? AND kind = 0 AND route = '' AND instance > ?
		ORDER BY instance LIMIT ?`, k.Process, k.Text, after, limit)
	return ids, r.err
}
