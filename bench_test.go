package tutti_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/examples/embedded/shop"
)

// flatRate is a partner that does no work of its own.
type flatRate struct{}

func (flatRate) Reserve(_ context.Context, order *shop.Order) (*shop.Result, error) {
	return &shop.Result{ID: order.ID, Total: "21.5"}, nil
}

// sixItems is the order of the workloads in bench.
func sixItems() *shop.Order {
	order := &shop.Order{ID: "ORDER-ID", Customer: "Example Hardware Ltd"}
	for i := 1; i <= 6; i++ {
		order.Item = append(order.Item, shop.OrderItem{
			SKU: fmt.Sprintf("SKU-%04d", i), Label: fmt.Sprintf("Stainless steel hinge, %d0 mm, box of twelve", i), Price: "10.5",
		})
	}
	return order
}

// BenchmarkOrchestrate times a whole instance in memory: a typed request, two calls
// to Go, an assign and a typed reply, with every conversion.
func BenchmarkOrchestrate(b *testing.B) {
	for _, level := range []event.Level{event.LevelOff, event.LevelVariables} {
		client := func(b *testing.B) *shop.OrchestrateClient {
			b.ReportAllocs()
			return shop.NewOrchestrateClient(open(b,
				tutti.WithProcesses(shop.Program()), tutti.WithBinding(shop.BindStock(flatRate{})), tutti.WithEvents(level)))
		}
		order := sixItems()
		place := func(b *testing.B, c *shop.OrchestrateClient) {
			if result, err := c.Place(context.Background(), order); err != nil || result.Total != "43" {
				b.Errorf("got %v, %v", result, err)
			}
		}
		b.Run("events="+level.String()+"/serial", func(b *testing.B) {
			for c := client(b); b.Loop(); {
				place(b, c)
			}
		})
		b.Run("events="+level.String()+"/parallel", func(b *testing.B) {
			c := client(b)
			b.ResetTimer()
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					place(b, c)
				}
			})
		})
	}
}
