package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/diag"
)

func newCheck() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "check [flags] PATH...",
		Short: "Compile processes and report all that is wrong with them",
		Long: "Check compiles each file, or the processes at any depth in each folder, and prints every\n" +
			"error and warning. It exits 1 if there is an error. What it refuses, serve refuses. For a\n" +
			"folder of processes that were written for another engine, it ends with a migration summary.",
		Example: "  tutti check examples\n  tutti check --format json order.bpel",
		Args:    needs("a file or folder", 0),
		PreRun:  endOnSignal,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if format != "text" && format != "json" {
				return fmt.Errorf("unknown --format %q: choose text or json", format)
			}
			options, err := configured(cmd)
			if wrong, ok := errors.AsType[config.Errors](err); ok {
				return errors.Join(printFindings(cmd.OutOrStdout(), format, app.ConfigFindings(wrong), 0, nil), exitCode(1))
			} else if err != nil {
				return err
			}
			outcomes := survey(cmd, paths)
			definitions, findings := gather(outcomes)
			findings = append(findings, checkNames(options, definitions, findings)...)
			if err := printFindings(cmd.OutOrStdout(), format, findings, len(definitions), migrations(paths, outcomes)); err != nil {
				return err
			}
			if findings.HasErrors() {
				return exitCode(1)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&format, "format", "text", "text or json")
	addReadingFlags(cmd)
	return cmd
}

func printFindings(w io.Writer, format string, findings diag.List, compiled int, summary []migration) error {
	if format == "json" {
		return append(findings, summaryEntries(summary)...).WriteJSON(w)
	}
	if err := findings.WriteText(w); err != nil {
		return err
	}
	errs := len(findings.Errors())
	_, err := fmt.Fprintf(w, "%s compiled, %s, %s\n",
		count(compiled, "process", "processes"), count(errs, "error", "errors"), count(len(findings)-errs, "warning", "warnings"))
	return errors.Join(err, printSummary(w, summary))
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
