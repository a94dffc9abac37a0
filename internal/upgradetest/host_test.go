package upgradetest

import (
	"context"
	"sync/atomic"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

const hostName = "far"

// A host runs shipped branches on a second engine, with no network between.
type host struct {
	worker *site
	// joined is false for as long as branches are to stay at home.
	joined atomic.Bool
}

func (h *host) attach(_ context.Context, a *app.App) error {
	a.Engine().Spread(h, false)
	return nil
}

func (h *host) List() []vm.Host {
	if !h.joined.Load() {
		return nil
	}
	return []vm.Host{{Name: hostName, Weight: 1}}
}

func (h *host) Ship(p *engine.Process, instance string, s vm.Shipment, back func(vm.Input)) engine.Trip {
	var reports atomic.Uint64
	guest, err := h.worker.app.Engine().Host(p, instance, s, func(data []byte) {
		back(&vm.Report{Shipment: s.ID, Number: reports.Add(1) - 1, Data: data})
	}, func(error) {})
	if err != nil {
		h.worker.Error(err)
		return engine.NoTrip{}
	}
	return guest
}

func (h *host) Call(context.Context, string, *engine.Process, vm.Call, string) (*value.Message, error) {
	h.worker.Error("a branch was steered, and should have been shipped")
	return nil, context.Canceled
}

func (*host) CloseSession(string) {}
