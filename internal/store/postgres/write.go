package postgres

import (
	"slices"

	"github.com/tutti/tutti/internal/store"
)

// A wave is what some changes that are independent write, table by table.
type wave struct {
	created, updated []*store.Step
	events           []*store.Step
	put, deleted     []chunkRow
	// sending are the instances whose calls this node sends, and quiet those that
	// no longer have any.
	sending, quiet []int64

	ended, muted, unmuted []int64
	replacedKeys, keys    []keyRow

	leaving, removed []store.ID
	buried           []store.Burial
	posted           []*store.Message
	queues           []queueRow

	receipts []store.Receipt
	replies  []store.Reply
	notices  []store.Notice

	// touched has each key once, and watchers the changes that touch it.
	touched  []store.Key
	watchers map[store.Key][]*store.Outcome
}

type chunkRow struct {
	instance, id int64
	data         []byte
}

// The kinds of row in the keys table, as the statements spell them too.
const (
	indexed int16 = iota
	held
	listening
	muted
)

type keyRow struct {
	in         *store.Instance
	kind       int16
	key, route string
}

type queueRow struct {
	*store.Message
	store.Address
}

// add adds a change whose conditions hold.
func (t *tx) add(w *wave, c *store.Change, f *facts, o *store.Outcome) {
	touched := appendTouched(nil, c)
	if s := c.Step; s != nil {
		t.addStep(w, s)
		w.addKeys(s)
		touched = append(touched, f.instanceKeys[s.New.ID]...)
	}
	for _, id := range leaving(c) {
		t.waiting[f.messages[id].process]--
		w.leaving, touched = append(w.leaving, id), append(touched, f.messageKeys[id]...)
	}
	w.removed, w.buried = append(append(w.removed, c.Consume...), c.Discard...), append(w.buried, c.Bury...)
	for i := range c.Post {
		m := &c.Post[i]
		t.waiting[m.Process]++
		w.posted = append(w.posted, m)
		for _, q := range m.Queues() {
			w.queues = append(w.queues, queueRow{m, q})
		}
	}
	w.receipts, w.replies = append(w.receipts, c.Receipts...), append(w.replies, c.Replies...)
	w.notices = append(w.notices, c.Notices...)

	if w.watchers == nil {
		w.watchers = map[store.Key][]*store.Outcome{}
	}
	for _, k := range touched {
		if w.watchers[k] == nil {
			w.touched = append(w.touched, k)
		}
		w.watchers[k] = append(w.watchers[k], o)
	}
}

func (t *tx) addStep(w *wave, s *store.Step) {
	id := int64(s.New.ID)
	if s.Old.Version == 0 {
		w.created = append(w.created, s)
	} else {
		w.updated = append(w.updated, s)
		t.counts[tally{s.New.Deployment, s.Old.Status}]--
	}
	t.counts[tally{s.New.Deployment, s.New.Status}]++
	for _, c := range s.State.Put {
		w.put = append(w.put, chunkRow{id, int64(c.ID), c.Data})
	}
	for _, chunk := range s.State.Delete {
		w.deleted = append(w.deleted, chunkRow{instance: id, id: int64(chunk)})
	}
	if s.Events != nil {
		w.events = append(w.events, s)
	}
	if s.New.Calling && s.Sends {
		w.sending = append(w.sending, id)
	} else if s.Old.Calling && !s.New.Calling {
		w.quiet = append(w.quiet, id)
	}
}

func (w *wave) addKeys(s *store.Step) {
	in, ended, listen := &s.New, s.New.Status.Ended(), listening
	if in.Stuck {
		listen = muted
	}
	switch id := int64(in.ID); {
	case !unsettles(s):
	case ended:
		w.ended = append(w.ended, id)
	case in.Stuck:
		w.muted = append(w.muted, id)
	default:
		w.unmuted = append(w.unmuted, id)
	}
	for _, k := range s.Keys {
		if k.Indexed {
			w.keys = append(w.keys, keyRow{in, indexed, k.Key, ""})
		}
		if ended {
			continue
		}
		if s.Old.Version != 0 {
			w.replacedKeys = append(w.replacedKeys, keyRow{in: in, key: k.Key})
		}
		if k.Held {
			w.keys = append(w.keys, keyRow{in, held, k.Key, ""})
		}
		for _, route := range k.Listening {
			w.keys = append(w.keys, keyRow{in, listen, k.Key, route})
		}
	}
}

func (t *tx) write(w *wave) {
	// A reply locks its receipt, so the notices find every node that awaits it.
	t.writeReceipts(w)
	t.writeNotices(w.notices)
	t.writeInstances(w)
	t.writeSenders(w)
	t.writeParts(w)
	t.writeKeys(w)
	t.writeInbox(w)
	t.touch(w)
}

