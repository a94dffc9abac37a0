package app

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/wire/jsonmap"
	"github.com/tutti/tutti/internal/wire/rest"
	"github.com/tutti/tutti/internal/wire/soap"
)

// ErrBadRequest marks a request that an operator has got wrong.
var ErrBadRequest = errors.New("the request cannot be sent")

// Offer is an operation that an operator can send a request to.
type Offer struct {
	Program   *vm.Program
	Operation string
	Starts    bool

	app     *App
	service *service
}

// Offers returns the operations of the newest versions, by process and with those
// that start an instance first. A flow has one, which starts it.
func (a *App) Offers() (offers []Offer) {
	for _, s := range a.directory.Load().services {
		for _, name := range slices.Sorted(maps.Keys(s.routes)) {
			o := Offer{s.program, name, slices.ContainsFunc(s.routes[name], func(r *vm.Route) bool { return r.Starts }), a, s}
			known := slices.ContainsFunc(offers, func(other Offer) bool { return other.Program.Name == s.process && other.Operation == name })
			if f := flow.Of(s.program); !known && (f == nil || name == f.Start.Operation.Name) {
				offers = append(offers, o)
			}
		}
	}
	rank := map[bool]int{false: 1}
	slices.SortStableFunc(offers, func(a, b Offer) int {
		return cmp.Or(
			cmp.Compare(strings.ToLower(a.Program.Name.Local), strings.ToLower(b.Program.Name.Local)),
			cmp.Compare(a.Program.Name.String(), b.Program.Name.String()), rank[a.Starts]-rank[b.Starts])
	})
	return offers
}

// Offer returns an operation of a process, whose name may lack its {namespace}.
// The empty operation is the first that starts an instance.
func (a *App) Offer(process, operation string) (Offer, error) {
	var choices []string
	for _, o := range a.Offers() {
		if !engine.Named(o.Program.Name.String(), process) {
			continue
		}
		if operation == "" || operation == o.Operation {
			return o, nil
		}
		choices = append(choices, o.Operation)
	}
	if choices == nil {
		return Offer{}, fmt.Errorf("%w: no process named %.200q is served", ErrBadRequest, process)
	}
	return Offer{}, fmt.Errorf("%w: there is no operation %.200q: choose one of %s", ErrBadRequest, operation, strings.Join(choices, ", "))
}

// Sample returns a request to edit: an envelope or, for a flow, JSON.
func (o Offer) Sample() ([]byte, error) {
	if f := flow.Of(o.Program); f != nil {
		return json.MarshalIndent(maps.Collect(f.Sample().All()), "", "  ")
	}
	operation := o.service.routes[o.Operation][0].Operation
	return o.service.port.FormatRequest(operation, jsonmap.Sample(operation.Input))
}

// NeedsMessage reports whether the operation refuses an empty request.
func (o Offer) NeedsMessage() bool {
	if flow.Of(o.Program) != nil {
		return false
	}
	_, err := o.app.options.messageLimits().ReadRequest([]*soap.Port{o.service.port}, o.Operation, "", nil)
	return err != nil
}

// Receipt is what came of an operator's request.
type Receipt struct {
	Instance string `json:"instance,omitempty" doc:"The instance that it started, if it started one."`
	Reply    string `json:"reply,omitempty" doc:"The body of the reply or fault or, for a flow, JSON. It is masked if the process masks any variable."`
	Fault    string `json:"fault,omitempty" doc:"As {namespace}name."`
	Pending  bool   `json:"pending,omitempty" doc:"It was accepted, and its reply was not waited for."`
}

// Submit sends a request in the form of [Offer.Sample], or a bare body, with the
// authority of an operator. It waits for the reply for a short while, or not at all
// if it starts an instance under a debugger, which may be nil.
func (o Offer) Submit(text []byte, debug *vm.Debug) (r Receipt, err error) {
	ctx, stop := context.WithTimeout(context.Background(), config.ReplyPatience)
	defer stop()
	ctx = engine.Watching(ctx, &engine.Watch{Debug: debug, Started: func(id string) {
		if r.Instance = id; debug != nil {
			stop()
		}
	}})
	send := o.sendMessage
	if flow.Of(o.Program) != nil {
		send = o.startFlow
	}
	reply, err := send(ctx, text)
	masks := func(p *engine.Process) bool { return p.Program == o.Program && p.Program.Declares(p.Masked) }
	if r.Reply = string(bytes.TrimSpace(reply)); r.Reply != "" && slices.ContainsFunc(o.app.engine.Processes(), masks) {
		r.Reply = vm.Mask
	}
	if f, ok := errors.AsType[*value.Fault](err); ok {
		r.Fault, err = f.Name.String(), nil
	} else if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, engine.ErrTimeout) {
		r.Pending, err = true, nil
	} else if errors.Is(err, engine.ErrUnroutable) || errors.Is(err, flow.ErrBadData) {
		err = fmt.Errorf("%w: %w", ErrBadRequest, err)
	}
	return r, err
}

func (o Offer) sendMessage(ctx context.Context, text []byte) ([]byte, error) {
	if len(bytes.TrimSpace(text)) == 0 && o.NeedsMessage() {
		return nil, fmt.Errorf("%w: the message is empty, and operation %q of %s needs one", ErrBadRequest, o.Operation, o.Program.Name.Local)
	}
	r, err := o.app.options.messageLimits().ReadRequest([]*soap.Port{o.service.port}, o.Operation, "request", text)
	if err == nil {
		err = o.app.validateRequest(o.service, r.Operation, r.Message)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBadRequest, err)
	}
	return o.app.Send(ctx, &Request{Request: r, routes: o.service.routes[o.Operation]})
}

func (o Offer) startFlow(ctx context.Context, text []byte) ([]byte, error) {
	data, err := rest.ParseData("request", text)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBadRequest, err)
	}
	v, err := o.app.StartFlow(ctx, o.Program.Name.Local, data, "")
	if err != nil {
		return nil, err
	}
	var reply bytes.Buffer
	err = rest.WriteView(&reply, v)
	return reply.Bytes(), err
}
