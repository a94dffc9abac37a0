package cli

import (
	"context"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/diag"
)

type embeddedKey struct{}

// withEmbedded hands the options of [Main] to every command.
func withEmbedded(ctx context.Context, options []tutti.Option) (context.Context, error) {
	var o app.Options
	for _, option := range options {
		if err := app.Option(option).Apply(&o); err != nil {
			return nil, err
		}
	}
	return context.WithValue(ctx, embeddedKey{}, o), nil
}

// embedded returns what the options of [Main] amount to. Flags go on top of it.
func embedded(cmd *cobra.Command) app.Options {
	o, _ := cmd.Context().Value(embeddedKey{}).(app.Options)
	if o.Logger == nil {
		o.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	}
	return o
}

// withCompiledIn adds the processes that the options of [Main] bring.
func withCompiledIn(cmd *cobra.Command, definitions []*deploy.Definition, findings diag.List) ([]*deploy.Definition, diag.List) {
	o := embedded(cmd)
	for _, fsys := range o.Processes {
		ds, found := o.ReadFS(fsys)
		definitions, findings = append(definitions, ds...), append(findings, found...)
	}
	return definitions, findings
}

// unlessCompiledIn lets a command have no argument if the options of [Main] bring processes.
func unlessCompiledIn(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 && len(embedded(cmd).Processes) > 0 {
			return nil
		}
		return check(cmd, args)
	}
}

// toRun returns the process that run is to start, and then its partners. With no
// path it is one of those that are compiled in.
func (f *runFlags) toRun(cmd *cobra.Command, args []string) ([]*deploy.Definition, error) {
	own, findings := withCompiledIn(cmd, nil, nil)
	if findings.HasErrors() {
		return nil, complain(cmd, findings)
	}
	if len(args) == 0 {
		return f.chooseProcess(cmd, own)
	}
	definitions, err := f.readWithPartners(cmd, args[0])
	if err != nil {
		return nil, err
	}
	definitions = withPartners(definitions, own)
	return definitions, checkNamesAround(cmd, args[0], definitions)
}
