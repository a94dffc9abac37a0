package cli_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/testenv"
)

func TestPartnerGetsItsHeadersAndCredentials(t *testing.T) {
	t.Setenv("KEY", "s3cret")
	partner := startProbePartner(t, func(_ int32, r *http.Request) string {
		user, password, _ := r.BasicAuth()
		return fmt.Sprint(r.Host, r.Header["X-Tenant"], r.Header["X-Key"], r.Header["Soapaction"], " ", user, ":", password, r.Header["Authorization"])
	})
	const usual = "partners: {headers: {X-Tenant: all, Host: virtual}, auth: {user: all, password_env: KEY}}\n"
	for settings, want := range map[string]string{
		"":                       `virtual[all] [] ["urn:probe:Partner:askRequest"] all:s3cret`,
		"auth: {token_env: KEY}": "[Bearer s3cret]",
		"auth: {}, headers: {x-tenant: own, SOAPAction: go}, headers_env: {X-Key: KEY}": "virtual[own] [s3cret] [go] :[]",
	} {
		serveProbe(t, t.TempDir(), usual+partnerLink(partner, settings), "--store", "memory").ask("call", 1, "").want(t, 200, want)
	}
}

func TestPasswordInAnAddressStaysSecret(t *testing.T) {
	partner := startProbePartner(t, func(call int32, r *http.Request) string {
		if _, password, _ := r.BasicAuth(); call == 1 && password == "s3cret" && r.URL.RawQuery == "api_key=s3cret" {
			return "known"
		}
		return ""
	})
	dir := t.TempDir()
	s := serveProbe(t, dir, partnerLink(strings.Replace(partner, "//", "//ann:s3cret@", 1)+"/?api_key=s3cret", "")+
		"events: {level: variables}\nlisteners: [{type: file, path: events.jsonl}]")
	s.ask("call", 1, "").want(t, 200, "known")
	failure, address := s.ask("call", 1, ""), s.ask("address", 1, "")
	failure.want(t, 500, "partnerFailure", "503")
	address.want(t, 200, partner+"/?api_key=xxxxx")
	s.stop()
	events := readFile(t, filepath.Join(dir, "events.jsonl"))
	if !strings.Contains(events, "api_key=xxxxx") {
		t.Errorf("the events lack the address:\n%s", events)
	}
	wantNoSecret(t, "s3cret", failure.body, address.body, s.output(), events)
}

func TestPartnerFailuresFollowTheConfiguration(t *testing.T) {
	const usual = "partners: {retries: 2, backoff: 1ms, timeout: 1h}\nlimits: {caller_wait: 1h}\n"
	thirdTry := func(call int32, _ *http.Request) string {
		if call < 3 {
			return ""
		}
		return fmt.Sprint("try ", call)
	}
	never := func(_ int32, r *http.Request) string {
		<-r.Context().Done()
		return ""
	}
	start := func(answer func(int32, *http.Request) string, settings string, args ...string) *server {
		return serveProbe(t, t.TempDir(), usual+partnerLink(startProbePartner(t, answer), settings), args...)
	}
	start(thirdTry, "").ask("call", 1, "").want(t, 200, "try 3")
	start(thirdTry, "retries: 0").ask("call", 1, "").want(t, 500, "partnerFailure")
	start(never, "timeout: 7ms").ask("call", 1, "").want(t, 500, "partnerFailure", "7ms")
	start(never, "timeout: 2h", "--partner-timeout", "9ms").ask("call", 1, "").want(t, 500, "partnerFailure", "9ms")

	for _, settings := range []string{"retries: 1, on_failure: park", "redeliver: never"} {
		s := start(thirdTry, settings)
		answered := make(chan response, 1)
		go func() { answered <- s.ask("call", 1, "") }()
		testenv.Await(t, "the call to be parked", func() bool { return strings.Contains(s.output(), "next=park") })
		s.stop()
		(<-answered).want(t, 503, "no reply yet")
	}
}
