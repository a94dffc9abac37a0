package operator

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/vm"
)

// Failure is a failed activity that awaits an operator, or an instance that is stuck.
type Failure struct {
	ID       string `json:"id"`
	Instance string `json:"instance"`
	Process  string `json:"process"`
	Reason   string `json:"reason"`

	// These are empty for an instance that is stuck, or cannot be read.
	Activity    *Activity `json:"activity,omitempty"`
	Run         uint64    `json:"runId,omitempty"`
	PartnerLink string    `json:"partnerLink,omitempty"`
	Operation   string    `json:"operation,omitempty"`
	Address     string    `json:"address,omitempty"`
	Attempts    int       `json:"attempts,omitempty"`
}

// failureID is the end of the id that the partner is sent.
func failureID(instance string, call uint64) string {
	return instance + ":" + strconv.FormatUint(call, 10)
}

func splitFailureID(id string) (instance string, call uint64) {
	instance, number, _ := strings.Cut(id, ":")
	call, err := strconv.ParseUint(number, 10, 64)
	if err != nil || call == 0 {
		return id, 0
	}
	return instance, call
}

// Failures returns those of the instances that pass a filter, the newest instance first.
func (o Operator) Failures(ctx context.Context, f Filter, p Paging) (Page[Failure], error) {
	page := Page[Failure]{Items: []Failure{}}
	q, err := o.query(ctx, f)
	if err != nil {
		return page, err
	}
	limit, err := p.limit()
	if err != nil {
		return page, err
	}
	var failed error
	visit := func(in engine.Instance, after uint64) bool {
		page.Items, failed = o.appendFailures(ctx, page.Items, in, after, limit+1)
		return failed == nil && len(page.Items) <= limit
	}
	// The page before may have ended in the middle of an instance.
	last, call := splitFailureID(p.Cursor)
	if q.Failed = true; call != 0 {
		if in, err := o.engine.Instance(ctx, last); err == nil {
			visit(in, call)
		} else if !errors.Is(err, engine.ErrNotFound) {
			return page, err
		}
	}
	if failed == nil && len(page.Items) <= limit {
		err = o.each(ctx, q, last, func(in engine.Instance) bool { return visit(in, 0) })
	}
	if len(page.Items) > limit {
		page.Items, page.Next = page.Items[:limit], page.Items[limit-1].ID
	}
	return page, cmp.Or(failed, err)
}

// FailuresOf returns those of one instance.
func (o Operator) FailuresOf(ctx context.Context, id string) ([]Failure, error) {
	in, err := o.engine.Instance(ctx, id)
	if err != nil {
		return nil, classify(err)
	}
	return o.appendFailures(ctx, nil, in, 0, -1)
}

// appendFailures adds those of an instance that come after a call, up to a length.
// That it is stuck comes last.
func (o Operator) appendFailures(ctx context.Context, items []Failure, in engine.Instance, after uint64, length int) ([]Failure, error) {
	whole := Failure{ID: in.ID, Instance: in.ID, Process: in.Process, Reason: in.Reason}
	err := o.engine.Examine(ctx, in.ID, func(p *engine.Process, s *vm.State) {
		for x := range s.Parked() {
			if len(items) == length {
				return
			}
			if c := x.Calls[0]; c.ID > after {
				f := whole
				f.ID, f.Reason, f.Activity, f.Run = failureID(in.ID, c.ID), c.Reason, new(activityAt(x.Site)), x.Run
				f.PartnerLink, f.Operation, f.Attempts = c.Port.Link, c.Operation.Name, c.Failures
				f.Address = config.Redact(p.Address(c.Call))
				items = append(items, f)
			}
		}
	})
	switch err = classify(err); {
	case errors.Is(err, ErrConflict):
		whole.Reason = cmp.Or(whole.Reason, err.Error())
	case errors.Is(err, ErrNotFound):
		return items, nil
	case err != nil || !in.Stuck:
		return items, err
	}
	return append(items, whole), nil
}
