package workbench

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// A barrier holds callers until all its parties have come. The next caller then
// begins a new one.
type barrier struct {
	parties, waiting int
	open             chan struct{}
}

func (b *Bench) await(ctx context.Context, name, count string) error {
	parties, err := strconv.Atoi(strings.TrimSpace(count))
	if err != nil || parties < 1 {
		return fmt.Errorf("the parties of barrier %.100q must be a whole number above 0, not %.100q", name, count)
	}
	at, err := b.arrive(name, parties)
	if err != nil {
		return err
	}
	select {
	case <-at.open:
		return nil
	case <-ctx.Done():
		b.leave(name, at)
		return ctx.Err()
	}
}

func (b *Bench) arrive(name string, parties int) (*barrier, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	at := b.barriers[name]
	if at == nil {
		at = &barrier{parties: parties, open: make(chan struct{})}
		b.barriers[name] = at
	}
	if at.parties != parties {
		return nil, fmt.Errorf("barrier %.100q is waiting for %d parties, not %d", name, at.parties, parties)
	}
	if at.waiting++; at.waiting == parties {
		close(at.open)
		delete(b.barriers, name)
	}
	return at, nil
}

// leave takes back the arrival of a caller who waits no longer.
func (b *Bench) leave(name string, at *barrier) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if at.waiting--; at.waiting == 0 && b.barriers[name] == at {
		delete(b.barriers, name)
	}
}
