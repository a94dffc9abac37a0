package cli_test

import (
	"context"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/cli"
	"github.com/tutti/tutti/examples/embedded/shop"
)

type freeStock struct{}

func (freeStock) Reserve(_ context.Context, order *shop.Order) (*shop.Result, error) {
	return &shop.Result{ID: order.ID}, nil
}

// This main is the whole command, with a process and its partner compiled in.
func ExampleMain() {
	cli.Main(tutti.WithProcesses(shop.Program()), tutti.WithBinding(shop.BindStock(freeStock{})))
}
