package spread

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/host"
	"github.com/tutti/tutti/internal/pack"
	"github.com/tutti/tutti/internal/vm"
)

// Ship implements [engine.Hosts].
func (c *Coordinator) Ship(p *engine.Process, instance string, shipment vm.Shipment, back func(vm.Input)) engine.Trip {
	s, done := c.start(shipment.Host, shipJob)
	lost := &vm.Lost{Shipment: shipment.ID, Reason: fmt.Sprintf("host %s was lost while it ran the branch", shipment.Host)}
	if s == nil {
		back(lost)
		return engine.NoTrip{}
	}
	var w pack.Writer
	c.handle(p).write(&w)
	w.String(instance)
	writeOrder(&w, shipment.Order)
	w.Bytes(shipment.Data)
	s.Send(w.Buf)
	c.trips.Go(func() {
		defer done()
		switch err := follow(s, lost.Shipment, back); {
		case errors.Is(err, io.EOF): // Only home closes a trip.
			return
		case !isLoss(err):
			// Another host would do no better.
			lost.Reason, lost.Home = fmt.Sprintf("host %s cannot run the branch: %v", shipment.Host, err), true
			c.app.Options().Logger.Error("a host cannot run a branch", "host", shipment.Host, "instance", instance, "error", err)
		}
		back(lost)
	})
	return trip{s}
}

// follow gives back the reports of a shipment, and returns why there are no more.
func follow(s *host.Stream, shipment uint64, back func(vm.Input)) error {
	for number := uint64(0); ; number++ {
		data, err := s.Receive(context.Background())
		if err != nil {
			return err
		}
		back(&vm.Report{Shipment: shipment, Number: number, Data: data})
	}
}

// A trip sends orders, and an empty message to acknowledge a report.
type trip struct{ *host.Stream }

func (t trip) Order(o vm.Order) {
	var w pack.Writer
	writeOrder(&w, o)
	t.Send(w.Buf)
}

func (t trip) Acknowledge() { t.Send(nil) }

// runShipment is the ship job.
func (at *site) runShipment(ctx context.Context, s *host.Stream) error {
	r, err := next(ctx, s)
	if err != nil {
		return err
	}
	h, instance, shipment := readHandle(r), r.String(), vm.Shipment{Order: readOrder(r), Data: r.Bytes()}
	if r.Err() != nil {
		return r.Err()
	}
	p, err := at.process(h)
	if err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	guest, err := at.app.Engine().Host(p, instance, shipment, s.Send, fail)
	if err != nil {
		return err
	}
	defer guest.Close()
	for {
		switch r, err := next(ctx, s); {
		case err != nil:
			return err
		case r.More():
			guest.Order(readOrder(r))
		default:
			guest.Acknowledge()
		}
	}
}
