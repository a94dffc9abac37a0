package cli_test

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tutti/tutti/cli"
	"github.com/tutti/tutti/internal/testenv"
)

// TestMain puts this executable on the PATH as tutti, so that tests run the
// real command in a process of its own.
func TestMain(m *testing.M) {
	// The race detector would otherwise sleep for a second at each exit.
	if err := os.Setenv("GORACE", raceOptions); err != nil {
		panic(err)
	}
	testscript.Main(m, map[string]func(){"tutti": func() { cli.Main(compiledIn()...) }})
}

const raceOptions = "atexit_sleep_ms=0 halt_on_error=1"

func TestScripts(t *testing.T) {
	examples := example(t)
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("EXAMPLES", examples)
			env.Setenv("GORACE", raceOptions)
			return nil
		},
	})
}

func example(t *testing.T, elem ...string) string {
	return filepath.Join(testenv.Root(t), "examples", filepath.Join(elem...))
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// token is that of every server, unless the test's environment has TUTTI_TOKEN.
const token = "the-token-of-the-tests"

// A server is a tutti serve process.
type server struct {
	t   *testing.T
	url string
	cmd *exec.Cmd

	mu      sync.Mutex
	log     strings.Builder
	drained chan struct{}
}

// serve starts tutti serve on a free port, and waits until it is ready. It is
// killed when the test ends.
func serve(t *testing.T, args ...string) *server {
	t.Helper()
	return listening(t, "serve", args...)
}

// listening is serve for any command that takes --listen.
func listening(t *testing.T, command string, args ...string) *server {
	t.Helper()
	s := &server{t: t, drained: make(chan struct{})}
	s.cmd = exec.Command("tutti", append([]string{command, "--listen", "127.0.0.1:0"}, args...)...)
	s.cmd.Env = append([]string{"TUTTI_TOKEN=" + token}, os.Environ()...)
	stderr, err := s.cmd.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := s.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.kill)
	ready := make(chan string, 1)
	go s.readLog(stderr, ready)
	select {
	case s.url = <-ready:
	case <-s.drained:
		t.Fatalf("tutti serve ended:\n%s", s.output())
	}
	return s
}

func (s *server) readLog(r io.Reader, ready chan<- string) {
	defer close(s.drained)
	announcement := regexp.MustCompile(`msg=ready url=(\S+)`)
	for lines := bufio.NewScanner(r); lines.Scan(); {
		s.mu.Lock()
		s.log.WriteString(lines.Text() + "\n")
		s.mu.Unlock()
		if m := announcement.FindStringSubmatch(lines.Text()); m != nil {
			ready <- m[1]
		}
	}
}

// output returns what the server has logged so far.
func (s *server) output() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

// signal sends a signal, and returns how the process then ended.
func (s *server) signal(sig os.Signal) error {
	_ = s.cmd.Process.Signal(sig) // it may have ended already
	<-s.drained
	return s.cmd.Wait()
}

// kill ends the process as kill -9 does.
func (s *server) kill() {
	_ = s.signal(os.Kill) // that it was killed is no news
	if log := s.output(); strings.Contains(log, "DATA RACE") {
		s.t.Error(log)
	}
}

// stop asks the process to end, and checks that it does so cleanly.
func (s *server) stop() {
	s.t.Helper()
	if err := s.signal(syscall.SIGTERM); err != nil {
		s.t.Errorf("tutti serve ended with %v:\n%s", err, s.output())
	}
}

type response struct {
	status int
	body   string
}

// do makes a request. The header alternates names and values. It may be called
// from any goroutine.
func (s *server) do(method, path, body string, header ...string) response {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	if err != nil {
		return response{body: err.Error()}
	}
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	r, err := http.DefaultClient.Do(request)
	if err != nil {
		return response{body: err.Error()}
	}
	defer r.Body.Close()
	data, err := io.ReadAll(r.Body)
	if err != nil {
		return response{body: err.Error()}
	}
	return response{r.StatusCode, string(data)}
}

// post sends a SOAP 1.1 envelope.
func (s *server) post(path, envelope string, header ...string) response {
	s.t.Helper()
	return s.do(http.MethodPost, path, envelope, append([]string{"Content-Type", "text/xml; charset=utf-8"}, header...)...)
}

func envelope(body string) string {
	return `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>` + body + `</s:Body></s:Envelope>`
}

// want checks the status, and that the body holds each text.
func (r response) want(t *testing.T, status int, texts ...string) {
	t.Helper()
	if r.status != status {
		t.Errorf("status %d, want %d: %s", r.status, status, r.body)
	}
	for _, text := range texts {
		if !strings.Contains(r.body, text) {
			t.Errorf("no %q in %s", text, r.body)
		}
	}
}
