package upgradetest

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/store/sqlite"
)

// A database is a store of one test's own.
type database interface {
	// open opens it as a release does.
	open(context.Context) (store.Store, error)
	// openAlone opens it for an engine that is no node of a cluster. A node asks for
	// work every second, which is too slow for hours on a fake clock.
	openAlone(context.Context) (store.Store, error)
	// settle waits until listeners can read all the events that are committed.
	settle(t *testing.T)
	// save copies it to a folder of testdata/stores, and load from one.
	save(t *testing.T, folder string)
	load(t *testing.T, folder string)
}

// eachStore runs a test on an empty database of each kind.
func eachStore(t *testing.T, test func(t *testing.T, kind string, db database)) {
	t.Run("sqlite", func(t *testing.T) { test(t, "sqlite", dataFolder(t.TempDir())) })
	t.Run("postgres", func(t *testing.T) { test(t, "postgres", newPostgres(t)) })
}

// folders returns those of testdata/stores, the oldest first.
func folders(t *testing.T) []string {
	entries, err := os.ReadDir(filepath.Join("testdata", "stores"))
	check(t, err)
	if len(entries) == 0 {
		t.Fatal("testdata/stores is empty")
	}
	var all []string
	for i := range entries {
		all = append(all, numbered(i+1))
	}
	return all
}

func numbered(n int) string { return filepath.Join("testdata", "stores", strconv.Itoa(n)) }

type dataFolder string

func (d dataFolder) open(ctx context.Context) (store.Store, error) {
	return sqlite.Open(ctx, string(d))
}

func (d dataFolder) openAlone(ctx context.Context) (store.Store, error) { return d.open(ctx) }

func (dataFolder) settle(*testing.T) {}

func (d dataFolder) save(t *testing.T, folder string) {
	check(t, sqlite.Backup(t.Context(), string(d), filepath.Join(folder, "sqlite")))
}

func (d dataFolder) load(t *testing.T, folder string) {
	check(t, os.CopyFS(string(d), os.DirFS(filepath.Join(folder, "sqlite"))))
}
