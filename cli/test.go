package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/junit"
	"github.com/tutti/tutti/internal/scenario"
)

type testFlags struct {
	engineFlags
	pattern, junit  string
	verbose, missed bool
	minCoverage     float64
	timeout         time.Duration
}

func newTest() *cobra.Command {
	var f testFlags
	cmd := &cobra.Command{
		Use:   "test [flags] PATH...",
		Short: "Run the scenarios in *.test.yaml files",
		Long: "Test runs each scenario on an engine of its own, with a virtual clock and mocks for partners, so a\n" +
			"process that lasts a month takes milliseconds. It ends with the coverage of activities and links,\n" +
			"and exits 1 if a scenario fails.",
		Example: "  tutti test examples\n  tutti test --run unpaid --verbose examples/order\n  tutti test --junit report.xml --min-coverage 100 examples",
		Args:    needs("a file, folder or bundle", 0),
		RunE:    f.run,
	}
	f.add(cmd)
	cmd.Flags().StringVar(&f.pattern, "run", "", "run only the scenarios whose names match a `REGEXP`")
	cmd.Flags().StringVar(&f.junit, "junit", "", "write the results to a `FILE` as JUnit XML")
	cmd.Flags().BoolVarP(&f.verbose, "verbose", "v", false, "print what happened in the scenarios that pass, too")
	cmd.Flags().BoolVar(&f.missed, "uncovered", false, "list the activities that never ran, and the links that were never true")
	cmd.Flags().Float64Var(&f.minCoverage, "min-coverage", 0, "fail if less than this `PERCENT` of activities and links is covered")
	cmd.Flags().DurationVar(&f.timeout, "timeout", config.ScenarioTimeout, "the real time that one scenario may take")
	return cmd
}

// A testRun is the command under way.
type testRun struct {
	*testFlags
	out      io.Writer
	options  app.Options
	chosen   *regexp.Regexp
	coverage scenario.Coverage

	suites         []junit.Suite
	passed, failed int
}

func (f *testFlags) run(cmd *cobra.Command, paths []string) (err error) {
	t := testRun{testFlags: f, out: cmd.OutOrStdout()}
	if t.options, err = f.options(cmd); err != nil {
		return err
	}
	t.options.Transport = nil // A program's own client is for its real partners.
	if t.chosen, err = regexp.Compile(f.pattern); err != nil {
		return fmt.Errorf("--run: %w", err)
	}
	if f.timeout <= 0 || !(f.minCoverage >= 0 && f.minCoverage <= 100) {
		return errors.New("--timeout must be above zero, and --min-coverage from 0 to 100")
	}
	for _, path := range paths {
		fsys, files, err := scenario.Find(path)
		if err != nil {
			return err
		}
		for _, file := range files {
			t.runFile(cmd.Context(), fsys, file)
		}
	}
	if err := cmd.Context().Err(); err != nil {
		return err
	}
	if t.passed+t.failed == 0 {
		return fmt.Errorf("no scenario matches --run %q", f.pattern)
	}
	return t.report()
}

func (t *testRun) runFile(ctx context.Context, fsys fs.FS, file string) {
	suite := junit.Suite{Name: file}
	defer func() { t.suites = append(t.suites, suite) }()
	p, err := scenario.Prepare(fsys, file, t.options)
	if err != nil {
		t.note(&suite, "cannot be run", scenario.Result{Err: err})
		return
	}
	tooLong := fmt.Errorf("the scenario is still busy after %v of real time (--timeout); a process may loop without end", t.timeout)
	for _, s := range p.Scenarios {
		if t.chosen.MatchString(s.Name) && ctx.Err() == nil {
			limited, cancel := context.WithTimeoutCause(ctx, t.timeout, tooLong)
			t.note(&suite, s.Name, p.Run(limited, s, &t.coverage))
			cancel()
		}
	}
}

func (t *testRun) note(suite *junit.Suite, name string, r scenario.Result) {
	c, verdict, detail := junit.Case{Name: name, Took: r.Took}, "ok", r.Story
	if r.Err != nil {
		verdict, detail = "FAIL", strings.TrimSuffix(r.Err.Error()+"\n"+r.Story, "\n")
		c.Failure, _, _ = strings.Cut(detail, "\n")
		c.Detail = detail
		t.failed++
	} else {
		t.passed++
	}
	suite.Cases, suite.Took = append(suite.Cases, c), suite.Took+r.Took
	fmt.Fprintf(t.out, "%-4s  %s: %s (%v)\n", verdict, suite.Name, name, r.Took.Round(100*time.Microsecond))
	if detail != "" && (r.Err != nil || t.verbose) {
		fmt.Fprintf(t.out, "      %s\n", strings.ReplaceAll(detail, "\n", "\n      "))
	}
}

func (t *testRun) report() error {
	percent := math.Floor(t.coverage.Percent()*10) / 10 // so that 100 means all
	tooLittle := t.coverage.Percent() < t.minCoverage
	fmt.Fprintln(t.out)
	if err := t.coverage.WriteTable(t.out); err != nil {
		return err
	}
	if missed := t.coverage.Missed(); len(missed) > 0 && (t.missed || tooLittle) {
		fmt.Fprintf(t.out, "\n%s\n", strings.Join(missed, "\n"))
	}
	fmt.Fprintf(t.out, "\n%d passed, %d failed; %v%% of activities and links covered\n", t.passed, t.failed, percent)
	if t.junit != "" {
		var report bytes.Buffer
		if err := errors.Join(junit.Write(&report, t.suites...), replaceFile(t.junit, report.Bytes())); err != nil {
			return err
		}
	}
	switch {
	case t.failed > 0:
		return exitCode(1)
	case tooLittle:
		return fmt.Errorf("the coverage is below --min-coverage %v", t.minCoverage)
	}
	return nil
}
