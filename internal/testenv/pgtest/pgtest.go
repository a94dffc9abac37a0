// Package pgtest gives a test a PostgreSQL database of its own.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/tutti/tutti/internal/testenv"
)

// URL creates an empty database on the server whose postgres:// URL is in
// TUTTI_TEST_POSTGRES, and returns its URL. The database is dropped when the
// test ends.
func URL(tb testing.TB) string {
	tb.Helper()
	server := os.Getenv("TUTTI_TEST_POSTGRES")
	if server == "" {
		testenv.Missing(tb, errors.New("TUTTI_TEST_POSTGRES names no PostgreSQL server"))
	}
	u, err := url.Parse(server)
	if err != nil {
		tb.Fatal("TUTTI_TEST_POSTGRES is not a URL")
	}
	name := "tutti_test_" + strings.ToLower(rand.Text())
	exec(tb, server, "CREATE DATABASE "+name)
	tb.Cleanup(func() { exec(tb, server, "DROP DATABASE "+name+" WITH (FORCE)") })
	u.Path = "/" + name
	return u.String()
}

func exec(tb testing.TB, server, statement string) {
	tb.Helper()
	ctx := context.Background() // the test's own has ended by the time of its clean-up
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		tb.Fatal(err)
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, statement); err != nil {
		tb.Fatal(err)
	}
}
