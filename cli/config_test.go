package cli_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"
)

func TestProcessHasItsOwnOptions(t *testing.T) {
	dir := t.TempDir()
	s := serveProbe(t, dir, `
events: {level: off}
listeners: [{type: file, path: events.jsonl}]
processes:
  Probe: {validate: requests, events: {level: variables, mask: [ask]}}`)
	s.ask("", 1, "<card>4111-1111</card>").want(t, 200)
	s.post(probePath, envelope(`<p:ask xmlns:p="urn:probe" to="" n="1" extra=""/>`)).want(t, 500, "extra")
	s.do(http.MethodPost, "/flows/tally", "").want(t, 201)
	s.stop()
	events := readFile(t, filepath.Join(dir, "events.jsonl"))
	if !strings.Contains(events, "done") || strings.Contains(events, "4111-1111") || strings.Contains(events, "tally") {
		t.Errorf("want the answer, but neither the request nor the flow, in:\n%s", events)
	}
}

func TestInMemoryAppliesToNewInstancesOnly(t *testing.T) {
	dir := t.TempDir()
	start := func(s *server) string { return s.do(http.MethodPost, "/flows/tally", "").instancePath(t, "tally") }
	s := serveProbe(t, dir, "")
	durable := start(s)
	s.stop()

	s = serveProbe(t, dir, "processes: {tally: {in_memory: true}}")
	fleeting := start(s)
	s.do(http.MethodPost, durable+"/events/user.close", "").want(t, 200, "completed")
	s.do(http.MethodGet, fleeting, "").want(t, 200)
	s.stop()

	s = serveProbe(t, dir, "")
	s.do(http.MethodGet, durable, "").want(t, 200, "completed")
	s.do(http.MethodGet, fleeting, "").want(t, 404)
}

func TestFlagsWinOverTheFile(t *testing.T) {
	s := serveProbe(t, t.TempDir(), "listen: 127.0.0.1:1\npublic_url: https://file.example\nprocesses: {Probe: {validate: all}}", "--validate", "off")
	s.do(http.MethodGet, "/", "").want(t, 200, "https://file.example"+probePath)
	s.post(probePath, envelope(`<p:ask xmlns:p="urn:probe" to="" n="1" extra=""/>`)).want(t, 200)
}

func TestWithNoPathUnmatchedNamesAreWarnings(t *testing.T) {
	s := serve(t, "--store", "memory", "--config", writeConfig(t, t.TempDir(), "processes: {Later: {in_memory: true}}"))
	if log := s.output(); !strings.Contains(log, `tutti.yaml:1:13: no process is named \"Later\"`) {
		t.Error(log)
	}
}
