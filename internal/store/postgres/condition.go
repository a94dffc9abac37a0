package postgres

import (
	"slices"

	"github.com/tutti/tutti/internal/store"
)

// names are the rows and keys that some changes speak of.
type names struct {
	created, updated []int64
	// unsettled are the instances whose every key is touched.
	unsettled []int64
	// messages are those that are taken out, waiting or dead.
	messages, posted []int64
	// Receipts are written as keys of process 0.
	receipts, replies []store.Key
	claims, touched   []store.Key
}

func namesOf(changes []*store.Change) *names {
	n := &names{}
	for _, c := range changes {
		if s := c.Step; s != nil {
			n.addStep(s)
		}
		for _, id := range slices.Concat(leaving(c), c.Discard) {
			n.messages = append(n.messages, int64(id))
		}
		for i := range c.Post {
			n.posted = append(n.posted, int64(c.Post[i].ID))
		}
		for _, r := range c.Receipts {
			n.receipts = append(n.receipts, storedKey(0, r.Key))
		}
		for _, r := range c.Replies {
			n.replies = append(n.replies, storedKey(0, r.Receipt))
		}
		n.touched = appendTouched(n.touched, c)
	}
	return n
}

func (n *names) addStep(s *store.Step) {
	id := int64(s.New.ID)
	if s.Old.Version == 0 {
		n.created = append(n.created, id)
	} else {
		n.updated = append(n.updated, id)
	}
	if unsettles(s) {
		n.unsettled = append(n.unsettled, id)
	}
	for _, claim := range s.Claims {
		n.claims = append(n.claims, storedKey(s.New.Process, claim))
	}
}

// unsettles reports whether a step changes all the keys of its instance.
func unsettles(s *store.Step) bool {
	return s.Old.Version != 0 && (s.New.Status.Ended() || s.New.Stuck != s.Old.Stuck)
}

// leaving returns the messages that c takes out of the inbox.
func leaving(c *store.Change) []store.ID {
	return append(column(c.Bury, func(b store.Burial) store.ID { return b.Message }), c.Consume...)
}

// appendTouched appends the keys that c touches and spells out.
func appendTouched(keys []store.Key, c *store.Change) []store.Key {
	for _, k := range c.Recheck {
		keys = append(keys, storedKey(k.Process, k.Text))
	}
	if s := c.Step; s != nil {
		for _, k := range s.Keys {
			keys = append(keys, storedKey(s.New.Process, k.Key))
		}
	}
	for i := range c.Post {
		for _, q := range c.Post[i].Queues() {
			keys = append(keys, storedKey(c.Post[i].Process, q.Key))
		}
	}
	return keys
}

// independent says how many changes, from the first, have conditions and rows
// that none before them affects, and so can be checked and written together.
//
// A claim may be checked before an earlier change lets go of a key that it does
// not spell out. It then conflicts, as it would have had it come a moment sooner.
func independent(changes []*store.Change) int {
	if len(changes) == 1 {
		return 1
	}
	ids, keys := map[int64]bool{}, map[store.Key]bool{}
	for i := range changes {
		n := namesOf(changes[i : i+1])
		own := slices.Concat(n.created, n.updated, n.messages, n.posted)
		if slices.ContainsFunc(own, func(id int64) bool { return ids[id] }) ||
			slices.ContainsFunc(slices.Concat(n.claims, n.receipts, n.replies), func(k store.Key) bool { return keys[k] }) {
			return i
		}
		for _, id := range own {
			ids[id] = true
		}
		for _, k := range slices.Concat(n.touched, n.receipts, n.replies) {
			keys[k] = true
		}
	}
	return len(changes)
}

// lock reads the keys of instances and messages before it has their locks. Those
// of a message never change, and if those of an instance do, so does its version.
func (t *tx) lock(n *names) {
	ids, keys := slices.Concat(n.updated, n.messages), slices.Concat(n.receipts, n.replies, n.claims, n.touched)
	t.batch.Queue(`SELECT tutti.lock_all($3, $4, ARRAY(
		SELECT hashint8extended(id, $3::integer) FROM unnest($5::bigint[]) id UNION
		SELECT hashtextextended(encode(key, 'hex'), process) FROM (
			SELECT * FROM unnest($1::bigint[], $2::bytea[]) UNION ALL
			SELECT process, key FROM tutti.keys WHERE instance = ANY ($6) AND kind > 0 UNION ALL
			SELECT process, key FROM tutti.queues WHERE message = ANY ($7)) k (process, key)))`,
		append(keyColumns(keys), lockClass, storeLock, ids, n.unsettled, n.messages)...)
}

