package admin_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/admin"
	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/operator"
	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/testenv/pgtest"
	"github.com/tutti/tutti/postgres"
)

const token = "the-token"

// A rig is an engine with testdata/job, and the partner of that.
type rig struct {
	testing.TB
	handler http.Handler
	// down has the partner fail, and calls counts what it answered.
	down  atomic.Bool
	calls atomic.Int32
}

const usual = `
partners: {on_failure: park}
events: {level: variables, mask: [card]}
processes: {Job: {links: {partner: {address: "http://ann:s3cret@partner.test/"}}}}
`

func storeOption(tb testing.TB, kind string) tutti.Option {
	switch kind {
	case "sqlite":
		return tutti.WithData(tb.TempDir())
	case "postgres":
		return postgres.WithURL(pgtest.URL(tb))
	}
	return tutti.Option{}
}

func newRig(tb testing.TB, store, config string) *rig {
	r := &rig{TB: tb}
	r.handler = open(tb, config, storeOption(tb, store),
		tutti.WithProcesses(os.DirFS("testdata/job")), tutti.WithHTTPClient(&http.Client{Transport: r})).Handler()
	return r
}

func open(tb testing.TB, config string, options ...tutti.Option) *tutti.Engine {
	file := filepath.Join(tb.TempDir(), "tutti.yaml")
	check(tb, os.WriteFile(file, []byte(config), 0o600))
	options = append(options, tutti.WithConfig(file), admin.WithToken(token), tutti.WithLogger(slog.New(slog.DiscardHandler)))
	e, err := tutti.Open(tb.Context(), options...)
	check(tb, err)
	tb.Cleanup(func() { check(tb, e.Close(context.Background())) })
	return e
}

// onStores runs a test on each kind of store.
func onStores(t *testing.T, config string, test func(*rig)) {
	t.Parallel()
	for _, store := range []string{"memory", "sqlite", "postgres"} {
		t.Run(store, func(t *testing.T) {
			t.Parallel()
			test(newRig(t, store, config))
		})
	}
}

func (r *rig) RoundTrip(*http.Request) (*http.Response, error) {
	if r.down.Load() {
		return nil, errors.New("the partner is down")
	}
	r.calls.Add(1)
	return &http.Response{
		StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/xml"}}, ContentLength: -1,
		Body: io.NopCloser(strings.NewReader(envelope(`<ask xmlns="urn:job"/>`))),
	}, nil
}

func envelope(body string) string {
	return `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>` + body + `</s:Body></s:Envelope>`
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func equal[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// serve answers a request, given as "METHOD path". The header alternates names and values.
func (r *rig) serve(ctx context.Context, request, body string, header ...string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(request, " ")
	in, out := httptest.NewRequestWithContext(ctx, method, path, strings.NewReader(body)), httptest.NewRecorder()
	for i := 0; i < len(header); i += 2 {
		in.Header.Set(header[i], header[i+1])
	}
	r.handler.ServeHTTP(out, in)
	return out
}

// want makes a request of the API, and checks its status and that it says each text.
func (r *rig) want(request, body string, status int, texts ...string) string {
	r.Helper()
	out := r.serve(r.Context(), strings.Replace(request, " ", " /api/v1", 1), body, "Authorization", "Bearer "+token, "Content-Type", "application/json")
	answer := out.Body.String()
	if out.Code != status || strings.Contains(answer, "s3cret") || strings.Contains(answer, "4111-1111") {
		r.Fatalf("%s: want status %d and no secret, got %d %s", request, status, out.Code, answer)
	}
	for _, text := range texts {
		if !strings.Contains(answer, text) {
			r.Fatalf("%s: no %s in %s", request, text, answer)
		}
	}
	return answer
}

func ask[T any](r *rig, request string) (answer T) {
	r.Helper()
	check(r, json.Unmarshal([]byte(r.want(request, "", http.StatusOK)), &answer))
	return answer
}

func (r *rig) list(query string) operator.Instances {
	r.Helper()
	return ask[operator.Instances](r, "GET /instances?"+query)
}

func (r *rig) describe(id string) operator.Description {
	r.Helper()
	return ask[operator.Description](r, "GET /instances/"+id)
}

func (r *rig) events(id, query string) operator.Page[event.Event] {
	r.Helper()
	return ask[operator.Page[event.Event]](r, "GET /instances/"+id+"/events?"+query)
}

func (r *rig) awaitEnd(id string) {
	r.Helper()
	testenv.Await(r, "the instance to complete", func() bool { return r.describe(id).Status == "completed" })
}

func (r *rig) awaitTotal(query string, n int) {
	r.Helper()
	testenv.Await(r, "the instances with "+query, func() bool { return r.list(query).Total == n })
}

// send sends Job a message with a number.
func (r *rig) send(operation string, number int) {
	r.Helper()
	out := r.serve(r.Context(), "POST /Job/client", envelope(fmt.Sprintf(`<%[1]s xmlns="urn:job">%d</%[1]s>`, operation, number)), "Content-Type", "text/xml")
	equal(r, out.Body.String(), out.Code, http.StatusAccepted)
}

// A language is the process or the flow of testdata/job.
type language struct {
	process string
	// waits is what an instance says before its go, and failed the status that it
	// ends with when its call raises a fault.
	waits, failed string
	start         func(r *rig, number int)
	proceed       func(r *rig, id string, number int)
}

var languages = []language{
	{
		"Job", "a message for operation go on partner link client", "faulted",
		func(r *rig, number int) { r.send("open", number) },
		func(r *rig, _ string, number int) { r.send("go", number) },
	},
	{
		"chore", "the event user.go, in state wait", "terminated",
		func(r *rig, _ int) { r.serve(r.Context(), "POST /flows/chore", "") },
		func(r *rig, id string, _ int) {
			post := fmt.Sprintf(`<post xmlns="urn:tutti:flow:1" instance=%q name="user.go"/>`, id)
			out := r.serve(r.Context(), "POST /chore/flow", envelope(post), "Content-Type", "text/xml")
			equal(r, out.Body.String(), out.Code, http.StatusAccepted)
		},
	},
}

// begin starts an instance, and returns its id.
func (l language) begin(r *rig, number int) string {
	r.Helper()
	l.start(r, number)
	return r.list("limit=1&process=" + l.process).Items[0].ID
}
