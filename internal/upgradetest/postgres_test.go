package upgradetest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/store/postgres"
	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/testenv/pgtest"
)

const dumpFile = "postgres.sql"

// A postgresURL names a database.
type postgresURL string

func newPostgres(t *testing.T) postgresURL { return postgresURL(pgtest.URL(t)) }

func (u postgresURL) exec(ctx context.Context, statements string) error {
	conn, err := pgx.Connect(ctx, string(u))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statements)
	return err
}

func (u postgresURL) open(ctx context.Context) (store.Store, error) {
	s, err := postgres.Open(ctx, string(u))
	if err != nil {
		return nil, err
	}
	return node{s}, nil
}

func (u postgresURL) openAlone(ctx context.Context) (store.Store, error) {
	s, err := u.open(ctx)
	return struct{ store.Store }{s}, err
}

// settle waits for the transactions that are open on the server. Those of other
// tests hold back the events of every database.
func (u postgresURL) settle(t *testing.T) {
	check(t, u.exec(t.Context(), `DO $$ DECLARE latest xid8 := pg_snapshot_xmax(pg_current_snapshot()); BEGIN
		WHILE pg_snapshot_xmin(pg_current_snapshot()) < latest LOOP PERFORM pg_sleep(0.01); END LOOP; END $$`))
}

func (u postgresURL) save(t *testing.T, folder string) {
	// No server has this identifier, so each takes the dump for another's.
	check(t, u.exec(t.Context(), `UPDATE tutti.era SET server = 0`))
	dump, err := exec.CommandContext(t.Context(), testenv.Program(t, "pg_dump"),
		"--schema=tutti", "--no-owner", "--no-privileges", "--rows-per-insert=1000", string(u)).Output()
	check(t, err)
	// Comments, psql's commands and settings belong to one version of the server.
	dump = regexp.MustCompile(`(?m)^((--|\\|SET |SELECT pg_catalog\.set_config).*)?\n`).ReplaceAll(dump, nil)
	dump = append([]byte("SET check_function_bodies = false;\n"), dump...)
	check(t, os.WriteFile(filepath.Join(folder, dumpFile), dump, 0o666))
}

func (u postgresURL) load(t *testing.T, folder string) {
	dump, err := os.ReadFile(filepath.Join(folder, dumpFile))
	check(t, err)
	check(t, u.exec(t.Context(), string(dump)))
}

// A node is the store, made fit for a fake clock.
type node struct{ *postgres.Store }

// Join takes a lease that lasts, as the server times it by the real clock.
func (n node) Join(ctx context.Context, _ time.Duration) error { return n.Store.Join(ctx, time.Hour) }

// Receive waits on the clock, which would stand still while it waited on a socket.
// There is no other node to send a notice.
func (node) Receive(ctx context.Context, until time.Time) ([][]byte, error) {
	select {
	case <-time.After(time.Until(until)):
		return nil, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
