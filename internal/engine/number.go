package engine

import (
	"context"
	"errors"

	"github.com/tutti/tutti/internal/store"
)

// IDOf returns the id that begins with a number. A number can be guessed, so this
// is only for callers who may list instances.
func (e *Engine) IDOf(ctx context.Context, number int64) (string, error) {
	for _, b := range e.backends {
		switch row, err := b.store.Instance(ctx, store.ID(number)); {
		case err == nil:
			return publicID(row.ID, row.Token), nil
		case !errors.Is(err, store.ErrNotFound):
			return "", b.failedUnder(ctx, "read an instance", err)
		}
	}
	return "", ErrNotFound
}
