package vmtest

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tutti/tutti/internal/vm"
)

// Store is the stored form of one instance.
type Store struct {
	Root []byte
	// Written counts the bytes of every commit.
	Written int

	chunks map[uint64][]byte
}

// Commit applies a snapshot. It fails if that deletes a chunk that is not there.
func (s *Store) Commit(snapshot vm.Snapshot) error {
	if s.chunks == nil {
		s.chunks = map[uint64][]byte{}
	}
	for _, id := range snapshot.Delete {
		if s.chunks[id] == nil {
			return fmt.Errorf("chunk %d is deleted, but is not stored", id)
		}
		delete(s.chunks, id)
	}
	s.Root = snapshot.Root
	s.Written += len(s.Root)
	for _, c := range snapshot.Put {
		s.chunks[c.ID] = c.Data
		s.Written += len(c.Data)
	}
	return nil
}

// Chunks returns the chunks in the order of their IDs.
func (s *Store) Chunks() []vm.Chunk {
	var chunks []vm.Chunk
	for _, id := range slices.Sorted(maps.Keys(s.chunks)) {
		chunks = append(chunks, vm.Chunk{ID: id, Data: s.chunks[id]})
	}
	return chunks
}

// Size returns the number of bytes that are stored.
func (s *Store) Size() int {
	size := len(s.Root)
	for _, data := range s.chunks {
		size += len(data)
	}
	return size
}

// Load rebuilds the instance.
func (s *Store) Load(p *vm.Program) (*vm.State, error) { return vm.Load(p, s.Root, s.Chunks()) }
