package console

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/operator"
)

type searchPage struct {
	operator.Instances
	Pager pager
	// These are the fields of the form, as they were sent.
	Query, Process, Version, Status, Within string

	Processes []operator.Process
	// Properties are the names by which the instances can be found.
	Properties []string
	// Self is the address that a bulk action is sent to.
	Self string
}

// Filtered reports whether the form narrows the list.
func (p searchPage) Filtered() bool { return p.Query+p.Process+p.Version+p.Status+p.Within != "" }

// More reports whether counting stopped at its limit.
func (p searchPage) More() bool { return p.Total == config.MaxTotal }

func (s *server) searchRoutes() {
	s.page("GET /instances", s.search)
	s.action("/instances", s.bulk)
}

// filter reads the form. Its query is a correlation value, with or without NAME: before it.
func (s *server) filter(r *http.Request) (p searchPage, f operator.Filter, err error) {
	query := r.URL.Query()
	p = searchPage{
		Query: strings.TrimSpace(query.Get("q")), Process: query.Get("process"), Version: query.Get("version"),
		Status: query.Get("status"), Within: query.Get("within"), Self: revised(r.URL),
	}
	if p.Processes, err = s.operator.Processes(r.Context()); err != nil {
		return p, f, err
	}
	slices.SortFunc(p.Processes, func(a, b operator.Process) int { return byLocalName(a.Name, b.Name) })
	f = operator.Filter{Process: p.Process, Version: p.Version, Status: p.Status}
	if p.Status == "failed" {
		f.Status, f.Failed = "", true
	}
	if p.Within != "" {
		within, err := time.ParseDuration(p.Within)
		if err != nil {
			return p, f, invalid("within must be a duration, such as 24h")
		}
		f.Since = time.Now().Add(-within)
	}
	for _, process := range p.Processes {
		for _, name := range process.Properties {
			if engine.Named(process.Name, p.Process) || p.Process == "" {
				p.Properties = append(p.Properties, local(name))
			}
		}
	}
	slices.Sort(p.Properties)
	p.Properties = slices.Compact(p.Properties)
	if name, text, ok := strings.Cut(p.Query, ":"); ok && slices.Contains(p.Properties, name) {
		f.Property = name + ":" + strings.TrimSpace(text)
	} else if p.Query != "" {
		f.Property = operator.AnyProperty + ":" + p.Query
	}
	return p, f, nil
}

func (s *server) search(r *http.Request) (view, error) {
	p, f, err := s.filter(r)
	if err != nil {
		return view{}, err
	}
	if in, err := s.operator.Instance(r.Context(), p.Query); err == nil {
		return view{redirect: link("/instances/" + in.ID)}, nil
	}
	p.Instances, err = s.operator.List(r.Context(), f, paging(r, "cursor"))
	p.Pager = pagerOf(r, "cursor", p.Next)
	return view{template: "instances", Section: "instances", Title: "Instances", Refresh: leisurely, Data: p}, err
}

// actionOf returns what the button that was pressed does, and the word for that.
func actionOf(r *http.Request) (a operator.Action, done string, err error) {
	switch r.PostFormValue("do") {
	case "suspend":
		return operator.Suspend(), "Suspended", nil
	case "resume":
		return operator.Resume(), "Resumed", nil
	case "terminate":
		return operator.Terminate(""), "Terminated", nil
	case "retry":
		return operator.Retry(), "Retried", nil
	case "skip":
		return operator.Skip(), "Skipped", nil
	case "fault":
		a, err = operator.Fault("")
		return a, "Faulted", err
	}
	return a, "", invalid("there is no such action")
}

// bulk acts on the instances or failures that the form names, or on all that its
// address selects.
func (s *server) bulk(r *http.Request) (string, error) {
	action, done, err := actionOf(r)
	if err != nil {
		return "", err
	}
	var t operator.Tally
	ids := r.PostForm["id"]
	switch {
	case r.PostFormValue("scope") == "all":
		_, f, err := s.filter(r)
		if err == nil {
			t, err = s.operator.DoAll(r.Context(), action, f)
		}
		if err != nil {
			return "", fmt.Errorf("%s %s, and then: %w", done, plural(t.Changed, "instance"), err)
		}
		ids = nil
	case len(ids) == 0:
		return "", invalid("select an instance first")
	}
	for _, id := range ids {
		switch outcome, err := s.operator.Do(r.Context(), action, id); {
		case len(ids) > 1 && (errors.Is(err, operator.ErrConflict) || errors.Is(err, operator.ErrNotFound)):
			t.Failed, t.Errors = t.Failed+1, append(t.Errors, id+": "+err.Error())
		case err != nil:
			return "", err
		case outcome.Changed:
			t.Changed++
		}
	}
	switch {
	case t.Failed > 0:
		return fmt.Sprintf("%s %s. %s could not be, such as %s.", done, plural(t.Changed, "instance"), count(t.Failed), t.Errors[0]), nil
	case t.Changed == 0:
		return "There was nothing to do.", nil
	case len(ids) == 1:
		return done + ".", nil
	}
	return done + " " + plural(t.Changed, "instance") + ".", nil
}
