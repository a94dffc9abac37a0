package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/operator"
)

type history struct {
	ByID
	Cursor string `query:"cursor" doc:"The next of the page before."`
	Limit  int    `query:"limit" doc:"The most events to return: 10,000 unless it is lower."`
	Order  string `query:"order" enum:"oldest,newest" default:"oldest" doc:"Which come first."`
}

type subscription struct {
	Processes []string     `query:"process" doc:"Names, with or without their {namespace}."`
	Types     []event.Type `query:"type" doc:"A type may end in *, as BP-* does."`
	Instance  string       `query:"instance"`
	From      string       `query:"from" default:"present" doc:"present, beginning, or an id that the stream gave."`
	Last      string       `header:"Last-Event-ID" doc:"Wins over from."`
	Follow    bool         `query:"follow" default:"true" doc:"If false, the stream ends once it has caught up."`
}

func (s *server) eventRoutes() {
	route(s, "GET /instances/{id}/events", "list-events", "List the events of an instance",
		func(ctx context.Context, in *history) (operator.Page[event.Event], error) {
			return s.operator.Events(ctx, in.ID, in.Order == "newest", operator.Paging{Cursor: in.Cursor, Limit: cmp.Or(in.Limit, config.MaxPageSize)})
		})
	route(s, "GET /listeners", "list-listeners", "Say how each listener is doing on this engine",
		func(context.Context, *struct{}) (List[operator.Listener], error) {
			return List[operator.Listener]{s.operator.Listeners()}, nil
		})
	op := operation("GET /events", "follow-events", "Follow the events of all instances")
	op.Responses = map[string]*huma.Response{"200": {
		Description: "Server-sent events. The data of each is an Event.",
		Content:     map[string]*huma.MediaType{"text/event-stream": {Schema: &huma.Schema{Type: huma.TypeString}}},
	}}
	huma.Register(s.api, op, s.follow)
}

func (s *server) follow(ctx context.Context, in *subscription) (*huma.StreamResponse, error) {
	from := cmp.Or(in.Last, in.From)
	switch from {
	case "present":
		from = engine.Present
	case "beginning":
		from = engine.Beginning
	}
	events, err := s.operator.Subscribe(ctx, from, event.Filter{Processes: in.Processes, Types: in.Types, Instance: in.Instance})
	if err != nil {
		return nil, problem(err)
	}
	return &huma.StreamResponse{Body: func(c huma.Context) {
		_, w := humago.Unwrap(c)
		w.Header().Set("Content-Type", "text/event-stream")
		stream(ctx, w, events, in.Follow)
	}}, nil
}

// stream ends each batch with the id from which a reader may go on, and sends that
// alone at the start and as a heartbeat. One that does not follow ends with an
// event named "end", so that the reader can tell that from a broken connection.
func stream(ctx context.Context, w http.ResponseWriter, s *engine.Subscription, follow bool) {
	var events []event.Event
	for err := error(nil); err == nil; {
		if err = send(w, frames(events, s.Cursor())); err != nil {
			return
		}
		if follow {
			events, err = await(ctx, s)
		} else if events, err = s.Poll(ctx); err == nil && len(events) == 0 {
			_ = send(w, []byte("event: end\ndata: {}\n\n")) // Nothing is left to do if it fails.
			return
		}
	}
}

// await returns no events if none come before a heartbeat is due.
func await(ctx context.Context, s *engine.Subscription) ([]event.Event, error) {
	ctx, cancel := context.WithTimeout(ctx, config.StreamHeartbeat)
	defer cancel()
	events, err := s.Next(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, nil
	}
	return events, err
}

func frames(events []event.Event, cursor string) []byte {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	for i := range events {
		b.WriteString("data: ")
		_ = encoder.Encode(&events[i]) // An event has nothing that JSON cannot hold.
		b.WriteByte('\n')
	}
	return fmt.Appendf(b.Bytes(), "id: %s\n\n", cursor)
}

func send(w http.ResponseWriter, data []byte) error {
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(config.StreamTimeout)) // An embedder's writer may have none.
	if _, err := w.Write(data); err != nil {
		return err
	}
	return control.Flush()
}
