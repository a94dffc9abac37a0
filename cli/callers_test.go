package cli_test

import (
	"encoding/base64"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/testenv"
)

const twoUsers = `
users:
  ann: {password_env: ANN_PASSWORD}
  bob: {token_env: BOB_TOKEN}
`

func serveForUsers(t *testing.T, dir, config string) *server {
	t.Setenv("ANN_PASSWORD", "s3cret:änn")
	t.Setenv("BOB_TOKEN", "s3cret-bob")
	return serveProbe(t, dir, twoUsers+config)
}

func asAnn(password string, header ...string) []string {
	return append(header, "Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte("ann:"+password)))
}

func asBob(header ...string) []string { return append(header, "Authorization", "Bearer s3cret-bob") }

func withUsernameToken(password, body string) string {
	return strings.Replace(envelope(body), "<s:Body>", `<s:Header><Security s:mustUnderstand="1"
		xmlns="http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-wssecurity-secext-1.0.xsd"><UsernameToken>
		<Username>ann</Username><Password>`+password+`</Password></UsernameToken></Security></s:Header><s:Body>`, 1)
}

func TestOnlyUsersMayCall(t *testing.T) {
	dir := t.TempDir()
	s := serveForUsers(t, dir, "events: {level: variables}\nlisteners: [{type: file, path: events.jsonl}]\nprocesses: {tally: {callers: [bob]}}")
	s.ask("", 1, "").want(t, 401, "credentials are needed")
	s.tell(1).want(t, 401)
	s.ask("", 1, "", asAnn("wrong")...).want(t, 401, "credentials are wrong")
	s.ask("", 1, "", "Authorization", "Bearer ").want(t, 401)
	s.post(probePath, withUsernameToken("wrong", askBody("", 1, ""))).want(t, 401, "credentials are wrong")
	s.do(http.MethodPost, probePath+"/ask", `{"@to": "", "@n": 1}`, "Content-Type", "application/json").want(t, 401)

	s.ask("", 1, "", asAnn("s3cret:änn")...).want(t, 200, "done")
	s.ask("", 1, "", asBob()...).want(t, 200, "done")
	s.post(probePath, withUsernameToken("s3cret:änn", askBody("listen", 1, ""))).want(t, 200, "done")
	s.do(http.MethodGet, probePath+"?wsdl", "").want(t, 200, "portType")
	s.do(http.MethodGet, "/readyz", "").want(t, 200)

	instance := s.do(http.MethodPost, "/flows/tally", "{}", asBob()...).instancePath(t, "tally")
	for _, route := range [][2]string{{"POST", "/flows/tally"}, {"GET", instance}, {"POST", instance + "/events/user.close"}} {
		s.do(route[0], route[1], "").want(t, 401, `"error"`)
		s.do(route[0], route[1], "", asAnn("s3cret:änn")...).want(t, 403, "not among the callers")
	}
	s.do(http.MethodGet, instance, "", asBob()...).want(t, 200, `"open"`)

	r, err := http.Get(s.url + instance)
	if err != nil {
		t.Fatal(err)
	}
	if r.Body.Close(); !strings.HasPrefix(r.Header.Get("WWW-Authenticate"), "Basic ") {
		t.Errorf("no challenge in %v", r.Header)
	}

	s.stop()
	events := readFile(t, filepath.Join(dir, "events.jsonl"))
	if n := strings.Count(events, `"BP-START"`); n != 4 {
		t.Errorf("%d instances were started, want 4", n)
	}
	wantNoSecret(t, "s3cret", s.output(), events)
	if strings.Contains(readFile(t, filepath.Join(dir, "state", "tutti.db")), "s3cret") {
		t.Error("a password is in the store")
	}
}

func TestProcessOpenToAnyone(t *testing.T) {
	s := serveForUsers(t, t.TempDir(), "callers: []\nprocesses: {Probe: {callers: [anyone]}}")
	s.ask("", 1, "").want(t, 200)
	s.do(http.MethodPost, "/flows/tally", "", asBob()...).want(t, 403)
}

func TestMessageIDsBelongToTheirCaller(t *testing.T) {
	s := serveForUsers(t, t.TempDir(), "")
	ann, bob := asAnn("s3cret:änn", "Idempotency-Key", "one"), asBob("Idempotency-Key", "one")
	s.ask("double", 1, "", ann...).want(t, 200, ">donedone<")
	s.ask("double", 0, "", bob...).want(t, 200, ">done<")
	s.ask("double", 0, "", ann...).want(t, 500, "already used")
	s.ask("double", 1, "", "Idempotency-Key", "one").want(t, 401)

	start := func(header []string) string {
		return s.do(http.MethodPost, "/flows/tally", "{}", header...).instancePath(t, "tally")
	}
	if first := start(ann); first != start(ann) || first == start(bob) {
		t.Error("a key must repeat a flow's start for its own caller, and for no other")
	}
}

func TestZeepSendsUsernameTokens(t *testing.T) {
	const python = "/usr/bin/python3"
	if err := exec.Command(python, "-c", "import zeep").Run(); err != nil {
		testenv.Missing(t, err)
	}
	s := serveForUsers(t, t.TempDir(), "")
	out, err := exec.Command(python, "-c", `
import datetime, os, sys, zeep
from zeep.wsse.username import UsernameToken
client, right = zeep.Client(sys.argv[1]), os.environ["ANN_PASSWORD"]
once = dict(use_digest=True, nonce="once", created=datetime.datetime.utcnow())
for password, options in [
    (right, {}), (right, dict(use_digest=True)), ("wrong", dict(use_digest=True)), (right, once), (right, once),
    (right, dict(use_digest=True, created=datetime.datetime(2020, 1, 1))),
]:
    client.wsse = UsernameToken("ann", password, **options)
    try:
        client.service.tell(n=1)
        print("taken")
    except zeep.exceptions.Fault as f:
        print(f.message)
`, s.url+probePath+"?wsdl").CombinedOutput()
	want := `taken
taken
the credentials are wrong
taken
the UsernameToken was used before; each request needs a new Nonce
the UsernameToken's Created time is off by more than the limit of 5m0s
`
	if err != nil || !strings.HasSuffix(string(out), want) {
		t.Errorf("%v:\n%s", err, out)
	}
}
