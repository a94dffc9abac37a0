package cli

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti/tutti/internal/bpel/check"
	"github.com/tutti/tutti/internal/bpel/dialect"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/diag"
)

// A verdict is what becomes of a file that moves to tutti. It is also the code
// of the file's entry in JSON.
type verdict string

const (
	runs            verdict = "runs"
	runsDifferently verdict = "runs-differently"
	refused         verdict = "refused"
)

// summarySeverity marks, in JSON, the entries that are not findings.
const summarySeverity diag.Severity = "summary"

// shownReasons is how many findings the summary repeats for one file.
const shownReasons = 3

// A migration is the verdict on one file, with the findings that decide it.
type migration struct {
	deploy.Outcome
	verdict verdict
	reasons diag.List
}

// migrations returns the verdicts on the BPEL files of the folders among paths.
// There are none unless some file there was written for another engine.
func migrations(paths []string, outcomes []deploy.Outcome) []migration {
	var list []migration
	foreign := false
	for _, o := range outcomes {
		named := slices.ContainsFunc(paths, func(path string) bool { return filepath.ToSlash(filepath.Clean(path)) == o.File })
		if named || !strings.HasSuffix(strings.ToLower(o.File), ".bpel") {
			continue
		}
		foreign = foreign || o.Dialect != "" && o.Dialect != dialect.Standard
		m := migration{o, refused, o.Findings.Errors()}
		if len(m.reasons) == 0 {
			m.verdict, m.reasons = runs, slices.DeleteFunc(slices.Clone(o.Findings), func(d diag.Diagnostic) bool {
				return !slices.Contains([]string{dialect.CodeChanged, dialect.CodeUnboundPort, check.CodeIgnoredExtension, check.CodeBadStylesheet,
					syntax.CodeUnknownElement, syntax.CodeMisplacedElement, syntax.CodeRepeatedElement, deploy.CodeNotDeployed}, d.Code)
			})
		}
		if m.verdict == runs && len(m.reasons) > 0 {
			m.verdict = runsDifferently
		}
		list = append(list, m)
	}
	if !foreign {
		return nil
	}
	return list
}

func (m migration) dialect() string { return cmp.Or(string(m.Dialect), "unreadable") }

// lines returns the first reasons, each with its place.
func (m migration) lines() []string {
	var lines []string
	for _, d := range m.reasons[:min(len(m.reasons), shownReasons)] {
		lines = append(lines, fmt.Sprintf("%s:%d:%d: %s", d.File, d.Line, d.Column, d.Message))
	}
	if more := len(m.reasons) - shownReasons; more > 0 {
		lines = append(lines, "and "+strconv.Itoa(more)+" more")
	}
	return lines
}

// summaryEntries returns the summary as it follows the findings in JSON.
func summaryEntries(list []migration) diag.List {
	entries := make(diag.List, len(list))
	for i, m := range list {
		entries[i] = diag.Diagnostic{
			File: m.File, Line: 1, Column: 1, Severity: summarySeverity, Code: string(m.verdict),
			Message: strings.Join(append([]string{m.dialect()}, m.lines()...), "\n"),
		}
	}
	return entries
}

func printSummary(w io.Writer, list []migration) error {
	if len(list) == 0 {
		return nil
	}
	var b strings.Builder
	b.WriteString("\nMigration summary\n")
	for _, group := range [...]struct {
		verdict
		title string
	}{{runs, "Runs as it is"}, {runsDifferently, "Will behave differently"}, {refused, "Cannot run"}} {
		members := slices.DeleteFunc(slices.Clone(list), func(m migration) bool { return m.verdict != group.verdict })
		fmt.Fprintf(&b, "\n%s: %d of %d\n", group.title, len(members), len(list))
		for _, m := range members {
			fmt.Fprintf(&b, "  %s (%s)\n", diag.Printable(m.File), m.dialect())
			for _, line := range m.lines() {
				fmt.Fprintf(&b, "    %s\n", diag.Printable(line))
			}
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}
