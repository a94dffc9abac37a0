package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tutti/tutti/binding"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/value/callid"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// goScheme begins the address of a partner that is Go code.
const goScheme = "go:"

// bindGo puts Go code behind a partner's port, if any is registered for it or if
// the WSDL offers the port as a Java class alone.
func (a *App) bindGo(w *wiring, p *engine.Process, role *vm.Port) {
	classes := w.Interfaces.JavaPorts(role.Type)
	chosen, class := chooseGo(a.options.Bindings, role, classes)
	port := &goPort{defs: w.Interfaces, class: class, validate: a.settings(w.Program.Name).ValidatesPartners()}
	switch {
	case chosen == nil && (len(classes) == 0 || p.Addresses[role.Index] != ""):
		return
	case chosen == nil:
		p.Bindings[role.Index] = engine.BindingFunc(func(context.Context, vm.Call, string) (*value.Message, error) {
			return nil, fmt.Errorf("no Go binding is registered for class %s", classes[0].Class)
		})
	case chosen.Open == nil:
		p.Bindings[role.Index] = goBinding{port, chosen.Handler}
	default:
		p.Bindings[role.Index] = a.stateful(p, role, func(ctx context.Context) (conversation, error) {
			h, end, err := chosen.Open(ctx)
			return conversation{goBinding{port, h}, end}, err
		})
	}
	p.Addresses[role.Index] = goScheme + role.Type.Name.Local
}

// chooseGo returns the binding for a role, or nil, and the class that it stands for.
func chooseGo(bindings []binding.Binding, role *vm.Port, classes []wsdl.JavaPort) (chosen *binding.Binding, class wsdl.JavaPort) {
	best := 0
	for i, b := range bindings {
		at := slices.IndexFunc(classes, func(c wsdl.JavaPort) bool { return b.Class == "" || c.Class == b.Class })
		score, fits := 0, true
		for _, criterion := range []struct{ set, met bool }{
			{b.PortType.Local != "", tree.Name(b.PortType) == role.Type.Name},
			{b.Link != "", b.Link == role.Link},
			{b.Class != "", at >= 0},
		} {
			if criterion.set {
				score, fits = score+1, fits && criterion.met
			}
		}
		if fits && score >= best {
			if best, chosen = score, &bindings[i]; at >= 0 {
				class = classes[at]
			}
		}
	}
	return chosen, class
}

// goPort is what the calls of one port have in common.
type goPort struct {
	defs     *wsdl.Definitions
	class    wsdl.JavaPort
	validate bool
}

// goBinding calls a handler.
type goBinding struct {
	*goPort
	handler binding.Handler
}

func (b goBinding) Call(ctx context.Context, call vm.Call, id string) (*value.Message, error) {
	o := call.Operation
	reply, err := b.handler.Call(callid.With(ctx, id), binding.Call{
		Operation: o.Name, Method: cmp.Or(b.class.Methods[o.Name], o.Name), Address: call.Address,
		Request: exportMessage(call.Message, o.Input),
	})
	if err != nil || o.Output == nil {
		return nil, importError(err, o)
	}
	m, err := importMessage(reply, o.Output)
	if err == nil && b.validate {
		err = m.Validate(b.defs, o.Output)
	}
	if err != nil {
		return nil, fmt.Errorf("the reply to %s is invalid: %w", o.Name, err)
	}
	return m, nil
}
