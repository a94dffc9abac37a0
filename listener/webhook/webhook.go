// Package webhook registers the listener type "webhook", which posts events as
// CloudEvents 1.0 in structured JSON, and signs them as Standard Webhooks do.
//
//	import _ "github.com/tutti/tutti/listener/webhook"
package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	signing "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/listener/internal/receiver"
)

func init() { event.Register("webhook", open) }

type settings struct {
	URL               config.URL    `yaml:"url,required"`
	Secret            config.Secret `yaml:"secret"`
	Batch             bool          `yaml:"batch"`
	receiver.Settings `yaml:",inline"`

	address *url.URL
	signer  *signing.Webhook
}

func (s *settings) Check() (err error) {
	switch secret := s.Secret.Reveal(); {
	case strings.HasPrefix(secret, "whsec_"):
		s.signer, err = signing.NewWebhook(secret)
	case secret != "":
		s.signer, err = signing.NewWebhookRaw([]byte(secret))
	}
	if err != nil {
		return errors.New("its secret begins with whsec_, but does not go on in base64")
	}
	s.address, err = receiver.Parse(s.URL.Reveal())
	return err
}

type listener struct {
	*receiver.Receiver
	signer *signing.Webhook // nil to sign nothing
	batch  bool
}

func open(setup event.Setup) (event.Listener, error) {
	var s settings
	if err := setup.Decode(&s); err != nil {
		return nil, err
	}
	r, err := receiver.New(s.address, s.Settings)
	return &listener{r, s.signer, s.Batch}, err
}

type cloudEvent struct {
	SpecVersion string       `json:"specversion"`
	ID          string       `json:"id"`
	Source      string       `json:"source"`
	Type        string       `json:"type"`
	Subject     string       `json:"subject"`
	Time        time.Time    `json:"time"`
	ContentType string       `json:"datacontenttype"`
	Data        *event.Event `json:"data"`
}

// wrap names the process as the source, not the engine: receivers tell a repeat
// by source and id, and another engine may send it.
func wrap(e *event.Event) cloudEvent {
	return cloudEvent{
		SpecVersion: "1.0", ID: e.ID, Source: "urn:tutti:process:" + url.PathEscape(e.Process), Type: "tutti." + string(e.Type),
		Subject: e.Instance, Time: e.Time, ContentType: "application/json", Data: e,
	}
}

func (l *listener) Handle(ctx context.Context, events []event.Event) error {
	if !l.batch || len(events) == 0 {
		return l.Each(events, func(e *event.Event) error {
			return l.send(ctx, e.ID, "application/cloudevents+json", wrap(e))
		})
	}
	batch := make([]cloudEvent, len(events))
	for i := range events {
		batch[i] = wrap(&events[i])
	}
	return l.send(ctx, events[0].ID+"_"+events[len(events)-1].ID, "application/cloudevents-batch+json", batch)
}

func (l *listener) send(ctx context.Context, id, mediaType string, content any) error {
	body, err := json.Marshal(content)
	if err != nil {
		return err
	}
	header := http.Header{"Content-Type": {mediaType + "; charset=utf-8"}}
	if l.signer != nil {
		now := time.Now()
		signature, err := l.signer.Sign(id, now, body)
		if err != nil {
			return err
		}
		header.Set(signing.HeaderWebhookID, id)
		header.Set(signing.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
		header.Set(signing.HeaderWebhookSignature, signature)
	}
	return l.Post(ctx, header, body)
}
