package hosts_test

import (
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/hosts"
	b "github.com/tutti/tutti/internal/bpel/bpeltest"
	"github.com/tutti/tutti/internal/host/artifact"
	"github.com/tutti/tutti/internal/testenv"
)

// buildTutti builds the plain command, from the packages that this test has compiled already.
func buildTutti(t *testing.T) string {
	name := filepath.Join(t.TempDir(), "tutti")
	build := exec.Command(testenv.Program(t, "go"), "build", "-ldflags=-s -w", "-o", name)
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		build.Args = append(build.Args, "-race")
	}
	build.Args, build.Dir = append(build.Args, "./cmd/tutti"), testenv.Root(t)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return name
}

// usesCompiledIn has a branch that only a build with the binding can run.
func usesCompiledIn() fs.FS {
	link := b.In("partnerLinks", `<partnerLink name="compiled" partnerLinkType="t:Link" partnerRole="service"/>`)
	return b.FS(b.Script(nil, b.In("flow", b.In("scope", link, strings.Replace(b.Ask("''", "s"), `"partner"`, `"compiled"`, 1)))))
}

// The coordinator is this test, through the Go API, and the daemon is cmd/tutti.
func TestT7ADaemonOfAnotherBuild(t *testing.T) {
	t.Parallel()
	keys, data, url := t.TempDir(), t.TempDir(), startNATS(t, "", true)
	trusted, stranger := filepath.Join(keys, "trusted"), filepath.Join(keys, "stranger")
	launch(t, command("keygen", trusted)).wantEnd(0)
	launch(t, command("keygen", stranger)).wantEnd(0)
	launch(t, command("keygen", trusted)).wantEnd(1, "file exists")
	cmd := daemonCommand(t, "h1", url, "--data", data, "--trust", trusted+".pub")
	cmd.Path = buildTutti(t)
	h1 := launch(t, cmd)
	h1.await("msg=ready", 1)

	ask := func(c hosts.Config) string {
		defer func(s time.Time) { t.Log("ZZ", time.Since(s)) }(time.Now())
		c.Hosts, c.NATS = []hosts.Host{{Name: "h1", Weight: 1}}, url
		e, err := tutti.Open(t.Context(), compiledIn, hosts.With(c), tutti.WithProcesses(usesCompiledIn()), tutti.WithLogger(slog.New(slog.DiscardHandler)))
		if err != nil {
			return err.Error()
		}
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/Test/client", strings.NewReader(envelope(b.Request(1, ""))))
		r.Header.Set("Content-Type", "text/xml")
		e.Handler().ServeHTTP(w, r)
		if err := e.Close(t.Context()); err != nil {
			t.Error(err)
		}
		return w.Body.String()
	}
	signed := func(key string) hosts.Config { return hosts.Config{Token: token, SignKey: key, Wait: 2 * time.Minute} }

	want(t, ask(signed("")), "host h1", "its executable is unsigned")
	want(t, ask(signed(stranger)), "host h1", "not signed by a key in the daemon's --trust")
	wrong := signed(trusted)
	wrong.Token, wrong.Wait = "a wrong token", time.Second
	testenv.Await(t, "the token to be blamed", func() bool { return strings.Contains(ask(wrong), "it has another TUTTI_HOSTS_TOKEN") })
	if strings.Contains(h1.output(), "started a worker") {
		t.Fatal("a worker was started")
	}

	for n := 1; n <= 2; n++ {
		want(t, ask(signed(trusted)), fmt.Sprintf(">pid %d<", h1.worker(n)))
	}
	if sent := strings.Count(h1.output(), "took an executable"); sent != 1 {
		t.Errorf("the engine was sent %d times", sent)
	}

	var digest artifact.Digest
	if err := digest.UnmarshalText([]byte(h1.await(`took an executable" sha256=(\w+)`, 1))); err != nil {
		t.Fatal(err)
	}
	testenv.Await(t, "the workers to stop", func() bool { return strings.Count(h1.output(), "a worker stopped") == 2 })
	if err := os.Truncate(filepath.Join(data, "cache", digest.String()), 1<<20); err != nil {
		t.Fatal(err)
	}
	want(t, ask(signed(trusted)), "host h1", "it is damaged")
	if _, err := os.Stat(filepath.Join(data, "cache", digest.String())); err == nil && strings.Count(h1.output(), "took an executable") == 1 {
		t.Error("the damaged copy is still in the cache")
	}
}
