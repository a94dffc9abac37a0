package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/diag"
)

func newCheck() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "check [flags] PATH...",
		Short: "Compile processes and report all that is wrong with them",
		Long: "Check compiles each file, or the processes at any depth in each folder, and prints every\n" +
			"error and warning. It exits 1 if there is an error. What it refuses, serve refuses.",
		Example: "  tutti check examples\n  tutti check --format json order.bpel",
		Args:    needs("a file or folder", 0),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if format != "text" && format != "json" {
				return fmt.Errorf("unknown --format %q: choose text or json", format)
			}
			options, err := configured(cmd)
			if wrong, ok := errors.AsType[config.Errors](err); ok {
				return errors.Join(printFindings(cmd.OutOrStdout(), format, app.ConfigFindings(wrong), 0), exitCode(1))
			} else if err != nil {
				return err
			}
			definitions, findings := read(cmd, paths)
			findings = append(findings, checkNames(options, definitions, findings)...)
			if err := printFindings(cmd.OutOrStdout(), format, findings, len(definitions)); err != nil {
				return err
			}
			if findings.HasErrors() {
				return exitCode(1)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&format, "format", "text", "text or json")
	addConfigFlag(cmd)
	return cmd
}

// read compiles the processes in files and folders.
func read(cmd *cobra.Command, paths []string) ([]*deploy.Definition, diag.List) {
	var definitions []*deploy.Definition
	var findings diag.List
	for _, path := range paths {
		ds, found := embedded(cmd).Languages.Read(deploy.Disk{}, path)
		findings = append(findings, found...)
		for _, d := range ds {
			if unservable := app.Check(d); unservable != nil {
				findings = append(findings, unservable...)
			} else {
				definitions = append(definitions, d)
			}
		}
	}
	return definitions, findings.Sorted()
}

func printFindings(w io.Writer, format string, findings diag.List, compiled int) error {
	if format == "json" {
		return findings.WriteJSON(w)
	}
	if err := findings.WriteText(w); err != nil {
		return err
	}
	errs := len(findings.Errors())
	_, err := fmt.Fprintf(w, "%s compiled, %s, %s\n",
		count(compiled, "process", "processes"), count(errs, "error", "errors"), count(len(findings)-errs, "warning", "warnings"))
	return err
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
