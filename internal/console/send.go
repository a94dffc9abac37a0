package console

import (
	"net/http"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/vm"
)

type sendPage struct {
	Offers []app.Offer
	Chosen app.Offer
	IsFlow bool
	Text   string
	// Receipt is nil until a request has been sent.
	Receipt *app.Receipt
}

func (s *server) sendRoutes() {
	s.page("GET /send", s.send)
	s.page("POST /send", s.send)
}

func (s *server) send(r *http.Request) (v view, err error) {
	p := &sendPage{Offers: s.app.Offers()}
	v = view{template: "send", Section: "send", Title: "Send a request", Data: p}
	switch process := r.FormValue("process"); {
	case process != "":
		if p.Chosen, err = s.app.Offer(process, r.FormValue("operation")); err != nil {
			return v, err
		}
	case len(p.Offers) == 0:
		return v, nil
	default:
		p.Chosen = p.Offers[0]
	}
	if p.IsFlow = flow.Of(p.Chosen.Program) != nil; r.Method != http.MethodPost {
		sample, err := p.Chosen.Sample()
		p.Text = indent(string(sample))
		return v, err
	}
	var debug *vm.Debug
	if r.PostFormValue("do") == "debug" {
		debug = &vm.Debug{Step: true}
	}
	p.Text = typed(r, "text")
	receipt, err := p.Chosen.Submit([]byte(p.Text), debug)
	if p.Receipt = &receipt; debug != nil && receipt.Instance != "" {
		v.redirect = link("/instances/" + receipt.Instance)
	}
	return v, err
}
