package cli_test

import (
	"bufio"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tutti/tutti/internal/load"
	"github.com/tutti/tutti/internal/testenv"
)

// shopAt returns the arguments that aim the load example at an address, and a
// function that reads the result.
func shopAt(t *testing.T, address string, args ...string) ([]string, func() load.Result) {
	dir := t.TempDir()
	settings, output := filepath.Join(dir, "tutti.yaml"), filepath.Join(dir, "result.json")
	content := strings.Replace(readFile(t, example(t, "load", "tutti.yaml")), "session: true", "session: true\n        address: "+address, 1)
	content, _, _ = strings.Cut(content, "  thresholds:")
	if err := os.WriteFile(settings, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	args = append(args, example(t, "load", "shopper.bpel"), "--input", example(t, "load", "visit.xml"),
		"--data-rows", example(t, "load", "accounts.csv"), "--config", settings, "--json", output)
	return args, func() (r load.Result) {
		if err := json.Unmarshal([]byte(readFile(t, output)), &r); err != nil {
			t.Fatal(err)
		}
		return r
	}
}

func runLoad(t *testing.T, want int, args []string) {
	t.Helper()
	cmd := exec.Command("tutti", append([]string{"load"}, args...)...)
	if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != want {
		t.Fatalf("tutti load ended with %v, want %d:\n%s", cmd.ProcessState, want, output)
	}
}

func TestTheLoadExampleKeepsASessionForEachUser(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "server")
	if output, err := exec.Command("go", "build", "-o", program, example(t, "load", "server")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	shop := exec.CommandContext(t.Context(), program, "-listen", "127.0.0.1:0")
	stdout, err := shop.StdoutPipe()
	if err == nil {
		err = shop.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = shop.Wait() }) // The end of the test has killed it.
	address, _ := bufio.NewReader(stdout).ReadString('\n')

	args, result := shopAt(t, address, "--users", "20")
	runLoad(t, 0, args)
	r := result()
	sold := 20 - r.Activities["buy"].Errors
	if r.Calls.Calls != 100 || r.Instances.Completed != 20 || r.Verdicts[0].Passed != sold || r.Metrics[0].Count != sold {
		t.Errorf("got %+v", r)
	}
}

func TestATargetThatIsDownGivesAReportOfErrors(t *testing.T) {
	t.Parallel()
	target := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer target.Close()
	args, result := shopAt(t, target.URL, "--rate", "50", "--duration", "200ms", "--threshold", "errors<1%")
	runLoad(t, 99, args)
	if r := result(); r.Errors == 0 || r.Errors != r.Instances.Started || r.Problems[0].Activity != "login" {
		t.Errorf("got %+v", r)
	}
}

func TestAnInterruptedLoadRunStillReports(t *testing.T) {
	t.Parallel()
	var calls atomic.Int64
	target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer target.Close()
	args, result := shopAt(t, target.URL, "--users", "1", "--duration", "1h")
	s := listening(t, "load", args...)
	testenv.Await(t, "calls", func() bool { return calls.Load() > 3 })
	if _ = s.signal(os.Interrupt); s.cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("it ended with %v:\n%s", s.cmd.ProcessState, s.output())
	}
	if r := result(); r.Errors < 3 || !r.Interrupted || r.Complete || !strings.Contains(r.Problems[0].Error, "status 503") {
		t.Errorf("got %+v", r)
	}
}

func TestListenLetsAToolSteerAndUseTheWorkbench(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"run", "load"} {
		s := listening(t, command, example(t, "order", "order.bpel"), "--input", example(t, "order", "request.xml"),
			"--data-rows", example(t, "load", "accounts.csv"))
		bench := func(body string) response {
			return s.post("/workbench", envelope(strings.Replace(body, ">", ` xmlns:wb="urn:tutti:workbench:1">`, 1)))
		}
		s.do(http.MethodGet, "/workbench?wsdl", "").want(t, http.StatusOK, `location="`+s.url+`/workbench"`)
		bench(`<wb:nextRow></wb:nextRow>`).want(t, http.StatusOK, `name="account">account-01<`)
		bench(`<wb:barrier><name>b</name><parties>1</parties></wb:barrier>`).want(t, http.StatusOK, "barrierResponse")
		bench(`<wb:ask><question>Well?</question></wb:ask>`).want(t, http.StatusInternalServerError, "no one can answer")
		bench(`<wb:metric><name>n</name><value>many</value></wb:metric>`).want(t, http.StatusInternalServerError, "Client", "finite number")
		bench(`<wb:verdict><pass>false</pass><reason>from outside</reason></wb:verdict>`).want(t, http.StatusAccepted)
		s.post("/orders", readFile(t, example(t, "order", "pay.xml"))).want(t, http.StatusOK)
		<-s.drained
		if _ = s.cmd.Wait(); s.cmd.ProcessState.ExitCode() != 1 {
			t.Errorf("%s ended with %v:\n%s", command, s.cmd.ProcessState, s.output())
		}
	}
}
