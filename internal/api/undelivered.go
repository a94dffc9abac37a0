package api

import (
	"context"

	"github.com/tutti/tutti/internal/operator"
)

// ByProcess selects undelivered messages.
type ByProcess struct {
	Process string `query:"process" doc:"The name of a process, with or without its {namespace}."`
}

func (s *server) undeliveredRoutes() {
	route(s, "GET /undelivered", "list-undelivered", "List the messages that no instance took, the oldest first", func(ctx context.Context, in *struct {
		ByProcess
		operator.Paging
	}) (operator.Page[operator.Message], error) {
		return s.operator.Undelivered(ctx, in.Process, in.Paging)
	})
	route(s, "GET /undelivered/{id}", "get-undelivered", "Read an undelivered message",
		func(ctx context.Context, in *ByID) (operator.Message, error) { return s.operator.Message(ctx, in.ID) })
	s.messageAction("redeliver", "Redeliver", s.operator.Redeliver, s.operator.RedeliverAll)
	s.messageAction("discard", "Discard", s.operator.Discard, s.operator.DiscardAll)
}

func (s *server) messageAction(name, summary string, one func(context.Context, string) error, all func(context.Context, string) (operator.Tally, error)) {
	route(s, "POST /undelivered/{id}/"+name, name, summary+" one", func(ctx context.Context, in *ByID) (operator.Tally, error) {
		return operator.Tally{Changed: 1}, one(ctx, in.ID)
	})
	route(s, "POST /undelivered/"+name, name+"-all", summary+" all those of a process", func(ctx context.Context, in *struct {
		ByProcess
		All bool `query:"all" doc:"Must be true if there is no process."`
	}) (operator.Tally, error) {
		if in.Process == "" && !in.All {
			return operator.Tally{}, errNoFilter()
		}
		return all(ctx, in.Process)
	})
}
