package pgtest_test

import (
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/tutti/tutti/internal/testenv/pgtest"
)

func TestEachDatabaseIsEmpty(t *testing.T) {
	for range 2 {
		conn, err := pgx.Connect(t.Context(), pgtest.URL(t))
		if err != nil {
			t.Fatal(err)
		}
		if _, err := conn.Exec(t.Context(), "CREATE TABLE mine (n int)"); err != nil {
			t.Error(err)
		}
		conn.Close(t.Context())
	}
}
