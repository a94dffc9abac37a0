// Package sqlite is the embedded store: one SQLite file in a data folder.
//
// A commit is synced to disk before it returns. One connection writes, a few
// others read beside it, and the write-ahead log is checkpointed in the
// background. The schema, in migrations, is a stored format: it is changed only
// by adding a migration.
package sqlite

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver
)

// ErrInUse refuses a data folder that another store has open.
var ErrInUse = errors.New("another engine is using it")

// ErrNewer refuses a data folder that a later release has written.
var ErrNewer = errors.New("it was written by a newer release")

const (
	databaseFile = "tutti.db"
	lockFile     = "tutti.lock"
	busyTimeout  = "busy_timeout(10000)"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Store is a [store.Store] in SQLite.
type Store struct {
	lock *flock.Flock // nil if the folder is not locked

	readers *sql.DB
	read    statements

	// mu is held to use the writer.
	mu      sync.Mutex
	writers *sql.DB
	writer  *sql.Conn
	write   statements
	marks   map[block]int64 // rows of blocks lately written, and their times

	log checkpointer
}

// Open opens the store in a folder, making both if need be. It locks the folder
// until Close or the end of the process.
func Open(ctx context.Context, dir string) (*Store, error) {
	s, err := lockAndOpen(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("cannot open the data folder %s: %w", dir, err)
	}
	return s, nil
}

func lockAndOpen(ctx context.Context, dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, ErrInUse
	}
	s, err := open(ctx, dir)
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	s.lock = lock
	return s, nil
}

// open takes no lock: SQLite itself keeps writers apart.
func open(ctx context.Context, dir string) (_ *Store, err error) {
	path, err := filepath.Abs(filepath.Join(dir, databaseFile))
	if err != nil {
		return nil, err
	}
	if err := refuseNewer(ctx, path); err != nil {
		return nil, err
	}
	s := &Store{marks: map[block]int64{}}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.Close())
		}
	}()
	// The writer's own checkpoint is a backstop for when the background one lags.
	s.writers, err = sql.Open("sqlite", source(path, "rwc",
		"journal_mode(WAL)", "synchronous(FULL)", "fullfsync(ON)", "temp_store(MEMORY)", "cache_size(-16384)",
		"wal_autocheckpoint(32768)", "journal_size_limit(67108864)", "secure_delete(ON)"))
	if err != nil {
		return nil, err
	}
	provider, err := newProvider(s.writers)
	if err != nil {
		return nil, err
	}
	if _, err := provider.Up(ctx); err != nil {
		return nil, err
	}
	if s.writer, err = s.writers.Conn(ctx); err != nil {
		return nil, err
	}
	if s.readers, err = sql.Open("sqlite", source(path, "rw", "query_only(ON)")); err != nil {
		return nil, err
	}
	n := min(runtime.GOMAXPROCS(0), 8) + 1
	s.readers.SetMaxOpenConns(n)
	s.readers.SetMaxIdleConns(n)
	s.read.prepare, s.write.prepare = s.readers.PrepareContext, s.writer.PrepareContext
	s.log.start(s.writers, &s.mu)
	return s, nil
}

// source names the database by a URI, in which any character of a path can be
// escaped (https://sqlite.org/uri.html).
func source(path, mode string, pragmas ...string) string {
	query := url.Values{"mode": {mode}, "_pragma": append(pragmas, busyTimeout)}
	u := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: query.Encode()}
	return u.String()
}

func newProvider(db *sql.DB) (*goose.Provider, error) {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return nil, err
	}
	return goose.NewProvider(goose.DialectSQLite3, db, files, goose.WithDisableGlobalRegistry(true))
}

// refuseNewer only reads, so that a store that it refuses is left as it was.
func refuseNewer(ctx context.Context, path string) error {
	// An engine that died while it made the store may have left it unfinished. If
	// so there is a rollback journal, which only a writer can recover.
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if _, err := os.Stat(path + "-journal"); err == nil {
		return nil
	}
	db, err := sql.Open("sqlite", source(path, "ro"))
	if err != nil {
		return err
	}
	defer db.Close()
	var made bool
	err = db.QueryRowContext(ctx, `SELECT count(*) FROM sqlite_schema WHERE name = ?`, goose.DefaultTablename).Scan(&made)
	if err != nil || !made {
		return err
	}
	provider, err := newProvider(db)
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err == nil && stored > known {
		return fmt.Errorf("%w: its schema is version %d, and this release knows up to %d", ErrNewer, stored, known)
	}
	return err
}

// Close closes the database and unlocks its folder.
func (s *Store) Close() error {
	s.log.stop()
	s.mu.Lock()
	defer s.mu.Unlock()
	errs := []error{s.read.close(), s.write.close()}
	if s.readers != nil {
		errs = append(errs, s.readers.Close())
	}
	if s.writer != nil {
		if err := s.writer.Close(); !errors.Is(err, sql.ErrConnDone) {
			errs = append(errs, err)
		}
	}
	if s.writers != nil {
		errs = append(errs, s.writers.Close())
	}
	if s.lock != nil {
		errs = append(errs, s.lock.Unlock())
	}
	return errors.Join(errs...)
}
