// Package postgres is the shared store: the schema "tutti" in a PostgreSQL
// database, which any number of engines may use at once.
//
// A commit group takes two round trips, whatever its size: one to lock all that
// it names and to read its conditions, and one to write, by statements over
// arrays. A change that depends on an earlier one of its group adds a third.
// The schema, in migrations, is a stored format: it is changed only by adding a
// migration.
//
// # Locks
//
// So that no two commits deadlock, each takes its locks in this order: that of
// its node, shared; that of the whole store, shared unless it names very much;
// its instances, messages, receipts and keys, by their hashes; the one for
// claims; and the rows of its totals, sorted. Whatever else writes rows that a
// commit writes either writes just one, or skips those that are locked.
package postgres

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
)

// Advisory locks that are not for one row have this class, which spells "tutt".
const (
	lockClass = 0x74757474

	schemaLock    = 1
	storeLock     = 2
	claimsLock    = 3
	versionsLock  = 4
	retentionLock = 5
)

//go:embed migrations/*.sql
var migrations embed.FS

// Store is a [store.Store] and a [store.Cluster] in PostgreSQL.
type Store struct {
	pool     *pgxpool.Pool
	ownsPool bool
	node     int64
	// doubts counts the commits whose outcome was unknown, and settled those of
	// them that are known to be over.
	doubts, settled atomic.Int64

	membership
	adoption int64
}

// IsURL reports whether text is meant for [Open].
func IsURL(text string) bool {
	return strings.HasPrefix(text, "postgres://") || strings.HasPrefix(text, "postgresql://")
}

// Open connects to the database at a URL. No error of the store quotes the URL.
func Open(ctx context.Context, url string) (*Store, error) {
	c, err := pgxpool.ParseConfig(url)
	if err != nil {
		// pgx hides the password only where it can find it.
		return nil, errors.New("the store's URL is not valid: write postgres://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE, " +
			"with any special character percent-encoded, and check that the files it names exist")
	}
	if !strings.Contains(url, "pool_max_conns=") {
		c.MaxConns = config.StoreConnections
	}
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), c)
	if err != nil {
		return nil, err
	}
	s, err := New(ctx, pool)
	if err != nil {
		pool.Close()
		return nil, err
	}
	s.ownsPool = true
	return s, nil
}

// New returns the store in a pool's database, and makes or migrates its schema.
// It does not close the pool.
func New(ctx context.Context, pool *pgxpool.Pool) (*Store, error) {
	s := &Store{pool: pool, node: randomID(), adoption: randomID()}
	s.init()
	if err := s.migrate(ctx); err != nil {
		return nil, fmt.Errorf("cannot open the PostgreSQL store: %w", err)
	}
	return s, nil
}

func randomID() int64 { return rand.Int64() | 1 }

// connect returns a connection that is made as the pool's are, but is not its.
func (s *Store) connect(ctx context.Context) (*pgx.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, config.StoreTimeout)
	defer cancel()
	conn, err := s.pool.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	return conn.Hijack(), nil
}

func (s *Store) migrate(ctx context.Context) error {
	conn, err := s.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	// CREATE SCHEMA IF NOT EXISTS would need the right to create one even so.
	if _, err := conn.Exec(ctx, fmt.Sprintf(`SELECT pg_advisory_lock(%d, %d);
		DO $$ BEGIN IF to_regnamespace('tutti') IS NULL THEN CREATE SCHEMA tutti; END IF; END $$`, lockClass, schemaLock)); err != nil {
		return err
	}
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	db := stdlib.OpenDBFromPool(s.pool)
	defer db.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files,
		goose.WithDisableGlobalRegistry(true), goose.WithTableName("tutti.migrations"))
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if stored > known {
		return fmt.Errorf("it was written by a newer release: its schema is version %d, and this release knows up to %d", stored, known)
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	_, err = conn.Exec(ctx, newEra)
	return err
}

// Reserve implements [store.Store].
func (s *Store) Reserve(ctx context.Context, n int) (first store.ID, err error) {
	err = s.one(ctx, `UPDATE tutti.ids SET last = last + $1 RETURNING last - $1 + 1`, args{n}, &first)
	return first, err
}

// Close implements [store.Store].
func (s *Store) Close() error {
	s.hangUp()
	if s.ownsPool {
		s.pool.Close()
	}
	return nil
}
