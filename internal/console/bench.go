package console

import "net/http"

// benchRoutes adds the pages of hosts, and of the workbench's questions.
func (s *server) benchRoutes() {
	s.page("GET /hosts", func(*http.Request) (view, error) {
		return view{template: "hosts", Section: "hosts", Title: "Hosts", Refresh: leisurely, Data: s.app.Hosts()}, nil
	})
	s.page("GET /questions", func(*http.Request) (view, error) {
		open, _ := s.app.Workbench().Questions()
		return view{template: "questions", Section: "questions", Title: "Questions", Refresh: briskly, Data: open}, nil
	})
	s.action("/questions", func(r *http.Request) (string, error) {
		settle, done := s.app.Workbench().Answer, "Answered."
		if r.PostFormValue("do") == "decline" {
			settle, done = s.app.Workbench().Decline, "Declined."
		}
		if !settle(r.PostFormValue("id"), r.PostFormValue("text")) {
			return "", &refusal{http.StatusConflict, "the question is no longer open"}
		}
		return done, nil
	})
}
