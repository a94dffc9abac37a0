package operator

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/bpel/compile"
	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/wire/jsonmap"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// Call is a call that has no answer yet.
type Call struct {
	ID uint64 `json:"id"`
	Activity
	PartnerLink string `json:"partnerLink"`
	Operation   string `json:"operation"`
	Held        bool   `json:"held,omitempty" doc:"It has not left, and will not if it is answered first."`
	Request     string `json:"request" doc:"As a message variable is given. It is masked if the process masks any variable."`
	// Answers are samples to edit.
	Answers []Answer `json:"answers" doc:"A sample of its reply, and of each fault that its operation declares."`
}

// Answer is what an operator says in a partner's stead.
type Answer struct {
	Fault   string `json:"fault,omitempty" doc:"A fault of the operation by its name, or any as {namespace}name. If left out, it is a reply."`
	Message string `json:"message,omitempty" doc:"As a message variable is given; for a flow's own action, an element with a child for each field."`
}

func partNames(m *wsdl.Message) (names []string) {
	for _, p := range m.Parts {
		names = append(names, p.Name)
	}
	return names
}

func isAction(p *vm.Program, c *vm.Call) bool {
	f := flow.Of(p)
	return f != nil && f.Performs(c.Port)
}

func describeCall(p *engine.Process, c *vm.PendingCall) Call {
	out := Call{ID: c.ID, Activity: activityAt(c.Site), PartnerLink: c.Port.Link, Operation: c.Operation.Name, Held: isHeld(&c.OpenCall)}
	sample := func(m *wsdl.Message) string {
		if m == nil {
			return ""
		}
		return vm.Render(value.Of(jsonmap.Sample(m)), partNames(m))
	}
	if isAction(p.Program, &c.Call) {
		out.Request, out.Answers = vm.Render(flow.ActionArgument(c.Message), nil), []Answer{{Message: "<data/>"}}
	} else {
		out.Request, out.Answers = vm.Render(value.Of(c.Message), partNames(c.Operation.Input)), []Answer{{Message: sample(c.Operation.Output)}}
	}
	for _, f := range c.Operation.Faults {
		out.Answers = append(out.Answers, Answer{f.Name.Local, sample(f.Message)})
	}
	if p.Program.Declares(p.Masked) {
		out.Request = vm.Mask
	}
	return out
}

// isHeld reports whether it is the debugger that has set a call aside.
func isHeld(c *vm.OpenCall) bool { return c.Reason != "" && c.Failures == 0 }

// Answer ends a call as if its partner had answered. A paused instance takes the
// answer once it goes on.
func (o Operator) Answer(ctx context.Context, id string, call uint64, a Answer) (Debugging, error) {
	const refusal = "the instance has no such call that awaits an answer"
	var program *vm.Program
	var calls []vm.PendingCall
	err := o.engine.Examine(ctx, id, func(p *engine.Process, s *vm.State) { program, calls = p.Program, s.Probe(math.MaxInt).Calls })
	if err != nil {
		return Debugging{}, classify(err)
	}
	i := slices.IndexFunc(calls, func(c vm.PendingCall) bool { return c.ID == call })
	if i < 0 {
		return Debugging{}, &mistake{ErrConflict, errors.New(refusal)}
	}
	answer, err := a.read(program, &calls[i].Call)
	if err != nil {
		return Debugging{}, &mistake{ErrInvalid, err}
	}
	return o.steer(ctx, id, &vm.Impersonate{Answer: answer}, refusal)
}

func (a Answer) read(p *vm.Program, c *vm.Call) (answer vm.Answer, err error) {
	answer.Call = c.ID
	switch {
	case a.Fault != "":
		answer.Fault, err = a.fault(p, c.Operation)
	case isAction(p, c):
		var fields *tree.Document
		if fields, err = tree.Parse("message", []byte(cmp.Or(a.Message, "<data/>")), tree.Options{Charset: "utf-8"}); err == nil {
			answer.Message = flow.ActionAnswer(fields.Root())
		}
	case c.Operation.Output != nil:
		var v value.Value
		v, err = readMessage(p, c.Operation.Output, a.Message)
		answer.Message = v.Message()
	}
	return answer, err
}

func (a Answer) fault(p *vm.Program, o *wsdl.Operation) (f *value.Fault, err error) {
	f = &value.Fault{Reason: "an operator answered for the partner"}
	for _, declared := range o.Faults {
		if engine.Named(declared.Name.String(), a.Fault) {
			f.Name, f.Type = declared.Name, declared.Message.Name
			f.Data, err = readMessage(p, declared.Message, a.Message)
			return f, err
		}
	}
	undeclared, err := Fault(a.Fault)
	if err != nil {
		return nil, err
	}
	f.Name = *undeclared.fault
	return f, nil
}

// readMessage holds a text to the schema of a message, and wants every part.
func readMessage(p *vm.Program, m *wsdl.Message, text string) (value.Value, error) {
	parser := data.Parser{Variable: &data.Variable{Slot: &vm.Slot{Name: m.Name.Local, Parts: partNames(m)}, Message: m}}
	if f := flow.Of(p); f != nil {
		parser.Schemas = f.Interfaces.Schemas
	} else {
		parser.Schemas = compile.SyntaxOf(p).Definitions.Schemas
	}
	v, err := parser.Parse(value.Value{}, "", strings.TrimSpace(text))
	if err != nil {
		return v, err
	}
	for i, part := range v.Message().Parts {
		if !part.IsSet() {
			return v, invalidf("the message lacks its part %s", m.Parts[i].Name)
		}
	}
	return v, nil
}
