package app

import (
	"cmp"
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/wire/auth"
	"github.com/tutti/tutti/internal/wire/face"
	"github.com/tutti/tutti/internal/wire/soap"
	"github.com/tutti/tutti/internal/workbench"
)

// workbenchPath is where the workbench is served, unless a process is.
const workbenchPath = "/workbench"

// personsTime is how long a call of the workbench may take: it may wait for a person.
const personsTime = 100 * 365 * 24 * time.Hour

// WorkbenchOptions configure an App's workbench.
type WorkbenchOptions struct {
	workbench.Options
	// Elsewhere, if not nil, takes the calls in place of the App's own bench.
	Elsewhere workbench.Service
	// Served offers it over SOAP even if no deployed process calls it.
	Served bool
}

type bench struct {
	own     *workbench.Bench
	service workbench.Service
	served  atomic.Bool
	server  func() http.Handler
}

func (a *App) openWorkbench() {
	o, b := a.options.Workbench, &a.bench
	o.Logger = cmp.Or(o.Logger, a.options.Logger)
	b.own, b.server = workbench.New(o.Options), sync.OnceValue(a.workbenchServer)
	b.service = cmp.Or[workbench.Service](o.Elsewhere, b.own)
	b.served.Store(o.Served)
	a.Mount(workbenchPath, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if b.served.Load() {
			a.gate.serve(b.server(), w, r)
		} else {
			notFound(w, r, "the workbench is served only where a deployed process calls it")
		}
	}))
}

// Workbench returns the App's own bench, for those who answer and report.
func (a *App) Workbench() *workbench.Bench { return a.bench.own }

// bindWorkbench has a partner link to the workbench call this App's, unless it is
// given the address of another.
func (a *App) bindWorkbench(p *engine.Process, role *vm.Port, link config.Link) {
	if role.Type.Name != workbench.PortType() {
		return
	}
	recovery := &p.Recovery[role.Index]
	recovery.Timeout, recovery.Unqueued = personsTime, true
	if link.Address.IsSet() {
		return
	}
	a.bench.served.Store(true)
	if p.AtHome == nil {
		p.AtHome = make([]bool, len(p.Program.Ports))
	}
	p.AtHome[role.Index] = true
	overSOAP := p.Bindings[role.Index]
	p.Bindings[role.Index] = engine.BindingFunc(func(ctx context.Context, call vm.Call, id string) (*value.Message, error) {
		if call.Address != "" {
			return overSOAP.Call(ctx, call, id)
		}
		caller := workbench.Request{Process: p.Program.Name.Local, Instance: engine.InstanceOfCall(id)}
		return workbench.Call(ctx, a.bench.service, call.Operation, call.Message, caller)
	})
}

func (a *App) workbenchServer() http.Handler {
	defs := deploy.Shipped(workbench.Namespace)
	port, err := soap.NewPort(defs, defs.PortType(workbench.PortType()), nil)
	if err != nil {
		panic(err) // The WSDL is ours.
	}
	handler := func(ctx context.Context, r soap.Request) (*value.Message, error) {
		if _, err := auth.Admit(ctx, a.options.Config.Callers); err != nil {
			return nil, err
		}
		reply, err := workbench.Call(ctx, a.bench.service, r.Operation, r.Message, workbench.Request{})
		if _, declared := err.(*value.Fault); err != nil && !declared { //nolint:errorlint // Call does not wrap a fault.
			err = &soap.SenderError{Err: err}
		}
		return reply, err
	}
	endpoint := soap.Endpoint{Port: port, Handler: handler}
	var operations []face.Operation
	for _, o := range port.PortType().Operations {
		operations = append(operations, face.Operation{Endpoint: endpoint, Operation: o})
	}
	return a.faceServer(workbenchPath, operations, soap.NewServer([]soap.Endpoint{endpoint}, soap.ServerOptions{
		Limits: a.options.messageLimits(), Users: a.gate.users, PublicURL: a.options.PublicURL, Logger: a.options.Logger,
	}))
}
