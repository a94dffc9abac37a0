package cli_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/testenv"
)

// A reportStep is a request in a case made from a user's bug report.
type reportStep struct {
	Path, Action, Body string
	Background         bool
	// Pause is part of the case: it has one message arrive well after another.
	Pause           int `json:"sleep_ms"`
	Status          int
	Contains, Lacks []string
}

func TestReportedCases(t *testing.T) {
	t.Parallel()
	cases, err := filepath.Glob(filepath.Join(testenv.Shared(t, "reports"), "*", "case.json"))
	if err != nil || len(cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range cases {
		t.Run(filepath.Base(filepath.Dir(file)), func(t *testing.T) {
			t.Parallel()
			playReport(t, file, filepath.Dir(file))
		})
		t.Run(filepath.Base(filepath.Dir(file))+" without deploy.xml", func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			if err := errors.Join(os.CopyFS(folder, os.DirFS(filepath.Dir(file))), os.Remove(filepath.Join(folder, "deploy.xml"))); err != nil {
				t.Fatal(err)
			}
			playReport(t, file, folder)
		})
	}
}

func playReport(t *testing.T, file, processes string) {
	var c struct{ Steps []reportStep }
	if err := json.Unmarshal([]byte(readFile(t, file)), &c); err != nil {
		t.Fatal(err)
	}
	s := serve(t, "--data", t.TempDir(), processes)
	var open sync.WaitGroup
	for _, step := range c.Steps {
		time.Sleep(time.Duration(step.Pause) * time.Millisecond)
		if step.Background {
			open.Go(func() { step.play(t, s) })
		} else {
			step.play(t, s)
		}
	}
	open.Wait()
}

func (step reportStep) play(t *testing.T, s *server) {
	r := s.post(step.Path, envelope(step.Body), "SOAPAction", `"`+step.Action+`"`)
	r.want(t, step.Status)
	for want, patterns := range map[bool][]string{true: step.Contains, false: step.Lacks} {
		for _, pattern := range patterns {
			if regexp.MustCompile(pattern).MatchString(r.body) != want {
				t.Errorf("%s: matching %q should be %v: %s", step.Body, pattern, want, r.body)
			}
		}
	}
}
