package scenario

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
)

// A request is a message that a scenario has sent.
type request struct {
	done atomic.Bool
	// These are set before done.
	body *tree.Node // of the reply or the fault, or nil
	err  error
	took time.Duration
}

func (r *run) send(ctx context.Context, s step) error {
	target, err := r.App.Target(s.Get("to").Text(), s.subject.Text())
	if err != nil {
		return at(s.subject, err)
	}
	m, err := r.messageFor(target, s)
	if err != nil {
		return err
	}
	q, sent := new(request), r.Now()
	if name := s.Get("as").Text(); name != "" {
		r.requests[name] = q
	}
	r.tell("the test sends %s", target.Name)
	r.Go(func() {
		defer q.done.Store(true)
		reply, err := target.Deliver(ctx, m)
		q.body, q.err, q.took = answerBody(target, reply, err), err, r.Now().Sub(sent)
	})
	if s.Get("wait").Text() == "false" {
		return nil
	}
	return r.checkAnswer(s, q)
}

func (r *run) messageFor(target app.Target, s step) (*value.Message, error) {
	scope := r.scope(r.last)
	if !s.content.isXML() {
		return s.content.message(s.YAML, target.Port.Definitions(), target.Input, scope, target.Port.OptionalParts(target.Operation)...)
	}
	name, data, err := s.content.xml(scope)
	if err != nil {
		return nil, err
	}
	m, err := target.Read(name, data)
	return m, at(s.content.written, err)
}

func answerBody(target app.Target, reply *value.Message, err error) *tree.Node {
	f, isFault := errors.AsType[*value.Fault](err)
	switch {
	case err == nil && target.Output != nil:
		return bodyOf(reply, target.Output)
	case !isFault || !f.Data.IsSet():
		return nil
	case f.Data.Message() == nil:
		return variableOf(f.Data)[0]
	}
	if t := target.Port.Definitions().Message(f.Type); t != nil {
		return bodyOf(f.Data.Message(), t)
	}
	return nil
}

func (r *run) named(s step) (*request, error) {
	name := s.subject.Text()
	if r.requests[name] == nil {
		return nil, s.subject.Errorf("no earlier step sends a request as %q%s", name, config.Offer(name, slices.Collect(maps.Keys(r.requests))))
	}
	return r.requests[name], nil
}

func (r *run) await(_ context.Context, s step) error {
	q, err := r.named(s)
	if err != nil {
		return err
	}
	return r.checkAnswer(s, q)
}

func (r *run) pending(_ context.Context, s step) error {
	q, err := r.named(s)
	if err == nil && q.done.Load() {
		return fmt.Errorf("expected %s to have no answer yet, but it got %s after %s", s.subject.Text(), q, formatDuration(q.took))
	}
	return err
}

func (q *request) String() string {
	switch _, isFault := errors.AsType[*value.Fault](q.err); {
	case isFault:
		return "fault " + q.err.Error()
	case q.err != nil:
		return "an error: " + q.err.Error()
	case q.body == nil:
		return "accepted"
	}
	return "the reply " + show(q.body)
}

// checkAnswer lets time pass until the engine answers a request, or gives up on it.
func (r *run) checkAnswer(s step, q *request) error {
	if err := r.Advance(Forever, q.done.Load); err != nil {
		return err
	}
	f, isFault := errors.AsType[*value.Fault](q.err)
	switch want := s.Get("fault"); {
	case want.IsSet() && (!isFault || !r.isName(want.Text(), f.Name)):
		return want.Errorf("expected fault %s, but got %s", want.Text(), q)
	case want.IsSet():
	case isFault && !s.Get("error").IsSet():
		return fmt.Errorf("expected a reply, but got %s", q)
	default:
		if err := checkError(s, q.err); err != nil {
			return err
		}
	}
	if want := s.Get("took"); want.IsSet() && duration(want) != q.took {
		return want.Errorf("expected the answer to take %s, but it took %s", want.Text(), formatDuration(q.took))
	}
	if q.body != nil {
		r.last = q.body
	}
	return r.expect(s, q.body, nil)
}
