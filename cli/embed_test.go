package cli_test

import (
	"errors"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/examples/embedded/shop"
)

// optionsVariable has the command of the tests be a program with options of its own.
const optionsVariable = "TUTTI_TEST_OPTIONS"

type realPartners struct{}

func (realPartners) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("a real partner was called")
}

func compiledIn() []tutti.Option {
	if os.Getenv(optionsVariable) == "" {
		return nil
	}
	return []tutti.Option{
		tutti.WithData("mine"), tutti.WithConfig("tutti.yaml"), tutti.WithURL("https://bpel.example.com"),
		tutti.WithHTTPClient(&http.Client{Transport: realPartners{}}), tutti.WithProcesses(shop.Program()),
	}
}

func asOwnProgram(t *testing.T, files map[string]string) {
	t.Helper()
	t.Setenv(optionsVariable, "yes")
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestOptionsOfMainWinOverTheFile(t *testing.T) {
	asOwnProgram(t, map[string]string{"tutti.yaml": "data: other\npublic_url: https://other.example.com"})
	t.Setenv("TUTTI_TOKEN", "")
	s := serve(t)
	if log := s.output(); !strings.Contains(log, "url=https://bpel.example.com/") {
		t.Errorf("the addresses are not those of WithURL:\n%s", log)
	}
	for _, args := range [][]string{{"store", "backup", "copy"}, {"processes", "--url", s.url}} {
		if out, err := exec.Command("tutti", args...).CombinedOutput(); err != nil {
			t.Errorf("tutti %s: %v\n%s", args, err, out)
		}
	}
	s.stop()
	serve(t, "--data", "flagged").stop()
	for folder, want := range map[string]bool{"mine": true, "flagged": true, "other": false, "tutti-data": false} {
		if _, err := os.Stat(folder); (err == nil) != want {
			t.Errorf("folder %s: %v", folder, err)
		}
	}
}

func TestScenariosDoNotUseTheClientOfMain(t *testing.T) {
	asOwnProgram(t, map[string]string{
		"tutti.yaml":  "",
		"a.test.yaml": "scenarios: [{name: no mocks, steps: [{send: place, message: {id: A, customer: B, item: [{sku: a, label: b, price: 1}]}}]}]",
	})
	out, err := exec.Command("tutti", "test", "a.test.yaml").CombinedOutput()
	if err == nil || strings.Contains(string(out), "a real partner") || !strings.Contains(string(out), "stock.reserve") {
		t.Errorf("got %v:\n%s", err, out)
	}
}
