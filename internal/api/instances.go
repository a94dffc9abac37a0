package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tutti/tutti/internal/operator"
)

type search struct {
	operator.Filter
	operator.Paging
}

// ByVariable names a variable of an instance.
type ByVariable struct {
	ByID
	Name string `path:"name"`
	Run  uint64 `query:"runId" doc:"The run of its scope, if several that are running have the name."`
}

type assignment struct {
	ByVariable
	Body operator.Assignment
}

func (s *server) instanceRoutes() {
	route(s, "GET /instances", "list-instances", "Find instances, the newest first",
		func(ctx context.Context, in *search) (operator.Instances, error) {
			return s.operator.List(ctx, in.Filter, in.Paging)
		})
	route(s, "GET /instances/{id}", "get-instance", "Describe an instance, and what it waits for",
		func(ctx context.Context, in *ByID) (operator.Description, error) {
			return s.operator.Describe(ctx, in.ID)
		})
	route(s, "GET /instances/{id}/variables/{name}", "get-variable", "Read a variable, however large",
		func(ctx context.Context, in *ByVariable) (operator.Variable, error) {
			return s.operator.Variable(ctx, in.ID, in.Name, in.Run)
		})
	huma.Register(s.api, operation("PUT /instances/{id}/variables/{name}", "set-variable", "Change a variable"),
		func(ctx context.Context, in *assignment) (*struct{}, error) {
			return nil, problem(s.operator.SetVariable(ctx, in.ID, in.Name, in.Run, in.Body))
		})
	route(s, "GET /failures", "list-failures", "List the failed activities that await an operator",
		func(ctx context.Context, in *search) (operator.Page[operator.Failure], error) {
			return s.operator.Failures(ctx, in.Filter, in.Paging)
		})
}
