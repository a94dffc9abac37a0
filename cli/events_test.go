package cli_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/testenv"
)

func decodeEvents(t *testing.T, lines string) (events []event.Event) {
	t.Helper()
	for line := range strings.Lines(lines) {
		events = append(events, event.Event{})
		if err := json.Unmarshal([]byte(line), &events[len(events)-1]); err != nil {
			t.Fatalf("%v in %s", err, line)
		}
	}
	return events
}

func TestE8WebhookGetsEverythingAfterAnOutageAndAKill(t *testing.T) {
	t.Parallel()
	var up atomic.Bool
	var mu sync.Mutex
	latest := map[string]uint64{}
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var c struct{ Data event.Event }
		if err := json.NewDecoder(r.Body).Decode(&c); err != nil || !up.Load() {
			panic(http.ErrAbortHandler)
		}
		mu.Lock()
		defer mu.Unlock()
		if e := c.Data; e.Seq == latest[e.Instance]+1 {
			latest[e.Instance]++
		} else if e.Seq > latest[e.Instance] { // A repeat is allowed.
			t.Errorf("event %s came after number %d", e.ID, latest[e.Instance])
		}
	}))
	t.Cleanup(hook.Close)
	dir, config := t.TempDir(), fmt.Sprintf("listeners: [{type: webhook, url: %q}]", hook.URL)
	s := serveProbe(t, dir, config)
	for n := range 20 {
		s.ask("listen", n, "").want(t, 200)
	}
	want := map[string]uint64{}
	for _, e := range decodeEvents(t, s.operate("events", "--json")) {
		want[e.Instance] = e.Seq
	}
	if len(want) != 20 {
		t.Fatalf("%d instances have events", len(want))
	}
	s.kill()

	hook.CloseClientConnections()
	up.Store(true)
	serveProbe(t, dir, config)
	testenv.Await(t, "every event", func() bool {
		mu.Lock()
		defer mu.Unlock()
		return maps.Equal(latest, want)
	})
}

func TestE10UnknownListenerStopsTheStart(t *testing.T) {
	t.Parallel()
	config := writeConfig(t, t.TempDir(), "listeners:\n  - type: kafka")
	out, err := exec.Command("tutti", "serve", "--listen", "127.0.0.1:0", "--store", "memory", "--config", config, "testdata/probe").CombinedOutput()
	if err == nil {
		t.Error("it started")
	}
	wantTexts(t, string(out), "tutti.yaml:2:5", `unknown listener type "kafka": choose one of file, otlp, soap, sql, webhook`)
}

// follow runs tutti events --follow, and returns a function that waits for a text in its output.
func (s *server) follow(args ...string) (*exec.Cmd, func(text string) string) {
	out, err := os.Create(filepath.Join(s.t.TempDir(), "out"))
	if err != nil {
		s.t.Fatal(err)
	}
	defer out.Close()
	cmd := s.operator(append([]string{"events", "--follow"}, args...)...)
	cmd.Stdout = out
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() }) // It may have ended.
	return cmd, func(text string) string {
		testenv.Await(s.t, text, func() bool { return strings.Contains(readFile(s.t, out.Name()), text) })
		return readFile(s.t, out.Name())
	}
}

func TestFollowRidesOutARestart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := serveProbe(t, dir, "")
	// The engine comes back on another port, so a proxy stands in front.
	var target atomic.Pointer[server]
	target.Store(s)
	proxy := httptest.NewServer(&httputil.ReverseProxy{ErrorLog: log.New(io.Discard, "", 0), Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host, _ = strings.Cut(target.Load().url, "://")
	}})
	t.Cleanup(proxy.Close)
	front := &server{t: t, url: proxy.URL}

	s.ask("listen", 1, "").want(t, 200)
	id := s.newest()
	all, awaitAll := front.follow("--from", "beginning", "--type", "BP-*")
	one, awaitOne := front.follow("--json", id)
	awaitAll("BP-START")
	awaitOne("BP-START")

	target.Store(&server{url: startProbePartner(t, func(int32, *http.Request) string { return "" })}) // which answers 503
	s.stop()
	s = serveProbe(t, dir, "")
	s.tell(1).want(t, 202)
	target.Store(s)
	wantTexts(t, awaitAll("BP-COMPLETE"), id+"  Probe  BP-COMPLETE")
	if err := one.Wait(); err != nil {
		t.Errorf("following one instance ended with %v", err)
	}
	for i, e := range decodeEvents(t, awaitOne("BP-COMPLETE")) {
		if e.Seq != uint64(i+1) {
			t.Errorf("event %d is number %d", i+1, e.Seq)
		}
	}
	if err := errors.Join(all.Process.Signal(os.Interrupt), all.Wait()); err != nil {
		t.Errorf("an interrupt ended it with %v", err)
	}
}

