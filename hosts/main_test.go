package hosts_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/binding"
	"github.com/tutti/tutti/cli"
	"github.com/tutti/tutti/hosts"
	"github.com/tutti/tutti/internal/bpel/bpeltest"
	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/value"
)

const (
	token = "a token for tests"
	// asCommand makes this executable the tutti command.
	asCommand = "TUTTI_TEST_COMMAND"
)

// compiledIn is a binding that cmd/tutti lacks. It answers with the id of its process.
var compiledIn = tutti.WithBinding(binding.Binding{Link: "compiled", Handler: binding.HandlerFunc(
	func(_ context.Context, c binding.Call) (value.Message, error) {
		return value.NewMessage(c.Request.Parts[0], value.Leaf(value.Name{Local: "text"}, fmt.Sprint("pid ", os.Getpid()))), nil
	})})

func TestMain(m *testing.M) {
	hosts.Worker(compiledIn)
	if os.Getenv(asCommand) != "" {
		cli.Main(compiledIn)
	}
	m.Run()
}

// A program is a running command. What it prints includes what its workers do.
type program struct {
	tb    testing.TB
	cmd   *exec.Cmd
	ended chan struct{}

	mu      sync.Mutex
	printed strings.Builder
}

func command(args ...string) *exec.Cmd {
	self, _ := os.Executable() // Starting it will tell.
	cmd := exec.Command(self, args...)
	cmd.Env = append(os.Environ(), asCommand+"=1", "TUTTI_HOSTS_TOKEN="+token, "TUTTI_TOKEN=the operator's "+token, "GORACE=atexit_sleep_ms=0")
	return cmd
}

func launch(tb testing.TB, cmd *exec.Cmd) *program {
	tb.Helper()
	p := &program{tb: tb, cmd: cmd, ended: make(chan struct{})}
	cmd.Stdout, cmd.Stderr, cmd.Env = p, p, append(cmd.Env, "TMPDIR="+tb.TempDir())
	if err := cmd.Start(); err != nil {
		tb.Fatal(err)
	}
	go func() {
		defer close(p.ended)
		_ = cmd.Wait() // It also waits for the workers, which share the pipe.
	}()
	tb.Cleanup(func() {
		if p.signal(os.Kill); strings.Contains(p.output(), "DATA RACE") {
			tb.Error("a data race")
		}
		if tb.Failed() {
			tb.Logf("%s:\n%s", cmd.Args[1:], p.output())
		}
	})
	return p
}

func (p *program) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.printed.Write(text)
}

func (p *program) output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.printed.String()
}

func (p *program) signal(s os.Signal) {
	_ = p.cmd.Process.Signal(s) // It may have ended.
	<-p.ended
}

// await waits for the nth match of a pattern in the output, from 1, and returns its last group.
func (p *program) await(pattern string, n int) string {
	p.tb.Helper()
	var matches [][]string
	testenv.Await(p.tb, pattern, func() bool {
		ended := false
		select {
		case <-p.ended:
			ended = true
		default:
		}
		if matches = regexp.MustCompile(pattern).FindAllStringSubmatch(p.output(), n); len(matches) < n && ended {
			p.tb.Fatalf("%s ended without printing %s", p.cmd.Args[1], pattern)
		}
		return len(matches) == n
	})
	return matches[n-1][len(matches[n-1])-1]
}

// wantEnd waits for the program's end, and checks its status and what it printed.
func (p *program) wantEnd(status int, texts ...string) {
	p.tb.Helper()
	if <-p.ended; p.cmd.ProcessState.ExitCode() != status {
		p.tb.Errorf("%s ended with %v, want %d", p.cmd.Args[1], p.cmd.ProcessState, status)
	}
	want(p.tb, p.output(), texts...)
}

func want(tb testing.TB, got string, texts ...string) {
	tb.Helper()
	for _, text := range texts {
		if !strings.Contains(got, text) {
			tb.Errorf("no %q in:\n%s", text, got)
		}
	}
}

// A partner echoes each call, and notes it as "host:text".
type partner struct {
	url string
	// hold, unless nil, is called before each answer.
	hold func(ctx context.Context, call string)

	mu    sync.Mutex
	calls []string
}

var textPart = regexp.MustCompile(`<text[^>]*>([^<]*)</text>`)

func newPartner(tb testing.TB, address string, hold func(context.Context, string)) *partner {
	tb.Helper()
	l, err := net.Listen("tcp", address)
	if err != nil {
		tb.Fatal(err)
	}
	p := &partner{hold: hold}
	s := &httptest.Server{Listener: l, Config: &http.Server{Handler: p}}
	s.Start()
	tb.Cleanup(s.Close)
	p.url = s.URL
	return p
}

