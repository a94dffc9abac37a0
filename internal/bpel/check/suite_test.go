package check_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tutti/tutti/internal/bpel/check"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/xml/tree"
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
	return checkFile(t, c.Process, func(name string) ([]byte, error) {
		if name != c.Process && !slices.Contains(c.Files, name) {
			return nil, fs.ErrNotExist
		}
		return os.ReadFile(filepath.Join(dir, name))
	})
}

func checkFile(tb testing.TB, name string, read func(string) ([]byte, error)) diag.List {
	tb.Helper()
	loader := tree.NewFiles(read)
	doc, err := loader.Load(nil, name)
	if err != nil {
		tb.Fatal(err)
	}
	_, found := check.Process(doc, loader)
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
		for _, d := range c.check(t, dir) {
			if d.Severity == diag.Error {
				t.Error(d)
			} else {
				t.Log(d)
			}
		}
	}
}
