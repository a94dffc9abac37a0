package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/diag"
)

// read compiles the processes in files and folders.
func read(cmd *cobra.Command, paths []string) ([]*deploy.Definition, diag.List) {
	return gather(survey(cmd, paths))
}

// survey is read, file by file.
func survey(cmd *cobra.Command, paths []string) []deploy.Outcome {
	var outcomes []deploy.Outcome
	for _, path := range paths {
		for _, o := range embedded(cmd).Languages.Survey(deploy.Disk{}, path) {
			o.Definitions = slices.DeleteFunc(o.Definitions, func(d *deploy.Definition) bool {
				unservable := app.Check(d)
				o.Findings = append(o.Findings, unservable...)
				return unservable != nil
			})
			outcomes = append(outcomes, o)
		}
	}
	return outcomes
}

func gather(outcomes []deploy.Outcome) (definitions []*deploy.Definition, findings diag.List) {
	for _, o := range outcomes {
		definitions, findings = append(definitions, o.Definitions...), append(findings, o.Findings...)
	}
	return definitions, findings.Sorted()
}

// complain prints findings on standard error. If one is an error, it returns what
// ends the command with no further word.
func complain(cmd *cobra.Command, findings diag.List) error {
	if err := findings.WriteText(cmd.ErrOrStderr()); err != nil || !findings.HasErrors() {
		return err
	}
	return exitCode(1)
}
