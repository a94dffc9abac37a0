package check_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/testenv"
)

// A suiteCase is a process of the conformance suite, with the files that it may read.
type suiteCase struct {
	Name, Rule, Process string
	Files               []string
}

func suiteCases(t *testing.T, list string) []suiteCase {
	t.Helper()
	data, err := os.ReadFile(testenv.Shared(t, "conformance", "betsy", list))
	if err != nil {
		t.Fatal(err)
	}
	var cases []suiteCase
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) == 0 {
		t.Fatalf("%s has %d cases: %v", list, len(cases), err)
	}
	return cases
}

func (c suiteCase) check(t *testing.T, dir string) diag.List {
	t.Helper()
	_, found := checkFile(t, c.Process, func(name string) ([]byte, error) {
		if name != c.Process && !slices.Contains(c.Files, name) {
			return nil, fs.ErrNotExist
		}
		return os.ReadFile(filepath.Join(dir, name))
	})
	return found
}

func TestSuiteInvalid(t *testing.T) {
	dir := testenv.Shared(t, "conformance", "betsy")
	for _, c := range suiteCases(t, "static.json") {
		found := c.check(t, dir).Errors()
		if !slices.ContainsFunc(found, func(d diag.Diagnostic) bool { return d.Code == c.Rule }) {
			t.Errorf("%s: want %s, got %v", c.Process, c.Rule, found)
		}
	}
}

func TestSuiteValid(t *testing.T) {
	dir := testenv.Shared(t, "conformance", "betsy")
	for _, c := range suiteCases(t, "cases.json") {
		// Only the tests of single constructs make mistakes on purpose.
		clean := strings.HasPrefix(c.Process, "cfpatterns/") || strings.HasPrefix(c.Process, "errors/")
		for _, d := range c.check(t, dir) {
			if d.Severity == diag.Error || clean {
				t.Error(d)
			}
		}
	}
}

func TestCorrectProcesses(t *testing.T) {
	for _, pattern := range []string{
		filepath.Join(testenv.Shared(t, "workloads"), "*.bpel"),
		filepath.Join(testenv.Shared(t, "reports"), "*", "*.bpel"),
	} {
		names, err := filepath.Glob(pattern)
		if err != nil || len(names) == 0 {
			t.Fatalf("nothing matches %s: %v", pattern, err)
		}
		for _, name := range names {
			if _, found := checkFile(t, name, os.ReadFile); len(found) > 0 {
				t.Error(found)
			}
		}
	}
}
