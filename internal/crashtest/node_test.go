//go:build linux

package crashtest

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tutti/tutti/cli"
	"github.com/tutti/tutti/internal/testenv"
)

var long = flag.Bool("long", false, "run at full length, and hold takeovers to their time limit")

// scaled returns one number, or with -long the other.
func scaled(short, full int) int {
	if *long {
		return full
	}
	return short
}

// TestMain puts this executable on the PATH as tutti.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"tutti": func() { cli.Main() }})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A node is a tutti serve process, and those that take its place.
type node struct {
	t    *testing.T
	args []string
	cmd  *exec.Cmd
	url  atomic.Pointer[string]

	mu  sync.Mutex
	log []byte // of the current process
}

func (n *node) Write(p []byte) (int, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.log = append(n.log, p...)
	return len(p), nil
}

func (n *node) output() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return string(n.log)
}

// serve starts a node with the processes in testdata, and kills it when the test ends.
func (w *world) serve(flags ...string) *node {
	w.t.Helper()
	n := &node{t: w.t, args: append([]string{"serve", "--listen", "127.0.0.1:0", w.processes}, flags...)}
	w.t.Cleanup(n.kill)
	n.start()
	w.nodes = append(w.nodes, n)
	return n
}

// launch starts the process, and does not wait for it.
func (n *node) launch() {
	n.t.Helper()
	n.log = nil
	n.cmd = exec.Command("tutti", n.args...)
	n.cmd.Stderr, n.cmd.Dir = n, filepath.Dir(n.args[3])
	n.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	check(n.t, n.cmd.Start())
}

func (n *node) start() {
	n.t.Helper()
	n.launch()
	announcement := regexp.MustCompile(`msg=ready url=(\S+) `)
	testenv.Await(n.t, "a node to be ready", func() bool {
		m := announcement.FindStringSubmatch(n.output())
		if m != nil {
			n.url.Store(&m[1])
		}
		return m != nil
	})
}

func (n *node) signal(s os.Signal) {
	n.t.Helper()
	check(n.t, n.cmd.Process.Signal(s))
}

// kill is kill -9. It fails the test if the process had ended by itself.
func (n *node) kill() {
	if n.cmd.ProcessState != nil {
		return
	}
	n.url.Store(nil)
	_ = n.cmd.Process.Kill() // How it ended is checked below.
	_ = n.cmd.Wait()
	if log := n.output(); n.cmd.ProcessState.Exited() || strings.Contains(log, "DATA RACE") || strings.Contains(log, "deadlock") || n.t.Failed() {
		n.t.Errorf("a node ended with %v:\n%s", n.cmd.ProcessState, log[max(0, len(log)-4000):])
	}
}
