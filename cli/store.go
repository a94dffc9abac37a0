package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store/postgres"
	"github.com/tutti/tutti/internal/store/sqlite"
)

func newStore() *cobra.Command {
	const example = "  tutti store backup --data /var/lib/tutti /backups/monday\n  tutti serve --data /backups/monday"
	var data, kind string
	backup := &cobra.Command{
		Use: "backup FOLDER", Short: "Copy the store to a new data folder",
		Long: "Backup copies the SQLite store as of one moment, with every deployed process, to a new folder that\n" +
			"serve takes as its --data. An engine may be serving from the store meanwhile. Back PostgreSQL up\n" +
			"with pg_dump.",
		Example: example,
		Args:    needs("the folder to make", 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			o, err := configured(cmd)
			if err != nil {
				return err
			}
			switch ownStore, err := fillStoreFlags(cmd, o); {
			case err != nil:
				return err
			case ownStore, postgres.IsURL(kind):
				return errors.New("back a PostgreSQL store up with the database's own tools, as in: pg_dump --schema tutti --format custom --file FILE URL")
			case kind != config.Store:
				return fmt.Errorf("only the store %s can be backed up, not %q", config.Store, config.Redact(kind))
			}
			if err := sqlite.Backup(cmd.Context(), data, args[0]); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "copied the store in %s to %s\n", data, args[0])
			return err
		},
	}
	addConfigFlag(backup)
	backup.Flags().StringVar(&data, "data", config.Data, "the engine's data folder")
	backup.Flags().StringVar(&kind, "store", config.Store, "the engine's store")
	cmd := group("store", "Look after the store", example)
	cmd.AddCommand(backup)
	return cmd
}
