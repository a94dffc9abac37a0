package admin_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/admin"
	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/testenv"
)

// routes returns each that the OpenAPI description has, as "METHOD path".
func (r *rig) routes() (routes []string) {
	for path, methods := range ask[struct {
		Paths map[string]map[string]json.RawMessage
	}](r, "GET /openapi.json").Paths {
		for method := range methods {
			routes = append(routes, strings.ToUpper(method)+" "+path)
		}
	}
	return routes
}

func TestEveryRouteNeedsTheToken(t *testing.T) {
	r := newRig(t, "memory", "")
	routes := append(r.routes(), "GET /openapi.json", "GET /none", "GET ")
	if len(routes) < 25 {
		t.Fatalf("only %q are described", routes)
	}
	for _, route := range routes {
		request := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(strings.Replace(route, " ", " /api/v1", 1), "1")
		for _, credentials := range []string{"", "Bearer", "Bearer wrong", "Bearer " + token + "x", "Basic " + token, token} {
			out := r.serve(t.Context(), request, "", "Authorization", credentials)
			if out.Code != http.StatusUnauthorized || out.Header().Get("WWW-Authenticate") == "" {
				t.Errorf("%s with %q: status %d", request, credentials, out.Code)
			}
		}
	}
	equal(t, "in lower case", r.serve(t.Context(), "GET /api/v1/processes", "", "Authorization", "bearer "+token).Code, http.StatusOK)
	if _, err := tutti.Open(t.Context(), admin.WithToken("")); err == nil {
		t.Error("an empty token was accepted")
	}
}

func TestMistakesAreNamed(t *testing.T) {
	onStores(t, usual, func(r *rig) {
		id := languages[0].begin(r, 1)
		row, _, _ := strings.Cut(id, "-")
		for request, says := range map[string]string{
			"GET /instances?status=asleep": "choose among running", "GET /instances?property=7": "NAME:VALUE",
			"GET /instances?limit=10001": "limit", "GET /instances?cursor=x": "cursor", "GET /undelivered?cursor=x": "cursor",
			"GET /instances/" + id + "/events?cursor=x": "cursor", "GET /events?type=END": "BP-START", "GET /events?from=x": "cursor",
		} {
			r.want(request, "", 400, says)
		}
		r.want("GET /instances?since=yesterday", "", 422, "query.since")
		for _, request := range []string{
			"GET /instances/x", "GET /instances/" + row, "GET /instances/" + row + "-0/events", "POST /instances/99999-0/suspend",
			"POST /failures/x:1/retry", "GET /undelivered/x",
		} {
			r.want(request, "", 404, "no such")
		}
	})
}

// follow opens the stream. It returns a function that reads as many events as it is
// told, and gives their types and the id that follows them.
func follow(r *rig, base, query, last string) func(n int) (types, id string) {
	request, err := http.NewRequestWithContext(r.Context(), http.MethodGet, base+"/api/v1/events?"+query, nil)
	check(r, err)
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Last-Event-Id": {last}}
	response, err := http.DefaultClient.Do(request)
	check(r, err)
	r.Cleanup(func() { response.Body.Close() })
	equal(r, "type", response.Header.Get("Content-Type"), "text/event-stream")
	lines := bufio.NewScanner(response.Body)
	return func(n int) (string, string) {
		var events []event.Event
		for lines.Scan() {
			if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
				events = append(events, event.Event{})
				check(r, json.Unmarshal([]byte(data), &events[len(events)-1]))
			} else if id, ok := strings.CutPrefix(lines.Text(), "id: "); ok && len(events) >= n {
				return types(events, ""), id
			}
		}
		return "the stream ended", ""
	}
}

func TestStreamOfEvents(t *testing.T) {
	onStores(t, usual, func(r *rig) {
		server := httptest.NewServer(r.handler)
		r.Cleanup(server.Close)
		before := languages[0].begin(r, 1)
		read := follow(r, server.URL, "type=BP-*&process=chore,none", "")
		id := languages[1].begin(r, 0)
		r.want("POST /instances/suspend?all=true", "", 200)
		got, place := read(2)
		equal(r, "followed", got, "BP-START BP-SUSPEND")

		r.want("POST /instances/"+id+"/terminate", "", 200)
		got, _ = follow(r, server.URL, "type=BP-*&process=chore", place)(1)
		equal(r, "after a break", got, "BP-TERMINATED")

		all := r.want("GET /events?from=beginning&follow=false&instance="+before, "", 200, "event: end")
		equal(r, "events from the beginning", strings.Count(all, `data: {"id"`), len(r.events(before, "").Items))
	})
}

func TestMetricsAndHealth(t *testing.T) {
	r := newRig(t, "sqlite", usual+"listeners: [{type: failing}]")
	id := languages[0].begin(r, 1)
	r.send("go", 1)
	r.awaitEnd(id)
	r.send("go", 2)
	equal(t, "health", r.serve(t.Context(), "GET /healthz", "").Body.String(), "ok\n")
	testenv.Await(t, "the listener to fail", func() bool { return strings.Contains(r.want("GET /listeners", "", 200), `"error":"no room"`) })
	var metrics string
	testenv.Await(t, "the last step to be counted", func() bool {
		metrics = r.serve(t.Context(), "GET /metrics", "").Body.String()
		return strings.Contains(metrics, `tutti_steps_total{process="{urn:job}Job"} 3`)
	})
	for _, line := range []string{
		`tutti_instances{process="{urn:job}Job",status="completed"} 1`, `tutti_instances{process="chore",status="running"} 0`,
		`tutti_calls_total{outcome="ok",partner_link="partner",process="{urn:job}Job"} 1`, `tutti_inbox_messages{process="{urn:job}Job"} 1`,
		`tutti_store_up 1`, `tutti_listener_events_total{listener="failing"} 0`,
	} {
		if !strings.Contains(metrics, "\n"+line+"\n") {
			t.Errorf("no %s in\n%s", line, metrics)
		}
	}
	if lag := regexp.MustCompile(`\ntutti_listener_lag_seconds\{listener="failing"\} (\S+)`).FindStringSubmatch(metrics); lag == nil || lag[1] == "0" {
		t.Errorf("the lag is %q", lag)
	}
}

func init() {
	event.Register("failing", func(event.Setup) (event.Listener, error) {
		return event.ListenerFunc(func(context.Context, []event.Event) error { return errors.New("no room") }), nil
	})
}
