package postgres

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

const deploymentQuery = `SELECT d.id, process, name, hash, archive FROM tutti.deployments d JOIN tutti.processes p ON p.id = process `

func (s *Store) deployment(ctx context.Context, where string, a ...any) (d store.Deployment, err error) {
	err = s.one(ctx, deploymentQuery+where, a, &d.ID, &d.Process, &d.Name, &d.Hash, &d.Archive)
	return d, err
}

// Deploy implements [store.Deployments].
func (s *Store) Deploy(ctx context.Context, d store.Deployment) (store.Deployment, error) {
	const named = `WHERE name = $1 AND hash = $2`
	if stored, err := s.deployment(ctx, named, d.Name, d.Hash); !errors.Is(err, store.ErrNotFound) {
		return stored, err
	}
	if _, err := s.exec(ctx, `WITH p AS (
			INSERT INTO tutti.processes (name) VALUES ($1) ON CONFLICT (name) DO UPDATE SET name = $1 RETURNING id)
		INSERT INTO tutti.deployments (process, hash, archive) SELECT id, $2, $3 FROM p ON CONFLICT DO NOTHING`,
		d.Name, d.Hash, d.Archive); err != nil {
		return store.Deployment{}, err
	}
	return s.deployment(ctx, named, d.Name, d.Hash)
}

// Deployment implements [store.Deployments].
func (s *Store) Deployment(ctx context.Context, id store.DeploymentID) (store.Deployment, error) {
	return s.deployment(ctx, `WHERE d.id = $1`, id)
}

// Counts implements [store.Deployments].
func (s *Store) Counts(ctx context.Context) ([]store.Count, error) {
	return all(ctx, s, func(c *store.Count) []any {
		return []any{&c.Deployment, &c.Process, &c.Name, &c.Hash, &c.Status, &c.Total}
	}, `SELECT deployment, d.process, name, hash, status, total
		FROM (SELECT deployment, status, sum(total)::bigint AS total FROM tutti.counts GROUP BY 1, 2) c
		JOIN tutti.deployments d ON d.id = deployment JOIN tutti.processes p ON p.id = d.process
		WHERE total <> 0 ORDER BY deployment, status`)
}

const instanceColumns = `i.id, token, i.process, deployment, started, version, status, wake, ended, calling, parked, stuck, fault, reason`

func instanceFields(in *store.Instance) []any {
	return []any{
		&in.ID, &in.Token, &in.Process, &in.Deployment, instant{&in.Started}, &in.Version, &in.Status, instant{&in.Wake},
		instant{&in.Ended}, &in.Calling, &in.Parked, &in.Stuck, text{&in.Fault}, text{&in.Reason},
	}
}

// Instance implements [store.Instances].
func (s *Store) Instance(ctx context.Context, id store.ID) (in store.Instance, err error) {
	err = s.one(ctx, `SELECT `+instanceColumns+` FROM tutti.instances i WHERE id = $1`, args{id}, instanceFields(&in)...)
	return in, err
}

// Load implements [store.Instances]. One statement reads as of one moment.
func (s *Store) Load(ctx context.Context, id store.ID) (r store.Record, err error) {
	var ids []int64
	var data [][]byte
	err = s.one(ctx, `SELECT `+instanceColumns+`, root, c.* FROM tutti.instances i,
		(SELECT array_agg(id), array_agg(data) FROM tutti.chunks WHERE instance = $1) c (ids, data) WHERE i.id = $1`,
		args{id}, append(instanceFields(&r.Instance), &r.Root, &ids, &data)...)
	for i := range min(len(ids), len(data)) {
		r.Chunks = append(r.Chunks, vm.Chunk{ID: uint64(ids[i]), Data: data[i]})
	}
	return r, err
}

// Due implements [store.Instances]. The next wake may be another node's.
func (s *Store) Due(ctx context.Context, now time.Time, limit int, except []store.DeploymentID) (due []store.ID, next time.Time, err error) {
	err = s.one(ctx, `SELECT ARRAY(SELECT id FROM tutti.instances
			WHERE `+mine(`id`)+` AND wake <= $4 AND deployment <> ALL ($5) ORDER BY wake LIMIT $6),
		(SELECT min(wake) FROM tutti.instances WHERE wake > $4)`,
		s.share(now.UnixMicro(), append([]store.DeploymentID{}, except...), limit), &due, instant{&next})
	if len(due) == 0 {
		due = nil
	}
	return due, next, err
}

// Calling implements [store.Instances].
func (s *Store) Calling(ctx context.Context, after store.ID, limit int) ([]store.ID, error) {
	return all(ctx, s, itself[store.ID], `SELECT id FROM tutti.instances WHERE calling AND id > $1 ORDER BY id LIMIT $2`, after, limit)
}

// Find implements [store.Instances].
func (s *Store) Find(ctx context.Context, k store.Key, after store.ID, limit int) ([]store.ID, error) {
	return all(ctx, s, itself[store.ID], `SELECT instance FROM tutti.keys
		WHERE process = $1 AND key = $2 AND kind = 0 AND route = '' AND instance > $3 ORDER BY instance LIMIT $4`,
		k.Process, keyBytes(k.Text), after, limit)
}

// recentFloor stops a search by falling id at the lowest that started in time, if
// few did. If many did, the search soon fills its page anyway.
const recentFloor = `AND i.id >= (SELECT CASE WHEN count(*) < 10000 THEN min(id) ELSE 0 END
	FROM (SELECT id FROM tutti.instances WHERE started >= $6 ORDER BY started LIMIT 10000) recent) `

// filtered returns the end of a query for the instances that pass f, and its
// parameters. It is planned for their values, so clauses that are off drop out.
func filtered(f store.Filter, before store.ID, limit int) (string, args) {
	var statuses []int16
	for status := range int16(8) {
		if f.Status>>status&1 != 0 {
			statuses = append(statuses, status)
		}
	}
	if before == 0 {
		before = math.MaxInt64
	}
	query := ` FROM tutti.instances i WHERE i.id < $1 AND ($3::bigint = 0 OR i.process = $3) AND ($4::bigint = 0 OR deployment = $4)
		AND ($5::smallint[] IS NULL OR status = ANY ($5)) AND ($6::bigint = 0 OR started >= $6) AND (NOT $7 OR parked > 0 OR stuck) `
	a := args{pgx.QueryExecModeCacheDescribe, before, limit, f.Process, f.Deployment, statuses, micros(f.Since), f.Failed}
	if f.Key == "" {
		return query, a
	}
	return query + `AND i.id IN (SELECT instance FROM tutti.keys WHERE process = $3 AND key = $8 AND kind = 0 AND route = '') `,
		slices.Concat(a, args{keyBytes(f.Key)})
}

// List implements [store.Listings].
func (s *Store) List(ctx context.Context, f store.Filter, before store.ID, limit int) ([]store.Instance, error) {
	from, a := filtered(f, before, limit)
	if !f.Since.IsZero() && f.Key == "" {
		from += recentFloor
	}
	return all(ctx, s, instanceFields, `SELECT `+instanceColumns+from+`ORDER BY i.id DESC LIMIT $2`, a...)
}

// Total implements [store.Listings].
func (s *Store) Total(ctx context.Context, f store.Filter, limit int) (total int, err error) {
	from, a := filtered(f, 0, limit)
	if !f.Since.IsZero() { // A scan of the table would read all the older ones first.
		from += `ORDER BY started `
	}
	err = s.one(ctx, `SELECT count(*) FROM (SELECT`+from+`LIMIT $2) found`, a, &total)
	return total, err
}
