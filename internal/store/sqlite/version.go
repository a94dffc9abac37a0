package sqlite

import (
	"context"

	"github.com/tutti/tutti/internal/store"
)

// Versions implements [store.Deployments].
func (s *Store) Versions(ctx context.Context) (versions []store.Version, err error) {
	r := s.reader(ctx)
	for scan := range r.rows(`SELECT d.id, process, name, hash, standing, unit, named, deployed, changed
		FROM deployments d JOIN processes p ON p.id = process ORDER BY d.id`) {
		var v store.Version
		scan(&v.ID, &v.Process, &v.Name, &v.Hash, &v.Standing, &v.Unit, &v.Named, instant{&v.Deployed}, instant{&v.Changed})
		versions = append(versions, v)
	}
	return versions, r.err
}

// Arrange implements [store.Deployments].
func (s *Store) Arrange(ctx context.Context, versions []store.Version) error {
	return s.transact(ctx, func(t *tx) {
		for _, v := range versions {
			if v.Standing == store.Current {
				t.exec(`UPDATE deployments SET standing = 1, changed = ? WHERE process = ? AND standing = 2`, micros(v.Changed), v.Process)
			}
			if v.Named {
				t.exec(`UPDATE deployments SET named = 0 WHERE process = ? AND named`, v.Process)
			}
			t.exec(`UPDATE deployments SET standing = ?, unit = ?, named = ?, deployed = ?, changed = ? WHERE id = ?`,
				int64(v.Standing), v.Unit, v.Named, micros(v.Deployed), micros(v.Changed), v.ID)
		}
	})
}
