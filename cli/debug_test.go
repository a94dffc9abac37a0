package cli_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/operator"
	"github.com/tutti/tutti/internal/testenv"
)

func decoded[T any](t *testing.T, r response) (v T) {
	t.Helper()
	if err := json.Unmarshal([]byte(r.body), &v); err != nil || r.status != http.StatusOK {
		t.Fatalf("status %d, %v: %s", r.status, err, r.body)
	}
	return v
}

func TestPausedInstanceSurvivesAKill(t *testing.T) {
	t.Parallel()
	data, header := t.TempDir(), []string{"Authorization", "Bearer " + token, "Content-Type", "application/json"}
	s := serve(t, "--data", data, example(t, "order"))
	request := fmt.Sprintf(`{"process": "Order", "message": %q, "breakpoints": [{"activity": "book"}]}`, readFile(t, example(t, "order", "request.xml")))
	at := "/api/v1/debug/" + decoded[app.Receipt](t, s.do("POST", "/api/v1/debug", request, header...)).Instance
	look := func() operator.Debugging { return decoded[operator.Debugging](t, s.do("GET", at, "", header...)) }
	testenv.Await(t, "the breakpoint", func() bool { return look().Stop != nil })
	s.kill()
	if strings.Contains(s.output(), token) {
		t.Errorf("the log, which is no terminal, has the token:\n%s", s.output())
	}

	s = serve(t, "--data", data, example(t, "order"))
	s.do("GET", at, "", header...).want(t, http.StatusOK, `"where":"before invoke book"`)
	s.do("POST", at+"/continue", "", header...).want(t, http.StatusOK)
	testenv.Await(t, "the wait for payment", func() bool { return len(look().Timers) > 0 })
	s.do("POST", fmt.Sprint(at, "/timers/", look().Timers[0].ID, "/fire"), "", header...).want(t, http.StatusOK)
	testenv.Await(t, "the order to expire", func() bool { return look().Status != "running" })
}

func TestRunDebug(t *testing.T) {
	t.Parallel()
	var reply strings.Builder
	cmd := exec.CommandContext(t.Context(), "tutti", "run", "--debug", example(t, "order", "warehouse.bpel"))
	cmd.Stdout = &reply
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewScanner(stderr)
	said := func(pattern string) []string {
		for wanted := regexp.MustCompile(pattern); lines.Scan(); {
			if m := wanted.FindStringSubmatch(lines.Text()); m != nil {
				return m
			}
		}
		t.Fatalf("tutti run ended (%v), and did not say %s", cmd.Wait(), pattern)
		return nil
	}
	link := said(`(http://127\.0\.0\.1:\d+)/console/instances/(\S+)\?token=(\S+)`)
	s, header := &server{t: t, url: link[1]}, []string{"Authorization", "Bearer " + link[3]}
	s.do("GET", "/api/v1/debug/"+link[2], "", header...).want(t, http.StatusOK, `"where":"before sequence"`)
	s.do("POST", "/api/v1/debug/"+link[2]+"/continue", "", header...).want(t, http.StatusOK)
	said("the console stays open")
	s.do("GET", "/api/v1/instances/"+link[2], "", header...).want(t, http.StatusOK, `"completed"`)

	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	_, _ = io.Copy(io.Discard, stderr) // until it has ended
	if err := cmd.Wait(); err != nil || !strings.Contains(reply.String(), "receipt") {
		t.Errorf("tutti run ended with %v, and printed %q", err, reply.String())
	}
}
