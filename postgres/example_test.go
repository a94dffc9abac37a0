package postgres_test

import (
	"context"
	"log"
	"os"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/postgres"
)

// Each node of a cluster runs this, with the same URL.
func ExampleWithURL() {
	ctx := context.Background()
	engine, err := tutti.Open(ctx, postgres.WithURL(os.Getenv("DATABASE_URL")), tutti.WithProcesses(os.DirFS("processes")))
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(ctx)
}
