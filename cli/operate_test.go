package cli_test

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/testenv"
)

// operator returns an operator's command for the server.
func (s *server) operator(args ...string) *exec.Cmd {
	cmd := exec.Command("tutti", args...)
	cmd.Env = append(append([]string{"TUTTI_TOKEN=" + token}, os.Environ()...), "TUTTI_URL="+s.url)
	return cmd
}

// operate runs one, which must succeed, and returns what it prints.
func (s *server) operate(args ...string) string {
	s.t.Helper()
	out, err := s.operator(args...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("tutti %s: %v\n%s", args, err, out)
	}
	return string(out)
}

// refused runs one, which must fail, and returns what it prints.
func (s *server) refused(args ...string) string {
	s.t.Helper()
	out, err := s.operator(args...).CombinedOutput()
	if err == nil {
		s.t.Errorf("tutti %s succeeded:\n%s", args, out)
	}
	return string(out)
}

// newest returns the id of the latest instance.
func (s *server) newest() string {
	s.t.Helper()
	var page struct{ Items []struct{ ID string } }
	if err := json.Unmarshal([]byte(s.operate("instances", "list", "--json")), &page); err != nil || len(page.Items) == 0 {
		s.t.Fatalf("no instance: %v", err)
	}
	return page.Items[0].ID
}

// wantTexts takes any run of spaces for one.
func wantTexts(t *testing.T, got string, texts ...string) {
	t.Helper()
	spaces := regexp.MustCompile(` +`)
	for _, text := range texts {
		if !strings.Contains(spaces.ReplaceAllString(got, " "), spaces.ReplaceAllString(text, " ")) {
			t.Errorf("no %q in\n%s", text, got)
		}
	}
}

func TestInstancesFromTheTerminal(t *testing.T) {
	t.Parallel()
	s := serveProbe(t, t.TempDir(), "")
	s.ask("listen", 41, "").want(t, 200)
	first := s.newest()
	s.ask("listen", 42, "").want(t, 200)
	id := s.newest()

	wantTexts(t, s.operate("processes"), "{urn:probe}Probe 2 0 0 0 0")
	wantTexts(t, s.operate("instances", "list", "--property", "n:41", "--since", "1h"), "ID PROCESS STATUS STARTED NOTE\n"+first+" Probe running")
	wantTexts(t, s.operate("instances", "list", "--since", "7d"), first, id)
	wantTexts(t, s.operate("instances", "list", "--limit", "1"), id, "add --cursor "+id)
	wantTexts(t, s.operate("instances", "show", id), "status: running", `receive a message for operation tell on partner link client, with n "42"`, "tell 1 (unset)")
	wantTexts(t, s.operate("instances", "suspend", id, id), id+" suspended\n"+id+" suspended (nothing to do)")
	s.operate("instances", "set", id, "answer", "--part", "body", "<answer xmlns='urn:probe'>a\u009b2Jb</answer>")
	wantTexts(t, s.operate("instances", "get", id, "answer"), "a\u009b2Jb")
	wantTexts(t, s.operate("instances", "show", id), "a 2Jb")
	wantTexts(t, s.operate("instances", "resume", "--process", "Probe"), "changed: 1")
	wantTexts(t, s.refused("instances", "terminate", "--reason", "withdrawn", "9-9", id), "9-9: there is no such instance", id+" terminated")
	wantTexts(t, s.operate("events", id, "--type", "BP-*"), "BP-SUSPEND", "BP-TERMINATED withdrawn")
	wantTexts(t, s.operate("events", "--tree", id), "Probe: terminated", "\n receive: terminated")

	wantTexts(t, s.refused("instances", "terminate"), "needs either ids, or a filter or --all")
	wantTexts(t, s.refused("instances", "terminate", "--process", ""), "needs a filter")
	wantTexts(t, s.refused("instances", "list", "--status", "asleep"), "choose among running")
	wantTexts(t, s.refused("instances", "list", "--since", "soon"), "not a time such as")
	wantTexts(t, s.refused("instances", "lst"), `unknown command "lst"`)
	wantTexts(t, s.operate("instances", "terminate", "--all", "--json"), `{"changed":1,"failed":0}`)
}

func TestRepairFromTheTerminal(t *testing.T) {
	t.Parallel()
	partner := startProbePartner(t, func(call int32, _ *http.Request) string { return strings.Repeat("mended", int(call-1)) })
	s := serveProbe(t, t.TempDir(), partnerLink(partner, "on_failure: park")+"retention: {inbox: 1ms}")
	answer := make(chan response)
	go func() { answer <- s.ask("call", 1, "") }()
	testenv.Await(t, "a failure", func() bool {
		return strings.Contains(s.operate("instances", "list", "--failed"), "failed activities: 1")
	})
	wantTexts(t, s.operate("instances", "failures"), "Probe invoke 1 ", "503")
	s.operate("instances", "retry", s.newest())
	(<-answer).want(t, 200, "mended")

	s.tell(5).want(t, 202)
	var rows []string
	testenv.Await(t, "a dead letter", func() bool {
		rows = strings.Split(s.operate("undelivered", "list"), "\n")
		return len(rows) > 2
	})
	wantTexts(t, rows[1], "Probe tell n:5")
	id := strings.Fields(rows[1])[0]
	wantTexts(t, s.operate("undelivered", "show", id), `n="5"`)
	wantTexts(t, s.operate("undelivered", "discard", id), id+" discarded")
	wantTexts(t, s.refused("undelivered", "redeliver", id), "no such undelivered message")
}

func TestTokenIsMadeOnceAndKept(t *testing.T) {
	t.Setenv("TUTTI_TOKEN", "")
	data := filepath.Join(t.TempDir(), "mes données")
	file := filepath.Join(data, "token")
	s := serve(t, "--data", data, "testdata/probe")
	made := strings.TrimSpace(readFile(t, file))
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 || len(made) < 26 {
		t.Errorf("the token is %q, in %v (%v)", made, info, err)
	}
	s.stop()
	wantNoSecret(t, made, s.output())

	s = serve(t, "--data", data, "testdata/probe")
	s.do(http.MethodGet, "/api/v1/processes", "").want(t, 401, "TUTTI_TOKEN")
	s.do(http.MethodGet, "/api/v1/processes", "", "Authorization", "Bearer "+made).want(t, 200, "Probe")
	wantTexts(t, s.refused("processes", "--data", t.TempDir()), "no token: set TUTTI_TOKEN")
	utf16 := "\xff\xfe" + strings.Join(strings.Split(made+"\r\n", ""), "\x00") + "\x00"
	for text, says := range map[string]string{
		made: "", "\ufeff" + made + "\r\n": "", utf16: "", "other": "refused the token", "\n": "must hold a token", "a\nb": "must hold a token",
	} {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if says == "" {
			wantTexts(t, s.operate("processes", "--data", data), "Probe")
		} else {
			wantTexts(t, s.refused("processes", "--data", data), says)
		}
	}
	s.stop()

	t.Setenv("TUTTI_TOKEN", "mine")
	s = serve(t, "--data", data, "testdata/probe")
	s.do(http.MethodGet, "/api/v1/processes", "", "Authorization", "Bearer mine").want(t, 200)
	s.do(http.MethodGet, "/api/v1/processes", "", "Authorization", "Bearer "+made).want(t, 401)
}
