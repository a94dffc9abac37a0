package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/tutti/tutti/internal/store"
)

// Versions implements [store.Deployments].
func (s *Store) Versions(ctx context.Context) ([]store.Version, error) {
	return all(ctx, s, func(v *store.Version) []any {
		return []any{&v.ID, &v.Process, &v.Name, &v.Hash, &v.Standing, text{&v.Unit}, &v.Named, instant{&v.Deployed}, instant{&v.Changed}}
	}, `SELECT d.id, process, name, hash, standing, unit, named, deployed, changed
		FROM tutti.deployments d JOIN tutti.processes p ON p.id = process ORDER BY d.id`)
}

// Arrange implements [store.Deployments]. A batch is one transaction.
func (s *Store) Arrange(ctx context.Context, versions []store.Version) error {
	var batch pgx.Batch
	batch.Queue(`SELECT pg_advisory_xact_lock($1::integer, $2::integer)`, lockClass, versionsLock)
	for _, v := range versions {
		if v.Standing == store.Current {
			batch.Queue(`UPDATE tutti.deployments SET standing = 1, changed = nullif($1::bigint, 0) WHERE process = $2 AND standing = 2`,
				micros(v.Changed), v.Process)
		}
		if v.Named {
			batch.Queue(`UPDATE tutti.deployments SET named = false WHERE process = $1 AND named`, v.Process)
		}
		batch.Queue(`UPDATE tutti.deployments
			SET standing = $1, unit = $2, named = $3, deployed = nullif($4::bigint, 0), changed = nullif($5::bigint, 0) WHERE id = $6`,
			int16(v.Standing), []byte(v.Unit), v.Named, micros(v.Deployed), micros(v.Changed), v.ID)
	}
	return s.use(ctx, func(ctx context.Context) error { return s.pool.SendBatch(ctx, &batch).Close() })
}
