// Package cli is the tutti command, so that a program of one's own can be the
// whole command too:
//
//	func main() { cli.Main(tutti.WithProcesses(shop.Program()), tutti.WithBinding(shop.BindStock(stock{}))) }
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/hosts"
)

// Main runs the command that the program's arguments name, and exits. The options
// apply to every command, and flags go on top of them.
func Main(options ...tutti.Option) {
	hosts.Worker(options...)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	ctx, err := withEmbedded(ctx, options)
	if err == nil {
		err = newRoot().ExecuteContext(ctx)
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		os.Exit(int(code))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "tutti:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// endOnSignal has the first signal end a command that has nothing to wind down,
// and so does not watch its context.
func endOnSignal(*cobra.Command, []string) { signal.Reset(os.Interrupt, syscall.SIGTERM) }

// exitCode is the error of a command that has already said what is wrong.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "tutti",
		Short:         "A compiled, durable WS-BPEL engine",
		Example:       "  tutti serve examples",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see '%s --help')", err, cmd.CommandPath())
	})
	root.AddCommand(
		newServe(),
		newRun(),
		newLoad(),
		newCheck(),
		newExplain(),
		newGraph(),
		newDeploy(),
		newVersions(),
		newRetire(),
		newActivate(),
		newUndeploy(),
		newProcesses(),
		newInstances(),
		newUndelivered(),
		newEvents(),
		newDaemon(),
		newHosts(),
		newKeygen(),
		newStore(),
		newBuild(),
		newGen(),
		newTest(),
		newVersion(),
	)
	addCompletion(root)
	return root
}

// needs checks that a command has at least one argument, and at most limit
// unless that is 0, with a message that names what is missing.
func needs(what string, limit int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 || limit > 0 && len(args) > limit {
			return fmt.Errorf("%s needs %s (see '%s --help')", cmd.Name(), what, cmd.CommandPath())
		}
		return nil
	}
}

// exactly is like needs, for a fixed number of arguments.
func exactly(n int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < n {
			args = nil
		}
		return needs(what, n)(cmd, args)
	}
}

// group returns a command that only has others under it.
func group(use, short, example string) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Example: example, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
}