func TestTraceContextReachesThePartner(t *testing.T) {
	t.Parallel()
	const parent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	partner := startProbePartner(t, func(_ int32, r *http.Request) string {
		return fmt.Sprint(r.Header["Traceparent"], r.Header["Tracestate"])
	})
	s := serveProbe(t, t.TempDir(), partnerLink(partner, ""))
	s.ask("call", 1, "", "traceparent", parent, "tracestate", "shop=1").want(t, 200, "["+parent+"] [shop=1]")
	wantTexts(t, s.operate("events", "--json", "--type", "BP-START"), `"traceparent":"`+parent)
	s.ask("call", 1, "", "traceparent", "nonsense", "tracestate", "shop=1").want(t, 200, "[] []")
	s.ask("call", 1, "").want(t, 200, "[] []")
}

func TestSecretsAppearNowhere(t *testing.T) {
	t.Setenv("SECRET", "s3cret")
	t.Setenv("TUTTI_TOKEN", "s3cret-token")
	down := startProbePartner(t, func(int32, *http.Request) string { return "" })
	address := strings.Replace(down, "//", "//ann:s3cret@", 1) + "/?key=s3cret"
	t.Setenv("ADDRESS", address)
	dir := t.TempDir()
	s := serveProbe(t, dir, `
events: {level: variables, mask: [ask]}
users: {ann: {token_env: SECRET}}
partners: {on_failure: park, headers_env: {X-Key: SECRET}, auth: {token_env: SECRET}}
processes: {Probe: {links: {partner: {address_env: ADDRESS}}}}
listeners:
  - {type: file, path: events.jsonl}
  - {type: webhook, url_env: ADDRESS, secret_env: SECRET}
  - {type: soap, url_env: ADDRESS, auth: {user: ann, password_env: SECRET}}
  - {type: otlp, endpoint_env: ADDRESS, headers_env: {X-Key: SECRET}}`, "--log-level", "debug")
	const card = "<card>s3cret-card</card>"
	answer := make(chan response)
	go func() { answer <- s.ask("call", 1, card, "Authorization", "Bearer s3cret") }()
	testenv.Await(t, "the call to be parked", func() bool { return strings.Contains(s.operate("instances", "failures"), "503") })
	id := s.newest()
	shown := []string{s.operate("instances", "failures", "--json"), s.operate("instances", "show", "--json", id)}
	s.operate("instances", "fault", id)
	shown = append(shown, (<-answer).body, s.ask("address", 1, card, "Authorization", "Bearer s3cret").body)
	get := func(path string) string {
		r := s.do(http.MethodGet, path, "", "Authorization", "Bearer s3cret-token")
		r.want(t, 200)
		return r.body
	}
	testenv.Await(t, "three listeners to fail", func() bool { return strings.Count(get("/api/v1/listeners"), `"error"`) == 3 })
	for _, path := range []string{"processes", "instances", "instances/" + id, "instances/" + id + "/events", "listeners", "openapi.json"} {
		shown = append(shown, get("/api/v1/"+path))
	}
	shown = append(shown, get("/metrics"), s.operate("events", "--json"))
	s.stop()
	wantTexts(t, s.output(), "level=DEBUG msg=call", "a listener failed")
	wantNoSecret(t, "s3cret", append(shown, s.output(), readFile(t, filepath.Join(dir, "events.jsonl")))...)
	wantTexts(t, shown[0], "key=xxxxx")
}
