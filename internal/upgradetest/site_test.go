package upgradetest

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/operator"
	"github.com/tutti/tutti/internal/store"
)

// A site is an engine on a store. It runs on a fake clock, which begins at the same
// moment in every test.
type site struct {
	*testing.T
	app      *app.App
	operator operator.Operator
}

// An opener opens the same store each time.
type opener func(context.Context) (store.Store, error)

// options have two listeners, whose places in the stored events differ.
func options(data opener, partner transport, behind, midway listener) app.Options {
	link := func(name string, p config.Partner) config.Link {
		return config.Link{Address: config.NewURL("http://partner.test/" + name), Partner: p}
	}
	return app.Options{
		Logger: slog.New(slog.DiscardHandler), Events: event.LevelVariables,
		Listeners: []engine.Listener{{Name: "behind", Listener: behind}, {Name: "midway", Listener: midway}},
		Config: &config.Config{Processes: map[string]config.Process{"Waiter": {Links: map[string]config.Link{
			"silent":  link("silent", config.Partner{Timeout: time.Hour}),
			"retried": link("retried", config.Partner{Retries: new(1), Backoff: time.Hour, MaxBackoff: time.Hour}),
			"parked":  link("parked", config.Partner{OnFailure: "park"}),
			"sleeper": {Partner: config.Partner{Timeout: 2 * time.Hour}},
		}}}},
		Embedding: app.Embedding{Transport: partner, OpenStore: data},
	}
}

func open(t *testing.T, o app.Options) *site {
	a, err := app.Open(t.Context(), o)
	s := &site{T: t, app: a}
	s.check(err)
	s.operator = operator.New(a.Engine())
	t.Cleanup(s.close)
	return s
}

func (s *site) close() { s.check(s.app.Close(context.Background())) }

func (s *site) check(err error) {
	s.Helper()
	check(s.T, err)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A transport is the partner, which writes its answer to a call.
type transport func(*httptest.ResponseRecorder, *http.Request)

func (answer transport) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	if answer(w, r); r.Context().Err() != nil {
		return nil, r.Context().Err()
	}
	return w.Result(), nil
}

type listener func([]event.Event) error

func (l listener) Handle(_ context.Context, events []event.Event) error { return l(events) }

func envelope(element, key, text string) string {
	return fmt.Sprintf(`<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>`+
		`<t:%[1]s xmlns:t="urn:test"><key>%s</key><text>%s</text></t:%[1]s></s:Body></s:Envelope>`, element, key, text)
}

// request returns the answer once the engine has come to rest. The id may be "".
func (s *site) request(method, path, body, id string) string {
	r, w := httptest.NewRequestWithContext(s.Context(), method, path, strings.NewReader(body)), httptest.NewRecorder()
	if strings.HasPrefix(body, "<") {
		r.Header.Set("Content-Type", "text/xml")
	}
	if id != "" {
		r.Header.Set("Idempotency-Key", id)
	}
	s.app.ServeHTTP(w, r)
	synctest.Wait()
	answer, _ := io.ReadAll(w.Body)
	return fmt.Sprint(w.Code, " ", string(answer))
}

// send gives a waiter a message, whose text is its operation.
func (s *site) send(operation, key, id string) string {
	return s.request(http.MethodPost, "/Waiter/client", envelope(operation, key, operation), id)
}

func (s *site) tell(key, operations string) {
	s.Helper()
	for operation := range strings.FieldsSeq(operations) {
		s.want(key, s.send(operation, key, ""), "202")
	}
}

func (s *site) want(what, got, part string) {
	s.Helper()
	if !strings.Contains(got, part) {
		s.Errorf("%s: got %s, want %q in it", what, got, part)
	}
}

func (s *site) doToOne(a operator.Action, f operator.Filter) {
	s.Helper()
	if tally, err := s.operator.DoAll(s.Context(), a, f); err != nil || tally.Changed != 1 {
		s.Fatalf("an action on %+v gave %+v, %v; want one changed", f, tally, err)
	}
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}
