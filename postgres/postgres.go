// Package postgres keeps an engine's instances in PostgreSQL, in the schema
// "tutti". Engines that share a database form a cluster: any of them takes any
// request, and the work of one that dies moves to the others.
package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/store/postgres"
)

// WithURL uses the database at a postgres:// URL.
func WithURL(url string) tutti.Option {
	return with(func(ctx context.Context) (store.Store, error) { return postgres.Open(ctx, url) })
}

// WithPool uses the database of a pool, which must stay open until the engine is
// closed. The engine also keeps one connection of its own, made as the pool's are.
func WithPool(pool *pgxpool.Pool) tutti.Option {
	return with(func(ctx context.Context) (store.Store, error) {
		if pool == nil {
			return nil, errors.New("postgres.WithPool: the pool is nil")
		}
		return postgres.New(ctx, pool)
	})
}

func with(open func(context.Context) (store.Store, error)) tutti.Option {
	return tutti.Option(app.NewOption(func(o *app.Options) error {
		o.OpenStore, o.Data = open, ""
		return nil
	}))
}
