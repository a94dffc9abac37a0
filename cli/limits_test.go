package cli_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func nested(depth int) string { return strings.Repeat("<a>", depth) + strings.Repeat("</a>", depth) }

func TestEachLimitNamesItsSetting(t *testing.T) {
	partner := startProbePartner(t, func(call int32, _ *http.Request) string {
		return []string{"fine", strings.Repeat("x", 9000), nested(20)}[call-1]
	})
	s := serveProbe(t, t.TempDir(), partnerLink(partner, "")+`
limits: {message_size: 8KB, message_depth: 12, foreach_width: 50, variable_size: 4KB, variable_depth: 8,
         expression_work: 5000, inbox_size: 2}`)
	flow := func(data, event string) response {
		started := s.do(http.MethodPost, "/flows/tally", data)
		if event == "" {
			return started
		}
		return s.do(http.MethodPost, started.instancePath(t, "tally")+"/events/"+event, "")
	}
	text := func(n int) string { return fmt.Sprintf(`{"text": %q}`, strings.Repeat("x", n)) }
	items := func(n int) string { return `{"items": [1` + strings.Repeat(",1", n) + `]}` }
	many := func(n int) string { return strings.Repeat("<a/>", n) }

	for _, c := range []struct {
		setting      string
		within, past response
		status       int
	}{
		{"message_size", s.ask("", 1, many(1900)), s.ask("", 1, many(2100)), 413},
		{"message_size", flow(text(3000), ""), flow(text(9000), ""), 413},
		{"message_size", s.ask("call", 1, ""), s.ask("call", 1, ""), 500},
		{"message_depth", s.ask("", 1, nested(9)), s.ask("call", 1, ""), 500},
		{"message_depth", s.ask("", 1, nested(9)), s.ask("", 1, nested(10)), 500},
		{"message_depth", flow(items(1), ""), flow(`{"items":`+strings.Repeat("[", 12), ""), 400},
		{"foreach_width", s.ask("spread", 50, ""), s.ask("spread", 51, ""), 500},
		{"variable_size", s.ask("double", 9, ""), s.ask("double", 11, ""), 500},
		{"variable_size", flow(text(1000), "user.double"), flow(text(3000), "user.double"), 200},
		{"variable_depth", s.ask("nest", 6, ""), s.ask("nest", 7, ""), 500},
		{"expression_work", s.ask("count", 1, many(5)), s.ask("count", 1, many(100)), 500},
		{"expression_work", s.ask("transform", 1, many(5)), s.ask("transform", 1, many(100)), 500},
		{"expression_work", flow(items(1), "user.count"), flow(items(50), "user.count"), 200},
		{"inbox_size", s.tell(1), func() response { s.tell(2); return s.tell(3) }(), 503},
	} {
		if c.within.status >= 300 || strings.Contains(c.within.body, "limit") {
			t.Errorf("within %s: %v", c.setting, c.within)
		}
		c.past.want(t, c.status, " limit ", "(limits."+c.setting+")")
	}
	s.ask("", 1, "").want(t, 200, "done")
}

func TestDefaultLimitsStopRunawayProcesses(t *testing.T) {
	s := serveProbe(t, t.TempDir(), "events: {level: instance}", "--store", "memory")
	s.ask("spread", 2_000_000_000, "").want(t, 500, "limit of 1000000 (limits.foreach_width)")
	s.ask("double", 100, "").want(t, 500, "limit of 67108864 bytes (limits.variable_size)")
	s.ask("nest", 1_000_000, "").want(t, 500, "limit of 256 nested elements (limits.variable_depth)")
	s.ask("", 1, nested(100_000)).want(t, 500, "limit of 256 (limits.message_depth)")
}

func TestOverloadIsRefusedEarly(t *testing.T) {
	arrived, release := make(chan struct{}, 1), make(chan struct{})
	partner := startProbePartner(t, func(int32, *http.Request) string {
		arrived <- struct{}{}
		<-release
		return "late"
	})
	s := serveProbe(t, t.TempDir(), partnerLink(partner, "")+"limits: {open_requests: 1}")
	first := make(chan response)
	go func() { first <- s.ask("call", 1, "") }()
	<-arrived

	for path, want := range map[string]string{probePath: "<faultstring>", "/flows/tally": `"error"`} {
		r, err := http.Post(s.url+path, "", strings.NewReader("never read"))
		if err != nil {
			t.Fatal(err)
		}
		if r.Body.Close(); r.Header.Get("Retry-After") != "1" {
			t.Errorf("%s: Retry-After is %q", path, r.Header.Get("Retry-After"))
		}
		s.post(path, "never read").want(t, 503, want, "limit of 1 open requests (limits.open_requests)")
	}
	s.do(http.MethodGet, "/readyz", "").want(t, 200)
	close(release)
	(<-first).want(t, 200, "late")
}

func TestSlowPartnerStopsNewInstances(t *testing.T) {
	partner := startProbePartner(t, func(_ int32, r *http.Request) string {
		<-r.Context().Done()
		return ""
	})
	s := serveProbe(t, t.TempDir(), partnerLink(partner, "")+"limits: {partner_concurrency: 1, queued_calls: 2, caller_wait: 20ms}")
	r := s.ask("call", 1, "")
	for r.want(t, 500, "limit", "(limits.caller_wait)"); r.status == 500 && !t.Failed(); {
		r = s.ask("call", 1, "")
	}
	r.want(t, 503, "limit of 2 queued calls (limits.queued_calls)")
}
