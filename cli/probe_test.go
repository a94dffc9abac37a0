package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

const probePath = "/Probe/client"

// writeConfig writes a configuration file into a folder, and returns its name.
func writeConfig(t *testing.T, dir, text string) string {
	t.Helper()
	file := filepath.Join(dir, "tutti.yaml")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

// serveProbe serves testdata/probe with a configuration and a data folder in dir.
func serveProbe(t *testing.T, dir, config string, args ...string) *server {
	t.Helper()
	return serve(t, append([]string{"--config", writeConfig(t, dir, config+"\ndata: state\n"), "testdata/probe"}, args...)...)
}

func askBody(to string, n int, content string) string {
	return fmt.Sprintf(`<p:ask xmlns:p="urn:probe" to=%q n="%d">%s</p:ask>`, to, n, content)
}

func (s *server) ask(to string, n int, content string, header ...string) response {
	s.t.Helper()
	return s.post(probePath, envelope(askBody(to, n, content)), header...)
}

func (s *server) tell(n int) response {
	s.t.Helper()
	return s.post(probePath, envelope(fmt.Sprintf(`<p:tell xmlns:p="urn:probe" n="%d"/>`, n)))
}

// probePartner answers the probe's calls, which it numbers from 1, with the
// content that answer returns. For "" it answers 503.
func probePartner(answer func(call int32, r *http.Request) string) http.Handler {
	var calls atomic.Int32
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // so that the context ends when the caller hangs up
		content := answer(calls.Add(1), r)
		if content == "" {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", "text/xml")
		fmt.Fprint(w, envelope(`<p:answer xmlns:p="urn:probe">`+content+`</p:answer>`))
	})
}

func startProbePartner(t *testing.T, answer func(call int32, r *http.Request) string) string {
	partner := httptest.NewServer(probePartner(answer))
	t.Cleanup(partner.Close)
	return partner.URL
}

// partnerLink returns the configuration of the probe's partner link.
func partnerLink(address, settings string) string {
	return fmt.Sprintf("processes: {Probe: {links: {partner: {address: %q, %s}}}}\n", address, settings)
}

func wantNoSecret(t *testing.T, secret string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.Contains(text, secret) {
			t.Errorf("the secret is in %s", text)
		}
	}
}
