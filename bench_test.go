package tutti_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/binding"
	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/examples/embedded/shop"
	"github.com/tutti/tutti/value"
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

// BenchmarkConversions times what [BenchmarkOrchestrate] spends outside the engine: the
// structs of its client and its partner, to and from values.
func BenchmarkConversions(b *testing.B) {
	b.ReportAllocs()
	order, partner := sixItems(), shop.BindStock(flatRate{}).Handler
	for b.Loop() {
		call := binding.Call{Operation: "reserve", Request: value.NewMessage(value.Build(orderName(), order.Encode))}
		_, errFirst := partner.Call(context.Background(), call)
		reply, errSecond := partner.Call(context.Background(), call)
		if err := errors.Join(errFirst, errSecond, new(shop.Result).Decode(reply.Parts[0])); err != nil {
			b.Fatal(err)
		}
	}
}

func orderName() value.Name { return value.Name{Space: "urn:tutti:workloads", Local: "order"} }

// BenchmarkOrchestrateOnValues is [BenchmarkOrchestrate] with no events and no conversions:
// its client and partner have their messages at hand.
func BenchmarkOrchestrateOnValues(b *testing.B) {
	request := value.NewMessage(value.Build(orderName(), sixItems().Encode))
	reply := value.NewMessage(value.Build(value.Name{Space: orderName().Space, Local: "result"}, (&shop.Result{Total: "21.5"}).Encode))
	e := open(b, tutti.WithProcesses(shop.Program()), tutti.WithEvents(event.LevelOff), tutti.WithBinding(binding.Binding{
		Link: "stock", Handler: binding.HandlerFunc(func(context.Context, binding.Call) (value.Message, error) { return reply, nil }),
	}))
	place := func(b *testing.B) {
		if result, err := e.Call(context.Background(), "Orchestrate", "place", request); err != nil || !strings.HasSuffix(result.Parts[0].Text(), "43") {
			b.Errorf("got %v, %v", result, err)
		}
	}
	b.Run("serial", func(b *testing.B) {
		for b.ReportAllocs(); b.Loop(); {
			place(b)
		}
	})
	b.Run("parallel", func(b *testing.B) {
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				place(b)
			}
		})
	})
}

// BenchmarkOrchestrate times a whole instance in memory: a typed request, two calls
// to Go, an assign and a typed reply, with every conversion.
func BenchmarkOrchestrate(b *testing.B) {
	for _, level := range []event.Level{event.LevelOff, event.LevelActivity, event.LevelVariables} {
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
