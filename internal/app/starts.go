package app

import (
	"slices"

	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/wire/soap"
)

// Starts reports whether a message, as [App.ReadRequest] takes it, would start
// an instance of d.
func (o *Options) Starts(d *deploy.Definition, operation string, message []byte) bool {
	w, err := wire(d)
	return err == nil && slices.ContainsFunc(w.services, func(s *service) bool {
		r, err := o.messageLimits().ReadRequest([]*soap.Port{s.port}, operation, "", message)
		return err == nil && slices.ContainsFunc(s.routes[r.Operation.Name], func(r *vm.Route) bool { return r.Starts })
	})
}
