package api

import (
	"context"

	"github.com/tutti/tutti/internal/operator"
)

func (s *server) eraseRoutes() {
	route(s, "POST /instances/{id}/erase", "erase", "Delete all that is stored of one that has ended",
		func(ctx context.Context, in *ByID) (operator.Outcome, error) { return s.operator.Erase(ctx, in.ID) })
	route(s, "POST /instances/erase", "erase-all", "Erase all that have ended and pass a filter",
		func(ctx context.Context, in *Bulk) (operator.Tally, error) {
			return s.doAll(ctx, operator.Erase(), *in)
		})
}