// facts are what the store has under some names.
type facts struct {
	versions map[store.ID]int64
	messages map[store.ID]messageFact
	receipts map[store.Key]bool
	claims   map[store.Key]claimFact
	// instanceKeys are those held or listened on, and messageKeys those filed under.
	instanceKeys, messageKeys map[store.ID][]store.Key
}

type messageFact struct {
	id      store.ID
	process store.ProcessID
	dead    bool
}

type claimFact struct {
	key         store.Key
	held, ready bool
}

// read returns facts that the next flush fills in.
func (t *tx) read(n *names) *facts {
	f := &facts{
		versions: map[store.ID]int64{}, messages: map[store.ID]messageFact{},
		receipts: map[store.Key]bool{}, claims: map[store.Key]claimFact{},
		instanceKeys: map[store.ID][]store.Key{}, messageKeys: map[store.ID][]store.Key{},
	}
	instances := slices.Concat(n.created, n.updated)
	ask(t, instances, func(v *[2]int64) []any { return []any{&v[0], &v[1]} }, func(v [2]int64) { f.versions[store.ID(v[0])] = v[1] },
		`SELECT id, version FROM tutti.instances WHERE id = ANY ($1)`, instances)
	ask(t, n.messages, func(m *messageFact) []any { return []any{&m.id, &m.process, &m.dead} }, func(m messageFact) { f.messages[m.id] = m },
		`SELECT id, process, dead IS NOT NULL FROM tutti.messages WHERE id = ANY ($1)`, n.messages)
	ask(t, n.receipts, keyFields, func(k store.Key) { f.receipts[k] = true },
		`SELECT 0, key FROM tutti.receipts WHERE key = ANY ($1)`, keyColumns(n.receipts)[1])
	ask(t, n.claims, func(c *claimFact) []any { return append(keyFields(&c.key), &c.held, &c.ready) }, func(c claimFact) { f.claims[c.key] = c },
		`SELECT process, key,
			EXISTS (SELECT FROM tutti.keys k WHERE k.process = c.process AND k.key = c.key AND kind = 1 OFFSET 0),
			EXISTS (SELECT FROM tutti.ready r WHERE r.process = c.process AND r.key = c.key OFFSET 0)
		FROM unnest($1::bigint[], $2::bytea[]) c (process, key)`, keyColumns(n.claims)...)
	t.readKeys(f.instanceKeys, n.unsettled, `SELECT process, key, instance FROM tutti.keys WHERE instance = ANY ($1) AND kind > 0`)
	t.readKeys(f.messageKeys, n.messages, `SELECT process, key, message FROM tutti.queues WHERE message = ANY ($1)`)
	return f
}

func (t *tx) readKeys(into map[store.ID][]store.Key, ids []int64, query string) {
	type owned struct {
		key store.Key
		by  store.ID
	}
	ask(t, ids, func(o *owned) []any { return append(keyFields(&o.key), &o.by) },
		func(o owned) { into[o.by] = append(into[o.by], o.key) }, query, ids)
}

func (f *facts) conflicts(c *store.Change) bool {
	absent := func(dead bool) func(store.ID) bool {
		return func(id store.ID) bool {
			m, ok := f.messages[id]
			return !ok || m.dead != dead
		}
	}
	if slices.ContainsFunc(leaving(c), absent(false)) || slices.ContainsFunc(c.Discard, absent(true)) ||
		slices.ContainsFunc(c.Receipts, func(r store.Receipt) bool { return f.receipts[storedKey(0, r.Key)] }) {
		return true
	}
	s := c.Step
	return s != nil && (f.versions[s.New.ID] != s.Old.Version || slices.ContainsFunc(s.Claims, func(text string) bool {
		claim := f.claims[storedKey(s.New.Process, text)]
		return claim.held || claim.ready && len(c.Consume) == 0
	}))
}
