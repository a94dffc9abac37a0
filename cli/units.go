package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/ode"
)

// readAndFollow is read for serve. It has the engine follow the folders that hold
// ODE's units, unless --watch does.
func (f *serveFlags) readAndFollow(cmd *cobra.Command, paths []string, options *app.Options) (definitions []*deploy.Definition, findings diag.List) {
	var filled []string
	for _, path := range paths {
		root := ode.OpenRoot(path)
		if root == nil || !root.IsEmpty() {
			filled = append(filled, path)
		}
		if root != nil && !f.watch {
			options.OnStart = append(options.OnStart, func(ctx context.Context, a *app.App) error {
				return root.Follow(ctx, a, definitions, cmd.ErrOrStderr())
			})
		}
	}
	return read(cmd, filled)
}
