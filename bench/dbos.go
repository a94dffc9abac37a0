package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	"github.com/jackc/pgx/v5"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/examples/embedded/shop"
	"github.com/tutti/tutti/postgres"
	"github.com/tutti/tutti/value"
)

var errNoPostgres = errors.New("not measured: it needs -postgres")

// A storage chooses between a database and a folder.
type storage func(database, folder string) tutti.Option

func onPostgres(database, _ string) tutti.Option { return postgres.WithURL(database) }
func onSQLite(_, folder string) tutti.Option     { return tutti.WithData(folder) }

// besideDBOS compares orchestrate, with its partner in Go, with a workflow of two steps
// that do nothing. Both run in this process, and DBOS is always on PostgreSQL.
func besideDBOS(goal float64, store storage) method {
	return func(b *bench, ctx context.Context) (r result, err error) {
		folder, err := os.MkdirTemp(b.scratch, "data-")
		if err != nil {
			return r, err
		}
		err = b.withDatabase(ctx, func(database string) error {
			workflow, stop, err := startDBOS(ctx, database)
			if err != nil {
				return err
			}
			e, err := tutti.Open(ctx, store(database, folder), tutti.WithProcesses(shop.Program()), tutti.WithBinding(shop.BindStock(stock{})))
			if err != nil {
				return errors.Join(err, stop())
			}
			order, err := b.typedOrder()
			place := placer(ctx, shop.NewOrchestrateClient(e), order)
			m, errRounds := b.medians(func() ([]float64, error) {
				theirs, errTheirs := loop(ctx, connections, b.duration, workflow)
				ours, errOurs := loop(ctx, connections, b.duration, place)
				return []float64{ours / theirs, ours, theirs}, errors.Join(errTheirs, errOurs)
			})
			if errRounds == nil {
				r = result{fmt.Sprintf("%.1f times DBOS (%.0f/s; DBOS %.0f/s)", m[0], m[1], m[2]), m[0] / goal}
			}
			return errors.Join(err, errRounds, e.Close(ctx), stop())
		})
		return r, err
	}
}

type stock struct{}

func (stock) Reserve(_ context.Context, order *shop.Order) (*shop.Result, error) {
	return &shop.Result{ID: order.ID, Total: "21"}, nil
}

func (b *bench) typedOrder() (*shop.Order, error) {
	order := new(shop.Order)
	element, err := value.Parse([]byte(b.order))
	if err != nil {
		return order, err
	}
	return order, order.Decode(element)
}

func placer(ctx context.Context, c *shop.OrchestrateClient, order *shop.Order) func(int) error {
	return func(int) error {
		reply, err := c.Place(ctx, order)
		if err == nil && reply.Total != "42" {
			return fmt.Errorf("the total is %s, not 42", reply.Total)
		}
		return err
	}
}

func twoSteps(ctx dbos.Context, _ string) (int, error) {
	half := func(context.Context) (int, error) { return 21, nil }
	first, errFirst := dbos.RunAsStep(ctx, half)
	second, errSecond := dbos.RunAsStep(ctx, half)
	return first + second, errors.Join(errFirst, errSecond)
}

// startDBOS returns a function that runs twoSteps to its end.
func startDBOS(ctx context.Context, database string) (workflow func(int) error, stop func() error, err error) {
	c, err := dbos.NewContext(ctx, dbos.Config{AppName: "bench", DatabaseURL: database, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return nil, nil, err
	}
	dbos.RegisterWorkflow(c, twoSteps)
	workflow = func(int) error {
		handle, err := dbos.RunWorkflow(c, twoSteps, "")
		if err == nil {
			_, err = handle.GetResult()
		}
		return err
	}
	return workflow, func() error { return dbos.Shutdown(c, 10*time.Second) }, dbos.Launch(c)
}

// withDatabase gives use the URL of a new database, which it then drops.
func (b *bench) withDatabase(ctx context.Context, use func(string) error) error {
	if b.postgres == "" {
		return errNoPostgres
	}
	u, err := url.Parse(b.postgres)
	if err != nil {
		return err
	}
	conn, err := pgx.Connect(ctx, b.postgres)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	u.Path = "bench_" + strings.ToLower(rand.Text())
	if _, err := conn.Exec(ctx, "CREATE DATABASE "+u.Path); err != nil {
		return err
	}
	err = use(u.String())
	_, errDrop := conn.Exec(context.WithoutCancel(ctx), "DROP DATABASE "+u.Path+" WITH (FORCE)")
	return errors.Join(err, errDrop)
}
