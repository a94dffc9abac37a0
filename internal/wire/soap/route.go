package soap

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
)

// router finds the operation that a request is for.
type router struct {
	operations []*operation
	byElement  map[tree.Name][]*operation
}

func newRouter(ports []*Port) router {
	r := router{byElement: map[tree.Name][]*operation{}}
	for _, p := range ports {
		for _, op := range p.operations {
			r.operations = append(r.operations, op)
			r.byElement[op.input.first()] = append(r.byElement[op.input.first()], op)
		}
	}
	return r
}

// partDepth is the least depth at which the parts of a request may lie.
func (r *router) partDepth() int {
	if slices.ContainsFunc(r.operations, func(op *operation) bool { return op.input.wrapper == nil }) {
		return documentDepth
	}
	return rpcDepth
}

// find goes by the body's first element. Actions only settle ties, since many
// clients send an empty or a wrong one.
func (r *router) find(e *envelope, wsaAction, httpAction string) (*operation, error) {
	first := e.first()
	ops := r.byElement[first]
	if len(ops) == 0 {
		ops = filter(r.operations, func(op *operation) bool { return op.input.startsWith(first) })
	}
	switch len(ops) {
	case 0:
		return nil, r.unknown(e)
	case 1:
		return ops[0], nil
	}
	for _, prefer := range []func(*operation) bool{
		func(op *operation) bool { return op.hasAction(wsaAction) },
		func(op *operation) bool { return op.hasAction(httpAction) },
		func(op *operation) bool { return op.port.version == e.version },
		func(op *operation) bool { _, err := op.input.decode(e); return err == nil },
	} {
		if preferred := filter(ops, prefer); len(preferred) > 0 {
			ops = preferred
		}
		if len(ops) == 1 {
			return ops[0], nil
		}
	}
	// Each process, and each version, has its own copy of a port type.
	if !slices.ContainsFunc(ops, func(op *operation) bool {
		return op.Name != ops[0].Name || op.port.portType.Name != ops[0].port.portType.Name
	}) {
		return ops[0], nil
	}
	return nil, e.doc.Errorf(e.body, "the body fits several operations, and no action tells them apart: %s",
		describe(ops, func(op *operation) string { return "action " + quote(op.inputAction) }))
}

func (r *router) unknown(e *envelope) error {
	at := e.body
	if len(e.content) > 0 {
		at = e.content[0]
	}
	return e.doc.Errorf(at, "no operation takes %s; the operations are %s", bodyName(e.first()), r.describe())
}

// describe lists the operations, each with the element that asks for it.
func (r *router) describe() string {
	return describe(r.operations, func(op *operation) string { return bodyName(op.input.first()) })
}

func bodyName(first tree.Name) string {
	if first == (tree.Name{}) {
		return "an empty body"
	}
	return shorten(first.String(), 256)
}

func describe(ops []*operation, detail func(*operation) string) string {
	var list []string
	seen := map[string]bool{}
	for _, op := range ops {
		if text := fmt.Sprintf("%s (%s)", op.Name, detail(op)); !seen[text] {
			seen[text] = true
			list = append(list, text)
		}
	}
	return strings.Join(list, ", ")
}

func filter(ops []*operation, keep func(*operation) bool) []*operation {
	var kept []*operation
	for _, op := range ops {
		if keep(op) {
			kept = append(kept, op)
		}
	}
	return kept
}