func (p *partner) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	m := textPart.FindSubmatch(body)
	if m == nil {
		http.Error(w, "no text", http.StatusBadRequest)
		return
	}
	call := r.Header.Get("Tutti-Host") + ":" + string(m[1])
	p.mu.Lock()
	p.calls = append(p.calls, call)
	p.mu.Unlock()
	if p.hold != nil {
		p.hold(r.Context(), call)
	}
	w.Header().Set("Content-Type", "text/xml")
	fmt.Fprint(w, envelope(`<t:askResponse xmlns:t="urn:test"><key>7</key><text>`+string(m[1])+`!</text></t:askResponse>`))
}

func envelope(body string) string {
	return `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>` + body + `</s:Body></s:Envelope>`
}

func (p *partner) seen() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Sorted(slices.Values(p.calls))
}

func (p *partner) awaitCall(tb testing.TB, call string) {
	tb.Helper()
	testenv.Await(tb, call, func() bool { return slices.Contains(p.seen(), call) })
}

func (p *partner) wantCalls(tb testing.TB, want ...string) {
	tb.Helper()
	if got := p.seen(); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		tb.Errorf("the partner saw %q, want %q", got, want)
	}
}

// deployment writes a process, and a configuration in which its link leads to the
// partner. It returns the arguments that name both.
func (p *partner) deployment(tb testing.TB, process, settings string) []string {
	tb.Helper()
	dir := filepath.Join(tb.TempDir(), "my process")
	if err := os.CopyFS(dir, bpeltest.FS(process)); err != nil {
		tb.Fatal(err)
	}
	settings += "\nprocesses: {Test: {links: {partner: {address: '" + p.url + "'}}}}\n"
	return []string{"--config", write(tb, dir, "tutti.yaml", settings), filepath.Join(dir, "test.bpel")}
}

func write(tb testing.TB, dir, name, content string) string {
	tb.Helper()
	name = filepath.Join(dir, name)
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		tb.Fatal(err)
	}
	return name
}

// run starts tutti run with the key of the request.
func run(tb testing.TB, key int, args ...[]string) *program {
	tb.Helper()
	cmd := command(append([]string{"run", "--input", "-"}, slices.Concat(args...)...)...)
	cmd.Stdin = strings.NewReader(bpeltest.Request(key, ""))
	return launch(tb, cmd)
}

// serve starts tutti serve, on ports of its choice unless the arguments name others.
func serve(tb testing.TB, args ...[]string) *program {
	tb.Helper()
	own := []string{"serve", "--listen", "127.0.0.1:0", "--hosts-listen", "127.0.0.1:0", "--hosts-wait", "2m", "--data", tb.TempDir()}
	return launch(tb, command(append(own, slices.Concat(args...)...)...))
}

// natsURL returns where daemons join a coordinator.
func (p *program) natsURL() string { return p.await(`msg="listening for hosts" url=(\S+)`, 1) }

// post sends a request once the coordinator is ready. The channel gives the answer.
func (p *program) post(path, body string) <-chan string {
	url, answer := p.await(`msg=ready url=(\S+)`, 1)+path, make(chan string, 1)
	go func() {
		r, err := http.Post(url, "text/xml", strings.NewReader(envelope(body)))
		if err != nil {
			answer <- err.Error()
			return
		}
		defer r.Body.Close()
		text, _ := io.ReadAll(r.Body)
		answer <- string(text)
	}()
	return answer
}

func (p *program) ask() <-chan string { return p.post("/Test/client", bpeltest.Request(1, "")) }

func daemonCommand(tb testing.TB, name, url string, args ...string) *exec.Cmd {
	return command(append([]string{"daemon", "--name", name, "--join", url, "--data", tb.TempDir()}, args...)...)
}

func startDaemon(tb testing.TB, name, url string, args ...string) *program {
	tb.Helper()
	return launch(tb, daemonCommand(tb, name, url, args...))
}

// worker returns the process id of a daemon's nth worker.
func (p *program) worker(n int) (pid int) {
	p.tb.Helper()
	if _, err := fmt.Sscan(p.await(`msg="started a worker" engine=\S+ pid=(\d+)`, n), &pid); err != nil {
		p.tb.Fatal(err)
	}
	return pid
}

func kill(tb testing.TB, pid int) {
	tb.Helper()
	process, err := os.FindProcess(pid)
	if err == nil {
		err = process.Signal(syscall.SIGKILL)
	}
	if err != nil {
		tb.Fatal(err)
	}
}

func flags(args ...string) []string { return args }
