package vm

import (
	"fmt"

	"github.com/tutti/tutti/internal/xml/tree"
)

// A reader turns the names in stored data back into parts of a program. After
// a failure its methods return zero values.
type reader struct {
	program *Program
	tree.Decoder
}

func (r *reader) failf(format string, args ...any) { r.Fail(fmt.Errorf(format, args...)) }

// below reads a number that must be less than limit.
func (r *reader) below(limit int, what string) int {
	n := r.Uint()
	if n >= uint64(limit) {
		r.failf("unknown %s %d", what, n)
		return 0
	}
	return int(n)
}

func (r *reader) site(number, role uint64) *Site {
	site := r.program.sites[siteID{int(number), uint8(role)}]
	if site == nil {
		r.failf("the program has no activity %d in role %d", number, role)
	}
	return site
}

func (r *reader) slot(site *Site, kind, ordinal uint64) *Slot {
	if site == nil {
		return nil
	}
	if site.Layout == nil || kind >= uint64(slotKinds) || ordinal >= uint64(len(site.Layout.byKind[kind])) {
		r.failf("activity %d has no slot %d of kind %d", site.Number, ordinal, kind)
		return nil
	}
	return site.Layout.byKind[kind][ordinal]
}

func (r *reader) route() *Route {
	id := r.String()
	route := r.program.Route(id)
	if route == nil && id != "" {
		r.failf("the program receives nothing by %s", id)
	}
	return route
}

// operation reads what a call is addressed to.
func (r *reader) operation(c *Call) {
	link, portType, name := r.String(), r.Name(), r.String()
	for _, port := range r.program.Ports {
		if port.Served || port.Link != link || port.Type.Name != portType {
			continue
		}
		for _, op := range port.Type.Operations {
			if op.Name == name {
				c.Port, c.Operation = port, op
				return
			}
		}
	}
	r.failf("the program calls no operation %s on %s", name, link)
}
