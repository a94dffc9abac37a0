package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Backup makes a new data folder that holds a store as of one moment. An engine
// may be using the store, and is not held up.
func Backup(ctx context.Context, dir, to string) error {
	from, err := filepath.Abs(filepath.Join(dir, databaseFile))
	if err != nil {
		return err
	}
	if _, err := os.Stat(from); err != nil {
		return fmt.Errorf("there is no store in %s: %w", dir, err)
	}
	if entries, err := os.ReadDir(to); len(entries) > 0 {
		return fmt.Errorf("%s is not empty: a backup is a new folder", to)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(to, 0o700); err != nil {
		return err
	}
	// A backup that is cut short must not pass for a store.
	partial, err := filepath.Abs(filepath.Join(to, databaseFile+".partial"))
	if err != nil {
		return err
	}
	defer os.Remove(partial)
	db, err := sql.Open("sqlite", source(from, "ro", "synchronous(FULL)"))
	if err != nil {
		return err
	}
	defer db.Close()
	if _, err := db.ExecContext(ctx, `VACUUM INTO ?`, partial); err != nil {
		return fmt.Errorf("cannot copy the store in %s to %s: %w", dir, to, err)
	}
	return os.Rename(partial, filepath.Join(to, databaseFile))
}
