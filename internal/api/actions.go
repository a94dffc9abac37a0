package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tutti/tutti/internal/operator"
)

// Bulk selects the instances of an action in bulk.
type Bulk struct {
	operator.Filter
	All bool `query:"all" doc:"Must be true if there is no filter."`
}

// Reason is the parameter of terminate.
type Reason struct {
	Reason string `query:"reason" maxLength:"1000" doc:"Kept with the instance, and told to a caller who awaits its reply."`
}

// FaultName is the parameter of fault.
type FaultName struct {
	Fault string `query:"fault" doc:"As {namespace}name. Without it, the fault that the failure would have raised."`
}

func (s *server) actionRoutes() {
	s.plainAction("instances", "suspend", "Suspend", operator.Suspend())
	s.plainAction("instances", "resume", "Resume", operator.Resume())
	route(s, "POST /instances/{id}/terminate", "terminate", "Terminate one", func(ctx context.Context, in *struct {
		ByID
		Reason
	}) (operator.Outcome, error) {
		return s.operator.Do(ctx, operator.Terminate(in.Reason.Reason), in.ID)
	})
	route(s, "POST /instances/terminate", "terminate-all", "Terminate all that pass a filter", func(ctx context.Context, in *struct {
		Bulk
		Reason
	}) (operator.Tally, error) {
		return s.doAll(ctx, operator.Terminate(in.Reason.Reason), in.Bulk)
	})

	route(s, "POST /instances/{id}/retry", "retry-instance", "Retry the failed activities of one", func(ctx context.Context, in *ByID) (operator.Outcome, error) {
		return s.operator.Do(ctx, operator.Retry(), in.ID)
	})

	// The id of an instance stands for all its failures.
	s.plainAction("failures", "retry", "Retry", operator.Retry())
	s.plainAction("failures", "skip", "Skip", operator.Skip())
	route(s, "POST /failures/{id}/fault", "fault", "Raise a fault for one", func(ctx context.Context, in *struct {
		ByID
		FaultName
	}) (operator.Outcome, error) {
		a, err := operator.Fault(in.Fault)
		if err != nil {
			return operator.Outcome{}, err
		}
		return s.operator.Do(ctx, a, in.ID)
	})
	route(s, "POST /failures/fault", "fault-all", "Raise a fault for all that pass a filter", func(ctx context.Context, in *struct {
		Bulk
		FaultName
	}) (operator.Tally, error) {
		a, err := operator.Fault(in.Fault)
		if err != nil {
			return operator.Tally{}, err
		}
		return s.doAll(ctx, a, in.Bulk)
	})
}

// plainAction adds the routes, for one and in bulk, of an action with no parameter.
func (s *server) plainAction(subject, name, summary string, a operator.Action) {
	route(s, "POST /"+subject+"/{id}/"+name, name, summary+" one", func(ctx context.Context, in *ByID) (operator.Outcome, error) {
		return s.operator.Do(ctx, a, in.ID)
	})
	route(s, "POST /"+subject+"/"+name, name+"-all", summary+" all that pass a filter", func(ctx context.Context, in *Bulk) (operator.Tally, error) {
		return s.doAll(ctx, a, *in)
	})
}

func (s *server) doAll(ctx context.Context, a operator.Action, b Bulk) (operator.Tally, error) {
	if b.Filter == (operator.Filter{}) && !b.All {
		return operator.Tally{}, errNoFilter()
	}
	return s.operator.DoAll(ctx, a, b.Filter)
}

// errNoFilter keeps a forgotten filter from selecting everything.
func errNoFilter() error {
	return huma.Error400BadRequest("an action in bulk needs a filter, or all=true")
}