func (t *tx) writeReceipts(w *wave) {
	queueFor(t, w.receipts, `INSERT INTO tutti.receipts (nodes, key, expires, digest, reply)
		SELECT ARRAY[$1::bigint], * FROM unnest($2::bytea[], $3::bigint[], $4::bytea[], $5::bytea[])`, t.node,
		column(w.receipts, func(r store.Receipt) []byte { return keyBytes(r.Key) }),
		column(w.receipts, func(r store.Receipt) int64 { return r.Expires.UnixMicro() }),
		column(w.receipts, func(r store.Receipt) []byte { return r.Digest }),
		column(w.receipts, func(r store.Receipt) []byte { return r.Reply }))
	queueFor(t, w.replies, `UPDATE tutti.receipts r SET reply = u.data, instance = nullif(u.instance, 0)
		FROM unnest($1::bytea[], $2::bytea[], $3::bigint[]) u (key, data, instance) WHERE r.key = u.key`,
		column(w.replies, func(r store.Reply) []byte { return keyBytes(r.Receipt) }),
		column(w.replies, func(r store.Reply) []byte { return r.Data }),
		column(w.replies, func(r store.Reply) int64 { return int64(r.From) }))
}

// stepRows is a table of the parameters that stepColumns gives, from the second on.
const stepRows = `unnest($2::bigint[], $3::bigint[], $4::smallint[], $5::bigint[], $6::bigint[], $7::boolean[], $8::integer[],
	$9::boolean[], $10::bytea[], $11::bytea[], $12::bytea[], $13::bigint[], $14::bigint[], $15::bigint[], $16::bigint[])
	u (id, version, status, wake, ended, calling, parked, stuck, fault, reason, root, token, process, deployment, started)`

func (t *tx) stepColumns(steps []*store.Step) args {
	type step = *store.Step
	return args{
		t.node,
		column(steps, stepID),
		column(steps, func(s step) int64 { return s.New.Version }),
		column(steps, func(s step) int16 { return int16(s.New.Status) }),
		column(steps, func(s step) int64 { return micros(s.New.Wake) }),
		column(steps, func(s step) int64 { return micros(s.New.Ended) }),
		column(steps, func(s step) bool { return s.New.Calling }),
		column(steps, func(s step) int32 { return int32(s.New.Parked) }),
		column(steps, func(s step) bool { return s.New.Stuck }),
		column(steps, func(s step) []byte { return []byte(s.New.Fault) }),
		column(steps, func(s step) []byte { return []byte(s.New.Reason) }),
		column(steps, func(s step) []byte { return s.State.Root }),
		column(steps, func(s step) int64 { return s.New.Token }),
		column(steps, func(s step) int64 { return int64(s.New.Process) }),
		column(steps, func(s step) int64 { return int64(s.New.Deployment) }),
		column(steps, func(s step) int64 { return s.New.Started.UnixMicro() }),
	}
}

func stepID(s *store.Step) int64 { return int64(s.New.ID) }

func (t *tx) writeInstances(w *wave) {
	queueFor(t, w.created, `INSERT INTO tutti.instances
		(node, id, version, status, wake, ended, calling, parked, stuck, fault, reason, root, token, process, deployment, started)
		SELECT $1, id, version, status, nullif(wake, 0), nullif(ended, 0), calling, parked, stuck, fault, reason, root,
			token, process, deployment, started FROM `+stepRows, t.stepColumns(w.created)...)
	queueFor(t, w.updated, `UPDATE tutti.instances i SET node = $1, version = u.version, status = u.status,
			wake = nullif(u.wake, 0), ended = nullif(u.ended, 0), calling = u.calling, parked = u.parked, stuck = u.stuck,
			fault = u.fault, reason = u.reason, root = coalesce(u.root, i.root)
		FROM `+stepRows+` WHERE i.id = u.id`, t.stepColumns(w.updated)...)
}

func (t *tx) writeParts(w *wave) {
	instance, id := func(c chunkRow) int64 { return c.instance }, func(c chunkRow) int64 { return c.id }
	queueFor(t, w.put, `INSERT INTO tutti.chunks SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::bytea[])
		ON CONFLICT (instance, id) DO UPDATE SET data = excluded.data`,
		column(w.put, instance), column(w.put, id), column(w.put, func(c chunkRow) []byte { return c.data }))
	queueFor(t, w.deleted, `DELETE FROM tutti.chunks c USING unnest($1::bigint[], $2::bigint[]) u (instance, id)
		WHERE c.instance = u.instance AND c.id = u.id`, column(w.deleted, instance), column(w.deleted, id))
	queueFor(t, w.events, `INSERT INTO tutti.events (tx, instance, batch)
		SELECT (SELECT base + pg_current_xact_id()::text::bigint FROM tutti.era), * FROM unnest($1::bigint[], $2::bytea[])`,
		column(w.events, stepID), column(w.events, func(s *store.Step) []byte { return s.Events }))
}

