// Command embedded is the whole tutti command with a process and its partner
// compiled in. It needs no file to serve them:
//
//	go run ./examples/embedded serve --store memory
package main

//go:generate go run ../../cmd/tutti gen --package shop --out shop ../../bench/workloads/orchestrate.bpel

import (
	"context"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/cli"
	"github.com/tutti/tutti/examples/embedded/shop"
	"github.com/tutti/tutti/value"
)

type stock struct{}

func (stock) Reserve(_ context.Context, order *shop.Order) (*shop.Result, error) {
	var total float64
	for _, item := range order.Item {
		total += item.Price.Float64()
	}
	return &shop.Result{ID: order.ID, Total: value.DecimalOf(total)}, nil
}

func main() {
	cli.Main(tutti.WithProcesses(shop.Program()), tutti.WithBinding(shop.BindStock(stock{})))
}
