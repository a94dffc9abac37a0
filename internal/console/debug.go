package console

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/diagram"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/operator"
	"github.com/tutti/tutti/internal/wire/rest"
)

// A watch is an expression in the page's address, and so is evaluated at each refresh.
type watch struct {
	Expression string
	Result     operator.Result
	Problem    string
}

func (s *server) watch(r *http.Request) watch {
	w := watch{Expression: r.FormValue("watch")}
	if strings.TrimSpace(w.Expression) != "" {
		var err error
		if w.Result, err = s.operator.Evaluate(r.Context(), r.PathValue("id"), operator.Question{Expression: w.Expression}); err != nil {
			w.Problem = err.Error()
		}
	}
	return w
}

// Where says in words where a breakpoint stops.
func (p *instancePage) Where(b operator.Breakpoint) string {
	words := map[string][2]string{
		"activity": {"before every activity", "before "}, "guard": {"before every guard", "before the guards of "},
		"call": {"before any call leaves", "before the call of "}, "fault": {"at any fault", "at a fault in "},
		"join": {"at any unsatisfied join", "at the unsatisfied join of "},
	}[b.At]
	if a := p.place(b); a != nil {
		return words[1] + a.String()
	}
	return words[0]
}

// Everywhere returns the breakpoints that hold at any activity, and suit the process.
func (p *instancePage) Everywhere() (offered []operator.Breakpoint) {
	for _, at := range [...]string{"fault", "join", "guard", "call"} {
		b := operator.Breakpoint{At: at}
		suits := func(a *diagram.Activity) bool { return operator.CanStop(a, at) }
		if slices.ContainsFunc(p.diagram.Activities, suits) && !slices.Contains(p.Debugging.Breakpoints, b) {
			offered = append(offered, b)
		}
	}
	return offered
}

func (s *server) debugRoutes() {
	s.page("POST /instances/{id}/go", func(r *http.Request) (_ view, err error) {
		move := operator.Move{Run: number(r, "run"), Over: r.PostFormValue("pace") == "over"}
		if r.PostFormValue("pace") == "continue" {
			_, err = s.operator.Continue(r.Context(), r.PathValue("id"), move)
		} else {
			_, err = s.operator.Step(r.Context(), r.PathValue("id"), move)
		}
		// The selection follows the instance from here.
		return view{redirect: revised(origin(r), "activity", "", "before", "")}, err
	})
	s.action("/instances/{id}/breakpoints", s.changeBreakpoints)
	s.action("/instances/{id}/fire", func(r *http.Request) (string, error) {
		timer := number(r, "timer")
		d, err := s.operator.Fire(r.Context(), r.PathValue("id"), timer)
		if slices.ContainsFunc(d.Timers, func(t operator.Timer) bool { return t.ID == timer }) {
			return "The timer goes off once the instance has nothing else to do.", err
		}
		return "The timer has gone off.", err
	})
	s.action("/instances/{id}/answer", func(r *http.Request) (string, error) {
		answer := operator.Answer{Fault: r.PostFormValue("fault"), Message: typed(r, "message")}
		// Its status afterwards may be that of a stop which the answer led to.
		before, err := s.operator.Instance(r.Context(), r.PathValue("id"))
		if err != nil {
			return "", err
		}
		_, err = s.operator.Answer(r.Context(), before.ID, number(r, "call"), answer)
		if before.Status == "suspended" {
			return "Answered. The instance takes the answer when it goes on.", err
		}
		return "Answered.", err
	})
	s.action("/instances/{id}/set", func(r *http.Request) (string, error) {
		name, text := r.PostFormValue("name"), typed(r, "value")
		return "Changed " + name + ".", s.operator.SetVariable(r.Context(), r.PathValue("id"), name, number(r, "run"), operator.Assignment{Value: text})
	})
	s.action("/instances/{id}/event", s.sendEvent)
}

func (s *server) changeBreakpoints(r *http.Request) (string, error) {
	d, err := s.operator.Debugging(r.Context(), r.PathValue("id"))
	if err != nil {
		return "", err
	}
	b := operator.Breakpoint{At: r.PostFormValue("at"), Condition: r.PostFormValue("condition")}
	b.Activity = operator.Reference(r.PostFormValue("activity"))
	all := slices.DeleteFunc(d.Breakpoints, func(other operator.Breakpoint) bool { return other == b })
	if r.PostFormValue("do") != "remove" {
		all = append(all, b)
	}
	_, err = s.operator.SetBreakpoints(r.Context(), r.PathValue("id"), all)
	return "", err
}

func (s *server) sendEvent(r *http.Request) (string, error) {
	in, err := s.operator.Instance(r.Context(), r.PathValue("id"))
	if err != nil {
		return "", err
	}
	e := flow.Event{Name: r.PostFormValue("name")}
	if e.Data, err = rest.ParseData("data", []byte(typed(r, "data"))); err != nil {
		return "", invalid(err.Error())
	}
	// Not the request's context, by which the flow would take the operator for a stranger.
	ctx, stop := context.WithTimeout(context.Background(), config.ReplyPatience)
	defer stop()
	switch _, _, err = s.app.SendEvent(ctx, in.Process, in.ID, e, ""); {
	case errors.Is(err, flow.ErrNotTaken), errors.Is(err, flow.ErrBadData), errors.Is(err, rest.ErrNoFlow):
		return "", invalid(err.Error())
	case errors.Is(err, context.DeadlineExceeded):
		err = nil // It was accepted, and the flow is busy with it.
	}
	return "Sent " + e.Name + ".", err
}
