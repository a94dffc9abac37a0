//go:build unix

// Package docs_test holds the manual to the product.
package docs_test

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/tutti/tutti/internal/testenv"
)

// address is where the manual's commands serve.
const address = "127.0.0.1:8080"

var (
	blockPattern = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	servePattern = regexp.MustCompile(`tutti serve .*\n$`)
)

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// TestCommands types each sh block of a page into a shell, in a copy of the checkout.
// A text block that follows has what the output must hold, where … stands for anything.
// A block that ends by serving is left running until the next such, and then killed.
func TestCommands(t *testing.T) {
	testenv.Program(t, "curl")
	l, err := net.Listen("tcp", address)
	if err != nil {
		testenv.Missing(t, err)
	}
	l.Close()
	bin := t.TempDir()
	t.Setenv("GOBIN", bin)
	t.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	dir := checkout(t)
	for _, page := range []string{"../README.md", "tutorial.md"} {
		t.Run(filepath.Base(page), func(t *testing.T) {
			output, stop := "", func() {}
			defer os.RemoveAll(filepath.Join(dir, "tutti-data"))
			defer func() { stop() }()
			for _, block := range blockPattern.FindAllStringSubmatch(read(t, page), -1) {
				switch kind, text := block[1], block[2]; {
				case kind == "text":
					expect(t, output, text)
				case kind != "sh", strings.HasPrefix(text, "go test"): // That one is running now.
				case servePattern.MatchString(text):
					stop()
					stop = serve(t, shell(dir, text))
				default:
					printed, err := shell(dir, text).CombinedOutput()
					if output = string(printed); err != nil && !strings.Contains(text, "# fails") {
						t.Fatalf("%s%v\n%s", text, err, output)
					}
				}
			}
		})
	}
}

// checkout returns a folder that the commands may write to. It compiles the command
// there, so that waiting for an engine is never waiting for the compiler.
func checkout(t *testing.T) string {
	dir, root := t.TempDir(), testenv.Root(t)
	if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(root, "examples"))); err != nil {
		t.Fatal(err)
	}
	entries, err := os.ReadDir(root)
	for _, entry := range entries {
		if name := entry.Name(); err == nil && name != "examples" && name != "tutti" && name != "tutti-data" && name != ".git" {
			err = os.Symlink(filepath.Join(root, name), filepath.Join(dir, name))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" -buildvcs=false")
	if output, err := shell(dir, "go build -o /dev/null ./cmd/tutti").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return dir
}

func shell(dir, script string) *exec.Cmd {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

func serve(t *testing.T, cmd *exec.Cmd) (stop func()) {
	t.Helper()
	var log strings.Builder
	cmd.Stderr = &log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait() // It is killed, or the log says why it ended.
	}()
	stop = func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // It may have ended.
		<-ended
	}
	t.Cleanup(func() {
		if t.Failed() {
			stop()
		}
	})
	testenv.Await(t, "the engine", func() bool {
		select {
		case <-ended:
			t.Fatalf("%s ended:\n%s", cmd, &log)
		default:
		}
		response, err := http.Get("http://" + address + "/readyz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	return stop
}

func expect(t *testing.T, output, shown string) {
	t.Helper()
	for line := range strings.Lines(shown) {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.Join(strings.Fields(line), " ")), "…", ".*")
		if !regexp.MustCompile(pattern).MatchString(strings.Join(strings.Fields(output), " ")) {
			t.Errorf("the page shows %q, but the output is:\n%s", line, output)
		}
	}
}
