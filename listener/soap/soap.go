// Package soap registers the listener type "soap", which sends each event to the
// one-way operation of events.wsdl, in this folder, so that a process can listen.
//
//	import _ "github.com/tutti/tutti/listener/soap"
package soap

import (
	"context"
	"encoding/xml"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/listener/internal/receiver"
)

func init() { event.Register("soap", open) }

type settings struct {
	URL               config.URL `yaml:"url,required"`
	receiver.Settings `yaml:",inline"`

	address *url.URL
}

func (s *settings) Check() (err error) {
	s.address, err = receiver.Parse(s.URL.Reveal())
	return err
}

type listener struct{ *receiver.Receiver }

func open(setup event.Setup) (event.Listener, error) {
	var s settings
	if err := setup.Decode(&s); err != nil {
		return nil, err
	}
	r, err := receiver.New(s.address, s.Settings)
	return listener{r}, err
}

type envelope struct {
	XMLName xml.Name `xml:"http://schemas.xmlsoap.org/soap/envelope/ Envelope"`
	Event   message  `xml:"urn:tutti:events:1 Body>event"`
}

type message struct {
	*event.Event
	Variables []variable `xml:"variable"`
}

type variable struct {
	Use event.Use `xml:"use,attr"`
	event.Variable
}

func (l listener) Handle(ctx context.Context, events []event.Event) error {
	return l.Each(events, func(e *event.Event) error {
		m := message{Event: e}
		for _, use := range slices.Sorted(maps.Keys(e.Variables)) {
			for _, v := range e.Variables[use] {
				m.Variables = append(m.Variables, variable{use, v})
			}
		}
		body, err := xml.Marshal(envelope{Event: m})
		if err != nil {
			return err
		}
		return l.Post(ctx, http.Header{
			"Content-Type": {"text/xml; charset=utf-8"},
			"SOAPAction":   {`"urn:tutti:events:1:onEvent"`},
			// By this a process that listens takes each event once. The engine is part
			// of it, since it is part of the body and a repeat must be the same.
			"Idempotency-Key": {"urn:tutti:event:" + url.PathEscape(e.Engine) + ":" + e.ID},
		}, body)
	})
}