func (t *tx) writeKeys(w *wave) {
	const relisten = `UPDATE tutti.keys SET kind = $2 WHERE instance = ANY ($1) AND kind >= 2`
	instance, key := func(k keyRow) int64 { return int64(k.in.ID) }, func(k keyRow) []byte { return keyBytes(k.key) }
	queueFor(t, w.ended, `DELETE FROM tutti.keys WHERE instance = ANY ($1) AND kind > 0`, w.ended)
	queueFor(t, w.muted, relisten, w.muted, muted)
	queueFor(t, w.unmuted, relisten, w.unmuted, listening)
	queueFor(t, w.replacedKeys, `DELETE FROM tutti.keys k USING unnest($1::bigint[], $2::bytea[]) u (instance, key)
		WHERE k.instance = u.instance AND k.key = u.key AND kind > 0`, column(w.replacedKeys, instance), column(w.replacedKeys, key))
	queueFor(t, w.keys, `INSERT INTO tutti.keys (process, instance, kind, key, route)
		SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::smallint[], $4::bytea[], $5::bytea[]) ON CONFLICT DO NOTHING`,
		column(w.keys, func(k keyRow) int64 { return int64(k.in.Process) }), column(w.keys, instance),
		column(w.keys, func(k keyRow) int16 { return k.kind }), column(w.keys, key),
		column(w.keys, func(k keyRow) []byte { return []byte(k.route) }))
}

func (t *tx) writeInbox(w *wave) {
	queueFor(t, w.leaving, `DELETE FROM tutti.queues WHERE message = ANY ($1)`, w.leaving)
	queueFor(t, w.removed, `DELETE FROM tutti.messages WHERE id = ANY ($1)`, w.removed)
	queueFor(t, w.buried, `UPDATE tutti.messages m SET dead = u.reason
		FROM unnest($1::bigint[], $2::bytea[]) u (id, reason) WHERE m.id = u.id`,
		column(w.buried, func(b store.Burial) int64 { return int64(b.Message) }),
		column(w.buried, func(b store.Burial) []byte { return []byte(b.Reason) }))
	type message = *store.Message
	queueFor(t, w.posted, `INSERT INTO tutti.messages (id, process, arrived, expires, envelope, body)
		SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::bigint[], $5::bytea[], $6::bytea[])`,
		column(w.posted, func(m message) int64 { return int64(m.ID) }),
		column(w.posted, func(m message) int64 { return int64(m.Process) }),
		column(w.posted, func(m message) int64 { return m.Arrived.UnixMicro() }),
		column(w.posted, func(m message) int64 { return m.Expires.UnixMicro() }),
		column(w.posted, func(m message) []byte { return store.Envelope{Message: m}.Bytes() }),
		column(w.posted, func(m message) []byte { return m.Body }))
	queueFor(t, w.queues, `INSERT INTO tutti.queues (process, arrived, message, key, route)
		SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::bytea[], $5::bytea[])`,
		column(w.queues, func(q queueRow) int64 { return int64(q.Process) }),
		column(w.queues, func(q queueRow) int64 { return q.Arrived.UnixMicro() }),
		column(w.queues, func(q queueRow) int64 { return int64(q.ID) }),
		column(w.queues, func(q queueRow) []byte { return keyBytes(q.Key) }),
		column(w.queues, func(q queueRow) []byte { return []byte(q.Route) }))
}

// touch decides which keys are ready. One that stays so stays with its node,
// which is at work on it.
func (t *tx) touch(w *wave) {
	keys := keyColumns(w.touched)
	// A waiting start depends on all its claims. Of two commits that each let go
	// of one, the second must see what the first did.
	queueFor(t, w.touched, `SELECT pg_advisory_xact_lock($3::integer, $4::integer) WHERE EXISTS (
		SELECT FROM unnest($1::bigint[], $2::bytea[]) k (process, key), LATERAL
		(SELECT FROM tutti.queues q WHERE q.process = k.process AND q.key = k.key AND q.route = '' LIMIT 1) start)`,
		slices.Concat(keys, args{lockClass, claimsLock})...)
	ask(t, w.touched, keyFields, func(k store.Key) {
		for _, o := range w.watchers[k] {
			o.Ready = true
		}
	}, `WITH touched AS MATERIALIZED (
			SELECT process, key, EXISTS (SELECT FROM tutti.heads(process, key) WHERE can_move) AS ready
			FROM unnest($1::bigint[], $2::bytea[]) k (process, key)),
		struck AS (
			DELETE FROM tutti.ready r USING touched k WHERE NOT k.ready AND r.process = k.process AND r.key = k.key)
		INSERT INTO tutti.ready (process, key, node) SELECT process, key, $3 FROM touched WHERE ready
		ON CONFLICT (process, key) DO UPDATE SET turn = excluded.turn RETURNING process, key`,
		slices.Concat(keys, args{t.node})...)
}
