package api

import (
	"context"

	"github.com/tutti/tutti/internal/operator"
)

func (s *server) processRoutes() {
	route(s, "GET /processes", "list-processes", "List the processes and flows, with their numbers of instances",
		func(ctx context.Context, _ *struct{}) (List[operator.Process], error) {
			processes, err := s.operator.Processes(ctx)
			return List[operator.Process]{processes}, err
		})
}
