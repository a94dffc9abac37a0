package console

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/tutti/tutti/internal/operator"
)

type failuresPage struct {
	Items []operator.Failure
	Pager pager
}

type undeliveredPage struct {
	Items []operator.Message
	Pager pager
	// Open is the message whose content is shown.
	Open operator.Message
	Self *url.URL
}

func (s *server) repairRoutes() {
	s.page("GET /failures", func(r *http.Request) (view, error) {
		page, err := s.operator.Failures(r.Context(), operator.Filter{}, paging(r, "cursor"))
		data := failuresPage{page.Items, pagerOf(r, "cursor", page.Next)}
		return view{template: "failures", Section: "failures", Title: "Failed activities", Refresh: leisurely, Data: data}, err
	})
	s.page("GET /undelivered", s.undelivered)
	s.action("/undelivered", s.repairMessages)
}

func (s *server) undelivered(r *http.Request) (view, error) {
	page, err := s.operator.Undelivered(r.Context(), "", paging(r, "cursor"))
	data := undeliveredPage{Items: page.Items, Self: r.URL, Pager: pagerOf(r, "cursor", page.Next)}
	if id := r.FormValue("open"); id != "" && err == nil {
		if data.Open, err = s.operator.Message(r.Context(), id); errors.Is(err, operator.ErrNotFound) {
			err = nil // It has been dealt with since.
		}
	}
	return view{template: "undelivered", Section: "undelivered", Title: "Undelivered messages", Refresh: leisurely, Data: data}, err
}

func (s *server) repairMessages(r *http.Request) (string, error) {
	one, all, done := s.operator.Redeliver, s.operator.RedeliverAll, "Redelivered "
	switch r.PostFormValue("do") {
	case "redeliver":
	case "discard":
		one, all, done = s.operator.Discard, s.operator.DiscardAll, "Discarded "
	default:
		return "", invalid("there is no such action")
	}
	if r.PostFormValue("scope") == "all" {
		t, err := all(r.Context(), "")
		return done + plural(t.Changed, "message") + ".", err
	}
	return done + "the message.", one(r.Context(), r.PostFormValue("id"))
}
