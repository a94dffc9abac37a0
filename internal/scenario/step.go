package scenario

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/xml/tree"
)

// A stepKind is named by a key, and allows some others beside it.
type stepKind struct {
	name string
	keys []string
	do   func(*run, context.Context, step) error
}

func stepKinds() []stepKind {
	answer := []string{"expect", "fault", "error", "took"}
	ofFlow := []string{"data", "file", "error", "expect", "state", "status", "outcome"}
	return []stepKind{
		{"send", append([]string{"message", "file", "to", "as", "wait"}, answer...), (*run).send},
		{"await", answer, (*run).await},
		{"pending", nil, (*run).pending},
		{"advance", nil, (*run).advance},
		{"calls", []string{"count", "expect"}, (*run).checkCalls},
		{"instance", []string{"count", "number", "status", "fault", "state", "outcome", "ran", "not_ran", "expect"}, (*run).checkInstance},
		{"start", ofFlow, (*run).startFlow},
		{"event", ofFlow, (*run).sendEvent},
	}
}

func (r *run) advance(_ context.Context, s step) error { return r.Advance(duration(s.subject), nil) }

func (r *run) checkCalls(_ context.Context, s step) error {
	calls, err := r.Calls(s.subject.Text())
	if err != nil {
		return at(s.subject, err)
	}
	if err := checkCount(s, len(calls), "calls to "+s.subject.Text()); err != nil {
		return err
	}
	var bodies Variable
	var last *tree.Node
	for _, c := range calls {
		last = bodyOf(c.Message, c.Operation.Input)
		bodies = append(bodies, last)
	}
	return r.expect(s, last, map[string]Variable{"calls": bodies})
}

// checkCount asks for at least one, unless the step says how many.
func checkCount(s step, n int, what string) error {
	switch want := number(s.Get("count"), -1); {
	case want < 0 && n == 0:
		return fmt.Errorf("expected %s, but there are none", what)
	case want >= 0 && n != want:
		return s.Get("count").Errorf("expected %d %s, but there are %d", want, what, n)
	}
	return nil
}

func (r *run) checkInstance(ctx context.Context, s step) error {
	all, err := r.Instances(s.subject.Text())
	if err != nil {
		return at(s.subject, err)
	}
	if err := checkCount(s, len(all), "instances of "+s.subject.Text()); err != nil {
		return err
	}
	aboutOne := slices.ContainsFunc(s.keys, func(key string) bool { return key != "count" && s.Get(key).IsSet() })
	switch n := number(s.Get("number"), len(all)); {
	case !aboutOne:
		return nil
	case n < 1 || n > len(all):
		return fmt.Errorf("there is no instance number %d of the %d of %s", n, len(all), s.subject.Text())
	default:
		return r.check(ctx, s, all[n-1])
	}
}

// check asserts what a step says of an instance.
func (r *run) check(ctx context.Context, s step, in Instance) error {
	scope, view, err := r.Look(ctx, in)
	if err != nil {
		return err
	}
	status := in.Status.String()
	if flow.Of(in.Program) != nil {
		status = string(view.Status)
	}
	for _, fact := range []struct{ key, is string }{{"status", status}, {"state", view.State}, {"outcome", view.Outcome}} {
		if want := s.Get(fact.key); want.IsSet() && want.Text() != fact.is {
			return want.Errorf("expected %s %q of %s, but it is %q", fact.key, want.Text(), in.Program.Name.Local, fact.is)
		}
	}
	if want := s.Get("fault"); want.IsSet() {
		if name, _ := r.qualified(in.Fault); !r.isName(want.Text(), name) && want.Text() != in.Fault {
			return want.Errorf("expected %s to end with fault %s, but it is %s", in.Program.Name.Local, want.Text(), strings.TrimSpace(status+" "+in.Fault))
		}
	}
	if err := errors.Join(checkRuns(in, s.Get("ran"), true), checkRuns(in, s.Get("not_ran"), false)); err != nil {
		return err
	}
	return r.expect(s, scope.Node, scope.Variables)
}

func checkRuns(in Instance, names config.YAML, want bool) error {
	for _, name := range names.Items() {
		switch n, err := in.Runs(name.Text()); {
		case err != nil:
			return at(name, err)
		case want && n == 0:
			return name.Errorf("expected activity %q to have run, but it has not", name.Text())
		case !want && n > 0:
			return name.Errorf("expected activity %q not to have run, but it has", name.Text())
		}
	}
	return nil
}

func (r *run) startFlow(ctx context.Context, s step) error {
	data, err := s.content.record(r.scope(r.last))
	if err != nil {
		return err
	}
	r.tell("the test starts %s", s.subject.Text())
	v, err := r.App.StartFlow(ctx, s.subject.Text(), data, "")
	if err == nil {
		r.flow, r.instance = s.subject.Text(), v.ID
	}
	return r.checkFlow(ctx, s, err)
}

func (r *run) sendEvent(ctx context.Context, s step) error {
	if r.instance == "" {
		return errors.New("an event is for the flow that an earlier step has started, and none has")
	}
	data, err := s.content.record(r.scope(r.last))
	if err != nil {
		return err
	}
	r.tell("the test sends %s", s.subject.Text())
	_, _, err = r.App.SendEvent(ctx, r.flow, r.instance, flow.Event{Name: s.subject.Text(), Data: data}, "")
	return r.checkFlow(ctx, s, err)
}

func (r *run) checkFlow(ctx context.Context, s step, refusal error) error {
	if err := checkError(s, refusal); err != nil || r.instance == "" {
		return err
	}
	if err := r.Advance(0, nil); err != nil {
		return err
	}
	all, err := r.Instances(r.flow)
	if err != nil {
		return err
	}
	return r.check(ctx, s, all[slices.IndexFunc(all, func(in Instance) bool { return in.ID == r.instance })])
}

// checkError lets a step have an error only if it expects one with that text in it.
func checkError(s step, err error) error {
	switch want := s.Get("error"); {
	case !want.IsSet():
		return err
	case err == nil:
		return want.Errorf("expected an error with %q, but there was none", want.Text())
	case !strings.Contains(err.Error(), want.Text()):
		return want.Errorf("expected an error with %q, but it is: %v", want.Text(), err)
	}
	return nil
}
