package operator

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/diagram"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// Breakpoint says where the debugger stops an instance.
type Breakpoint struct {
	At        string    `json:"at,omitempty" enum:"activity,guard,call,fault,join" doc:"Before an activity or state (the default), before a guard, before a call leaves, at a fault, or at an unsatisfied join."`
	Activity  Reference `json:"activity,omitempty" doc:"Its name or activityId. If left out, any."`
	Condition string    `json:"condition,omitempty" doc:"An XPath expression that must hold there."`
}

// Reference is the name or the number of an activity.
type Reference string

// UnmarshalJSON takes a string or a number.
func (r *Reference) UnmarshalJSON(text []byte) error {
	var n json.Number
	if text[0] != '"' && json.Unmarshal(text, &n) == nil {
		*r = Reference(n)
		return nil
	}
	return json.Unmarshal(text, (*string)(r))
}

var points = [...]string{vm.AtActivity: "activity", vm.AtGuard: "guard", vm.AtCall: "call", vm.AtFault: "fault", vm.AtJoin: "join"}

func breakpointOf(b vm.Breakpoint) Breakpoint {
	out := Breakpoint{At: points[b.At], Condition: b.Condition}
	if b.Activity != vm.AnyActivity {
		out.Activity = Reference(strconv.Itoa(b.Activity))
	}
	return out
}

// Debug returns the input that gives an instance of a program some breakpoints in
// place of those that it has. A name stands for every activity that has it.
func Debug(p *vm.Program, breakpoints []Breakpoint) (*vm.Debug, error) {
	var resolved []vm.Breakpoint
	d := diagram.Of(p)
	for _, b := range breakpoints {
		at := slices.Index(points[:], cmp.Or(b.At, points[vm.AtActivity]))
		if at < 0 {
			return nil, invalidf("a breakpoint cannot be at %.50q: choose one of %s", b.At, strings.Join(points[:], ", "))
		}
		if b.Condition = strings.TrimSpace(b.Condition); b.Condition != "" {
			if err := checkExpression(p, b.Condition); err != nil {
				return nil, err
			}
		}
		numbers, err := places(d, vm.Point(at), string(b.Activity))
		if err != nil {
			return nil, err
		}
		for _, n := range numbers {
			if one := (vm.Breakpoint{At: vm.Point(at), Activity: n, Condition: b.Condition}); !slices.Contains(resolved, one) {
				resolved = append(resolved, one)
			}
			if len(resolved) > config.MaxBreakpoints {
				return nil, invalidf("an instance can have no more than %d breakpoints", config.MaxBreakpoints)
			}
		}
	}
	return &vm.Debug{Breakpoints: resolved}, nil
}

// places returns the numbers of the activities that a name or number stands for.
func places(d *diagram.Diagram, at vm.Point, name string) (numbers []int, err error) {
	if name == "" {
		return []int{vm.AnyActivity}, nil
	}
	err = invalidf("the process has no activity with the name or id %.200q", name)
	for _, a := range d.Activities {
		switch {
		case a.Name != name && strconv.Itoa(a.Number) != name:
		case CanStop(a, points[at]):
			numbers = append(numbers, a.Number)
		default:
			err = invalidf("%s has no point of the kind %q to stop at", a, points[at])
		}
	}
	if numbers == nil {
		return nil, err
	}
	return numbers, nil
}

// CanStop reports whether a kind of breakpoint could ever be hit at an activity.
func CanStop(a *diagram.Activity, at string) bool {
	switch {
	case a.Kind == "transition" || a.Number == 0:
		return false
	case at == points[vm.AtGuard]:
		return len(a.Guards) > 0
	case at == points[vm.AtJoin]:
		return len(a.Inputs) > 0
	case at == points[vm.AtCall]:
		return a.Kind == "invoke" || a.Action
	case at == points[vm.AtFault]:
		return a.Kind != "state"
	}
	return true
}

func checkExpression(p *vm.Program, text string) error {
	if len(text) > config.MaxExpression {
		return invalidf("the expression is over the limit of %d bytes", config.MaxExpression)
	}
	if err := p.Language.Check(text); err != nil {
		return invalidf("%.200q is not XPath: %w", text, err)
	}
	return nil
}

// SetBreakpoints replaces those of an instance. With none it is no longer debugged.
func (o Operator) SetBreakpoints(ctx context.Context, id string, breakpoints []Breakpoint) (Debugging, error) {
	p, err := o.engine.VersionOf(ctx, id)
	if err != nil {
		return Debugging{}, classify(err)
	}
	input, err := Debug(p.Program, breakpoints)
	if err != nil {
		return Debugging{}, err
	}
	return o.steer(ctx, id, input, "the instance has ended")
}

// Question is an expression to evaluate.
type Question struct {
	Expression string `query:"expression" required:"true" doc:"XPath, as the process would write it. In BPEL, $name may also be a link."`
	Run        uint64 `query:"runId" doc:"The run of the activity where it is asked. By default the one that is stopped, or else the oldest branch."`
}

// Result is the value of an expression.
type Result struct {
	Type  string   `json:"type" doc:"Its XPath type."`
	Value string   `json:"value" doc:"As string() would give it."`
	Count int      `json:"count,omitempty" doc:"How many nodes it selects."`
	Nodes []string `json:"nodes,omitempty" doc:"The first of those, elements as XML."`
}

// Evaluate evaluates an expression in an instance, paused or not, and changes nothing.
func (o Operator) Evaluate(ctx context.Context, id string, q Question) (Result, error) {
	var v xpath.Value
	var failure error
	err := o.engine.Examine(ctx, id, func(p *engine.Process, s *vm.State) {
		if failure = checkExpression(p.Program, q.Expression); failure != nil {
			return
		}
		evaluate := func(x *vm.Execution) { v, failure = p.Program.Language.Evaluate(x, q.Expression) }
		if err := s.Within(o.engine.ProbeEnv(p, id), q.Run, evaluate); err != nil {
			failure = err
		}
	})
	switch {
	case err != nil:
		return Result{}, classify(err)
	case failure != nil:
		return Result{}, &mistake{ErrInvalid, failure}
	}
	r := Result{Type: v.Type().String(), Value: v.String(), Count: len(v.Nodes())}
	for _, at := range v.Nodes()[:min(r.Count, config.MaxPendingShown)] {
		text := at.Node().Text
		if at.Node().Kind() == tree.ElementNode {
			text = at.Node().String
		}
		r.Nodes = append(r.Nodes, text())
	}
	return r, nil
}
