package listener_test

import (
	"bytes"
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	cloudevent "github.com/cloudevents/sdk-go/v2/event"
	cloudhttp "github.com/cloudevents/sdk-go/v2/protocol/http"
	signing "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/engine"
)

// readCloudEvents verifies each request, and reads it with the CloudEvents SDK.
func (r *rig) readCloudEvents(s *sink, key string) (events []event.Event) {
	r.Helper()
	verifier, err := signing.NewWebhookRaw([]byte(key))
	r.check(err)
	for _, got := range s.requests() {
		r.check(verifier.Verify(got.body, got.header))
		request := httptest.NewRequest(http.MethodPost, "/", bytes.NewReader(got.body))
		request.Header = got.header
		var batch []cloudevent.Event
		if strings.Contains(got.header.Get("Content-Type"), "batch") {
			batch, err = cloudhttp.NewEventsFromHTTPRequest(request)
			r.check(err)
		} else {
			one, err := cloudhttp.NewEventFromHTTPRequest(request)
			r.check(err)
			batch = append(batch, *one)
		}
		for _, c := range batch {
			var e event.Event
			r.check(c.Validate())
			r.check(c.DataAs(&e))
			equal(r, "attributes", [...]string{c.ID(), c.Type(), c.Subject(), c.Source()},
				[...]string{e.ID, "tutti." + string(e.Type), e.Instance, "urn:tutti:process:%7Burn:test%7DLoop"})
			equal(r, "time", c.Time().Equal(e.Time), true)
			events = append(events, e)
		}
	}
	return events
}

func TestWebhookSendsSignedCloudEvents(t *testing.T) {
	t.Setenv("KEY", "hunter2")
	r, s := newRig(t), newSink(t, failing(5, http.StatusFound))
	r.start("events: {level: variables}\nlisteners: [{type: webhook, url: %q, secret_env: KEY, auth: {token_env: KEY}, headers: {X-Shop: a}}]", s.URL)
	r.send("fail")
	r.awaitDelivered(len(r.events()))
	r.wantEvents(r.readCloudEvents(s, "hunter2")) // none twice, though the fifth failed
	equal(t, "failures", r.Engine().Listeners()[0].Failures, 1)
	header := s.requests()[0].header
	equal(t, "headers", header.Get("Authorization")+", "+header.Get("X-Shop"), "Bearer hunter2, a")
}

func TestWebhookSendsBatches(t *testing.T) {
	t.Setenv("KEY", "whsec_"+base64.StdEncoding.EncodeToString([]byte("hunter2")))
	r, s := newRig(t), newSink(t, nil)
	r.start("listeners: [{type: webhook, url: %q, secret_env: KEY, batch: true}]", s.URL)
	r.send("")
	r.awaitDelivered(len(r.events()))
	r.wantEvents(r.readCloudEvents(s, "hunter2"))
	equal(t, "requests", len(s.requests()), 1)
}

func TestAFailureShowsNoSecret(t *testing.T) {
	s := newSink(t, nil)
	s.Close()
	host := strings.TrimPrefix(s.URL, "http://")
	for kind, address := range map[string]string{
		"webhook": "http://u:hunter2@" + host + "/hunter2?key=hunter2",
		"sql":     "postgres://u:hunter2@" + host + "/reports",
	} {
		t.Setenv("ADDRESS", address)
		r := newRig(t)
		r.start("listeners: [{type: %s, url_env: ADDRESS}]", kind)
		r.send("")
		r.await(func(s engine.ListenerStatus) bool { return s.Error != "" })
		r.stop()
		if told := r.Engine().Listeners()[0].Error + r.log.String(); strings.Contains(told, "hunter2") || !strings.Contains(told, host) {
			t.Errorf("%s told this: %s", kind, told)
		}
	}
}
