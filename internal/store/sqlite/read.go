package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"math"
	"strconv"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

const deploymentQuery = `SELECT d.id, process, name, hash, archive FROM deployments d JOIN processes p ON p.id = process `

func (s *session) deployment(query string, args ...any) (d store.Deployment, ok bool) {
	ok = s.one(query, args, &d.ID, &d.Process, &d.Name, &d.Hash, &d.Archive)
	return d, ok
}

// Deploy implements [store.Deployments]. It writes nothing for a version that is
// stored, so an engine can start on a full disk.
func (s *Store) Deploy(ctx context.Context, d store.Deployment) (stored store.Deployment, err error) {
	err = s.transact(ctx, func(t *tx) {
		const query = deploymentQuery + `WHERE name = ? AND hash = ?`
		var ok bool
		if stored, ok = t.deployment(query, d.Name, d.Hash); ok {
			return
		}
		t.bytes += len(d.Archive)
		t.exec(`INSERT OR IGNORE INTO processes (name) VALUES (?)`, d.Name)
		t.exec(`INSERT INTO deployments (process, hash, archive) SELECT id, ?, ? FROM processes WHERE name = ?`,
			d.Hash, orNull(d.Archive), d.Name)
		stored, _ = t.deployment(query, d.Name, d.Hash)
	})
	return stored, err
}

// Deployment implements [store.Deployments].
func (s *Store) Deployment(ctx context.Context, id store.DeploymentID) (store.Deployment, error) {
	r := s.reader(ctx)
	d, ok := r.deployment(deploymentQuery+`WHERE d.id = ?`, id)
	return d, r.found(ok)
}

// Counts implements [store.Deployments].
func (s *Store) Counts(ctx context.Context) (counts []store.Count, err error) {
	r := s.reader(ctx)
	for scan := range r.rows(`SELECT deployment, d.process, name, hash, status, total FROM counts
		JOIN deployments d ON d.id = deployment JOIN processes p ON p.id = d.process
		WHERE total <> 0 ORDER BY deployment, status`) {
		var c store.Count
		scan(&c.Deployment, &c.Process, &c.Name, &c.Hash, &c.Status, &c.Total)
		counts = append(counts, c)
	}
	return counts, r.err
}

const instanceColumns = `token, i.process, deployment, started, version, status, wake, ended, calling, parked, stuck,
	coalesce(fault, ''), coalesce(reason, '')`

// instanceFields returns where instanceColumns go, followed by more.
func instanceFields(in *store.Instance, more ...any) []any {
	return append([]any{
		&in.Token, &in.Process, &in.Deployment, instant{&in.Started}, &in.Version, &in.Status, instant{&in.Wake},
		instant{&in.Ended}, &in.Calling, &in.Parked, &in.Stuck, &in.Fault, &in.Reason,
	}, more...)
}

// Instance implements [store.Instances].
func (s *Store) Instance(ctx context.Context, id store.ID) (store.Instance, error) {
	r, in := s.reader(ctx), store.Instance{ID: id}
	ok := r.one(`SELECT `+instanceColumns+` FROM instances i WHERE id = ?`, []any{int64(id)}, instanceFields(&in)...)
	return in, r.found(ok)
}

// Load implements [store.Instances]. One statement reads as of one moment. Its
// first row has the root, and each other a chunk.
func (s *Store) Load(ctx context.Context, id store.ID) (store.Record, error) {
	r, record := s.reader(ctx), store.Record{Instance: store.Instance{ID: id}}
	for scan := range r.rows(`
		SELECT `+instanceColumns+`, NULL AS chunk, root FROM instances i WHERE id = ?1 UNION ALL
		SELECT `+instanceColumns+`, c.id, data FROM instances i JOIN chunks c ON c.instance = i.id WHERE i.id = ?1`, int64(id)) {
		var chunk sql.NullInt64
		var data []byte
		if scan(instanceFields(&record.Instance, &chunk, &data)...); chunk.Valid {
			record.Chunks = append(record.Chunks, vm.Chunk{ID: uint64(chunk.Int64), Data: data})
		} else {
			record.Root = data
		}
	}
	return record, r.found(record.Version != 0)
}

// Due implements [store.Instances].
func (s *Store) Due(ctx context.Context, now time.Time, limit int, except []store.DeploymentID) (due []store.ID, next time.Time, err error) {
	list, err := json.Marshal(append([]store.DeploymentID{}, except...))
	if err != nil {
		return nil, next, err
	}
	r := s.reader(ctx)
	due = r.ids(`SELECT id FROM instances WHERE wake <= ? AND deployment NOT IN (SELECT value FROM json_each(?))
		ORDER BY wake LIMIT ?`, now.UnixMicro(), string(list), limit)
	r.one(`SELECT min(wake) FROM instances WHERE wake > ?`, []any{now.UnixMicro()}, instant{&next})
	return due, next, r.err
}

// Calling implements [store.Instances].
func (s *Store) Calling(ctx context.Context, after store.ID, limit int) ([]store.ID, error) {
	r := s.reader(ctx)
	ids := r.ids(`SELECT id FROM instances INDEXED BY instances_calling WHERE calling AND id > ? ORDER BY id LIMIT ?`, after, limit)
	return ids, r.err
}

const batchQuery = `SELECT e.id, instance, token, deployment, batch FROM events e CROSS JOIN instances i ON i.id = instance `

// batches also returns the id of the last.
func (s *session) batches(maxBytes int, query string, args ...any) (batches []store.Batch, last int64) {
	for scan := range s.rows(query, args...) {
		var b store.Batch
		scan(&last, &b.Instance, &b.Token, &b.Deployment, &b.Data)
		batches = append(batches, b)
		if maxBytes -= len(b.Data); maxBytes <= 0 {
			break
		}
	}
	return batches, last
}

// Events implements [store.Journal].
func (s *Store) Events(ctx context.Context, id store.ID) ([]store.Batch, error) {
	r := s.reader(ctx)
	batches, _ := r.batches(math.MaxInt, batchQuery+`WHERE instance = ? ORDER BY e.id`, id)
	return batches, r.err
}

// Feed implements [store.Journal]. Writers take turns, so ids are in order of commit.
func (s *Store) Feed(ctx context.Context, after store.Cursor, limit int) ([]store.Batch, store.Cursor, error) {
	from, err := eventID(after)
	if err != nil {
		return nil, after, err
	}
	r := s.reader(ctx)
	batches, last := r.batches(config.EventBytes, batchQuery+`WHERE e.id > ? ORDER BY e.id LIMIT ?`, from, limit)
	if r.err != nil || len(batches) == 0 {
		return nil, after, r.err
	}
	return batches, store.Cursor(strconv.FormatInt(last, 10)), nil
}
