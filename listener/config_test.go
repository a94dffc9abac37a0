package listener_test

import (
	"context"
	"strings"
	"testing"

	"github.com/tutti/tutti/event"
)

func TestBadSettingsAreRefusedAtTheirPlace(t *testing.T) {
	t.Setenv("KEY", "whsec_hunter2!")
	for entry, want := range map[string]string{
		"{type: kafka}":                                         `2:5: unknown listener type "kafka": choose one of counter, file, otlp, soap, sql, webhook`,
		"{type: file}":                                          "needs path",
		"{type: file, pth: x}":                                  `2:17: unknown key "pth"`,
		"{type: file, path: no/such/x}":                         "2:5: the file listener cannot be opened: open ",
		"{type: file, path: x, from: never}":                    `unknown value "never"`,
		"{type: file, path: x, events: [END]}":                  `unknown event type "END"`,
		"{type: webhook, url: 'ftp://hunter2'}":                 "not an http or https URL",
		"{type: webhook, url: 'http://a', secret_env: KEY}":     "base64",
		"{type: sql, url: 'mysql://u:hunter2@a/b'}":             "neither postgres://",
		"{type: sql, url: 'postgres://u:hunter2@a:x/b'}":        "neither postgres://",
		"{type: counter, name: a}\n - {type: counter, name: a}": `two listeners are named "a"`,
	} {
		err := newRig(t).open("listeners:\n - " + entry)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s:\n got %v\nwant %s", entry, err, want)
		}
	}
}

func init() {
	event.Register("counter", func(event.Setup) (event.Listener, error) {
		return event.ListenerFunc(func(context.Context, []event.Event) error { return nil }), nil
	})
}

func TestATypeOfOnesOwnIsFoundAndFiltered(t *testing.T) {
	r := newRig(t)
	r.start(`listeners:
  - {type: counter, events: [BP-*]}
  - {type: counter, processes: [Other]}
  - {type: counter, name: ends, processes: [Loop], events: [ACTIVITY-END]}`)
	r.send("")
	r.stop()
	for i, want := range []struct {
		name      string
		delivered uint64
	}{{"counter", 2}, {"counter-2", 0}, {"ends", 8}} {
		got := r.Engine().Listeners()[i]
		equal(t, "name", got.Name, want.name)
		equal(t, "events of "+got.Name, got.Delivered, want.delivered)
	}
}
