package cli

import (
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

func TestPromiseOfTheCommands(t *testing.T) {
	var features []string
	eachCommand(newRoot(), func(cmd *cobra.Command) {
		features = append(features, cmd.CommandPath())
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			features = append(features, cmd.CommandPath()+" --"+f.Name+" "+f.Value.Type())
		})
	})
	testenv.Promise(t, "commands.txt", features)
}
