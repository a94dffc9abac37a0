package engine

import (
	"context"
	"fmt"

	"github.com/tutti/tutti/internal/store"
)

// Deploy stores a version of a process, and has it start all new instances of this
// engine. Those that are running stay on their own version. Unlike [Engine.Arrange]
// it leaves no word for other nodes, or for the next engine on the store.
func (e *Engine) Deploy(ctx context.Context, p *Process) error {
	if !e.enter() {
		return ErrShutdown
	}
	defer e.leave()
	c := &e.catalog
	c.changing.Lock()
	defer c.changing.Unlock()

	b, name := e.backendOf(p), p.Program.Name.String()
	stored, err := b.store.Deploy(ctx, store.Deployment{Name: name, Hash: p.Hash, Archive: p.Archive})
	if err != nil {
		return fmt.Errorf("deploying %s: %w", name, err)
	}
	live, err := e.liveRefs(ctx)
	if err != nil {
		return fmt.Errorf("deploying %s: %w", name, err)
	}

	d := &deployment{Process: p, backend: b, id: stored.ID, process: stored.Process, name: name}
	old, next := c.family(name), family{current: d, versions: []*deployment{d}}
	for _, v := range old.versions {
		// The version that is replaced may have starts that are not yet committed.
		if ref := v.ref(); ref != d.ref() && (live[ref] || v == old.current) {
			next.versions = append(next.versions, v)
		}
	}
	c.add(d, next)
	b.timers.ring()
	b.inbox.ring()
	return nil
}

// SlowestListener is slowestListener in Options.Store.
func (e *Engine) SlowestListener(ctx context.Context) (store.Bookmark, bool, error) {
	return e.slowestListener(ctx, e.backends[0])
}
