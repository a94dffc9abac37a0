// Command outside is a user's program, in a module of its own.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/value"

	"example.com/outside/shop"
)

type stock struct{}

func (stock) Reserve(_ context.Context, order *shop.Order) (*shop.Result, error) {
	return &shop.Result{ID: order.ID, Total: value.DecimalOf(10.5 * float64(len(order.Item)))}, nil
}

func main() {
	ctx := context.Background()
	e, err := tutti.Open(ctx, tutti.WithProcesses(shop.Program()), tutti.WithBinding(shop.BindStock(stock{})))
	if err != nil {
		log.Fatal(err)
	}
	result, err := shop.NewOrchestrateClient(e).Place(ctx, &shop.Order{ID: "A-1", Item: make([]shop.OrderItem, 2)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.ID, result.Total, e.Close(ctx))
}
