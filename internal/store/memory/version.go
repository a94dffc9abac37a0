package memory

import (
	"context"

	"github.com/tutti/tutti/internal/store"
)

// Versions implements [store.Deployments].
func (s *Store) Versions(context.Context) (versions []store.Version, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, d := range s.deployments {
		v := d.version
		v.ID, v.Process, v.Name, v.Hash = d.ID, d.Process, d.Name, d.Hash
		versions = append(versions, v)
	}
	return versions, nil
}

// Arrange implements [store.Deployments].
func (s *Store) Arrange(_ context.Context, versions []store.Version) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, v := range versions {
		for _, d := range s.deployments {
			switch other := &d.version; {
			case d.ID == v.ID:
				d.version = v
			case d.Process == v.Process:
				other.Named = other.Named && !v.Named
				if v.Standing == store.Current && other.Standing == store.Current {
					other.Standing, other.Changed = store.Retired, v.Changed
				}
			}
		}
	}
	return nil
}
