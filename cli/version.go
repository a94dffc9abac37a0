package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/release"
)

func version() string {
	return fmt.Sprintf("%s %s %s/%s", release.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version of tutti",
		Example: "  tutti version",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "tutti", version())
			return err
		},
	}
}
