package sqlite

import (
	"context"
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// A tx is a transaction of the writer.
type tx struct {
	session
	bytes int // of data, roughly
	marks map[block]int64

	// Totals are written once, at the end.
	counts  map[tally]int64
	waiting map[store.ProcessID]int64

	// If no message waits, no key is or becomes ready, and none need be touched.
	inboxKnown, inboxUsed bool
	touched               []store.Key // by the current change
}

type tally struct {
	deployment store.DeploymentID
	status     vm.Status
}

// transact is not cut short by ctx: a cancelled commit has no known outcome.
func (s *Store) transact(ctx context.Context, work func(*tx)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	t := &tx{session: session{ctx: context.Background(), statements: &s.write}, marks: s.marks}
	t.exec(`BEGIN IMMEDIATE`)
	work(t)
	if t.err == nil {
		if t.exec(`COMMIT`); t.err == nil {
			s.log.committed(t.bytes)
			return nil
		}
		t.err = fmt.Errorf("%w: %w", store.ErrUnknownOutcome, t.err)
	}
	clear(s.marks)
	// This fails if SQLite has rolled back by itself, as it may on a full disk.
	_, _ = s.writer.ExecContext(t.ctx, `ROLLBACK`)
	s.log.failed()
	return t.err
}

// Reserve implements [store.Store].
func (s *Store) Reserve(ctx context.Context, n int) (store.ID, error) {
	var last store.ID
	err := s.transact(ctx, func(t *tx) {
		t.one(`SELECT last FROM ids`, nil, &last)
		t.exec(`UPDATE ids SET last = last + ?`, n)
	})
	return last + 1, err
}

// Commit implements [store.Store].
func (s *Store) Commit(ctx context.Context, changes []*store.Change) ([]store.Outcome, error) {
	outcomes := make([]store.Outcome, len(changes))
	err := s.transact(ctx, func(t *tx) {
		t.counts, t.waiting = map[tally]int64{}, map[store.ProcessID]int64{}
		for i, c := range changes {
			outcomes[i] = t.change(c)
		}
		t.writeTotals()
	})
	if err != nil {
		return nil, err
	}
	return outcomes, nil
}

// change needs no savepoint: it checks every condition before its first write,
// or by it.
func (t *tx) change(c *store.Change) (o store.Outcome) {
	gone, ok := t.leaving(c)
	if !ok || slices.ContainsFunc(c.Receipts, t.receiptExists) || slices.ContainsFunc(c.Discard, t.notDead) {
		return store.Outcome{Conflict: true}
	}
	t.touched = append(t.touched[:0], c.Recheck...)
	if step := c.Step; step != nil {
		if t.claimed(step, len(c.Consume) > 0) || !t.writeInstance(step) {
			return store.Outcome{Conflict: true}
		}
		t.writeParts(step)
		t.writeKeys(step)
	}
	t.writeInbox(c, gone)
	t.writeReceipts(c)
	if len(t.touched) > 0 && t.inboxInUse() {
		for _, k := range t.touched {
			o.Ready = t.touch(k) || o.Ready
		}
	}
	return o
}

func (t *tx) claimed(step *store.Step, consumes bool) bool {
	return slices.ContainsFunc(step.Claims, func(claim string) bool {
		k := store.Key{Process: step.New.Process, Text: claim}
		return t.held(k) || !consumes && t.inboxInUse() &&
			t.exists(`SELECT 1 FROM ready WHERE process = ? AND key = ?`, int64(k.Process), k.Text)
	})
}

// writeInstance reports false if the stored version is not the expected one.
func (t *tx) writeInstance(step *store.Step) bool {
	in := &step.New
	args := append(make([]any, 0, 15),
		in.Version, int64(in.Status), micros(in.Wake), micros(in.Ended), in.Calling, int64(in.Parked), in.Stuck,
		orNull(in.Fault), orNull(in.Reason), orNull(step.State.Root), int64(in.ID))
	if step.Old.Version == 0 {
		if t.exec(`INSERT OR IGNORE INTO instances
			(version, status, wake, ended, calling, parked, stuck, fault, reason, root, id, token, process, deployment, started)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			append(args, in.Token, int64(in.Process), int64(in.Deployment), in.Started.UnixMicro())...) == 0 {
			return false
		}
	} else {
		if t.exec(`UPDATE instances SET version = ?, status = ?, wake = ?, ended = ?, calling = ?, parked = ?, stuck = ?,
			fault = ?, reason = ?, root = coalesce(?, root) WHERE id = ? AND version = ?`,
			append(args, step.Old.Version)...) == 0 {
			return false
		}
		t.counts[tally{in.Deployment, step.Old.Status}]--
	}
	t.counts[tally{in.Deployment, in.Status}]++
	if step.Old.Version == 0 || in.Status == vm.Completed {
		t.mark(in)
	}
	return true
}

func (t *tx) writeParts(step *store.Step) {
	id := int64(step.New.ID)
	t.bytes += len(step.State.Root) + len(step.Events)
	for _, c := range step.State.Put {
		t.bytes += len(c.Data)
		t.exec(`INSERT INTO chunks VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET data = excluded.data`, id, int64(c.ID), c.Data)
	}
	for _, chunk := range step.State.Delete {
		t.exec(`DELETE FROM chunks WHERE instance = ? AND id = ?`, id, int64(chunk))
	}
	if step.Events != nil {
		t.exec(`INSERT INTO events (instance, batch) VALUES (?, ?)`, id, step.Events)
	}
}

func (t *tx) receiptExists(r store.Receipt) bool {
	return t.exists(`SELECT 1 FROM receipts WHERE key = ?`, r.Key)
}

func (t *tx) writeReceipts(c *store.Change) {
	for _, r := range c.Receipts {
		t.bytes += pageBytes
		t.exec(`INSERT INTO receipts VALUES (?, ?, ?, ?, NULL)`, r.Key, r.Expires.UnixMicro(), orNull(r.Digest), orNull(r.Reply))
	}
	for _, r := range c.Replies {
		t.bytes += len(r.Data)
		t.exec(`UPDATE receipts SET reply = ?, instance = nullif(?, 0) WHERE key = ?`, r.Data, int64(r.From), r.Receipt)
	}
}

func (t *tx) writeTotals() {
	for k, n := range t.counts {
		if n != 0 {
			t.exec(`INSERT INTO counts VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET total = total + excluded.total`,
				int64(k.deployment), int64(k.status), n)
		}
	}
	for p, n := range t.waiting {
		t.exec(`UPDATE processes SET waiting = waiting + ? WHERE id = ?`, n, int64(p))
	}
}
