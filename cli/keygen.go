package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/host/artifact"
)

func newKeygen() *cobra.Command {
	return &cobra.Command{
		Use:   "keygen KEY",
		Short: "Make a key that signs engines for daemons",
		Long: "Keygen writes a private key to the file KEY, for a coordinator's --sign-key, and its public half to\n" +
			"KEY.pub, for each daemon's --trust. It replaces no file.",
		Example: "  tutti keygen tutti.key",
		Args:    needs("the name of a file to write", 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			name := args[0]
			private, public, err := artifact.NewKey()
			if err != nil {
				return err
			}
			if err := createFile(name, private, 0o600); err != nil {
				return err
			}
			if err := createFile(name+".pub", public, 0o644); err != nil {
				return errors.Join(err, os.Remove(name))
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "give the coordinator --sign-key %s, and each daemon --trust %[1]s.pub\n", name)
			return err
		},
	}
}
