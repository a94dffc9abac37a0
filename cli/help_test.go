package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tutti/tutti/internal/testenv"
)

func TestEveryCommandHasAnExampleOfItself(t *testing.T) {
	eachCommand(newRoot(), func(cmd *cobra.Command) {
		if !cmd.Hidden && (cmd.Short == "" || !strings.Contains(cmd.Example, cmd.CommandPath())) {
			t.Errorf("%s has the summary %q and the example %q", cmd.CommandPath(), cmd.Short, cmd.Example)
		}
	})
}

// An example's commands and flags exist, its arguments are as many as its command
// takes, and the files that it names in the repository are there.
func TestExamplesInHelpAreRight(t *testing.T) {
	word := regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)
	invocation := regexp.MustCompile(`(?m)(?:^  |<\()tutti ((?:'[^']*'|"[^"]*"|[^|>)\n])*)`)
	eachCommand(newRoot(), func(owner *cobra.Command) {
		found := invocation.FindAllStringSubmatch(owner.Example, -1)
		if owner.Example != "" && len(found) != 1+strings.Count(owner.Example, "\n") {
			t.Errorf("some line of %q does not run tutti", owner.Example)
		}
		for _, line := range found {
			words := word.FindAllString(line[1], -1)
			if err := parse(t, words); err != nil {
				t.Errorf("tutti %s: %v", line[1], err)
			}
			for _, name := range words {
				if _, err := os.Stat(filepath.Join(testenv.Root(t), name)); err != nil && strings.HasPrefix(name, "examples") {
					t.Errorf("tutti %s: %v", line[1], err)
				}
			}
		}
	})
}

// parse checks a command line, and does not run it.
func parse(t *testing.T, words []string) error {
	cmd, rest, err := newRoot().Find(words)
	if err != nil {
		return err
	}
	cmd.SetContext(t.Context())
	if err := cmd.ParseFlags(rest); err != nil {
		return err
	}
	return errors.Join(cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateFlagGroups())
}

func TestUnknownShellsAndTopicsFail(t *testing.T) {
	for line, fails := range map[string]bool{"completion bsh": true, "completion": true, "help nope": true, "help serve": false, "help": false} {
		var out strings.Builder
		root := newRoot()
		root.SetArgs(strings.Fields(line))
		root.SetOut(&out)
		if err := root.Execute(); (err != nil) != fails || (out.Len() == 0) != fails {
			t.Errorf("tutti %s: got %v, and the output %.40q", line, err, out.String())
		}
	}
}

func TestPromiseOfTheCommands(t *testing.T) {
	var features []string
	eachCommand(newRoot(), func(cmd *cobra.Command) {
		features = append(features, cmd.CommandPath())
		add := func(f *pflag.Flag) {
			flag := cmd.CommandPath() + " --" + f.Name
			features = append(features, fmt.Sprintf("%s %s, default %q", flag, f.Value.Type(), f.DefValue))
			if f.Shorthand != "" {
				features = append(features, flag+" or -"+f.Shorthand)
			}
		}
		cmd.LocalFlags().VisitAll(add)
		cmd.InheritedFlags().VisitAll(add)
	})
	testenv.Promise(t, "commands.txt", features)
}
