package ode

import (
	"cmp"
	"context"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/operator"
	"github.com/tutti/tutti/internal/xml/tree"
)

// A scope is a run of one that has not ended, or the root of any instance.
type scope struct {
	iid, name, status string
	model             int
	// run is 0 for the root.
	run uint64
}

// runShift makes one number of a scope's run and its instance, as ODE's siid is.
const runShift = 44

func (s scope) siid() string {
	n, _ := new(big.Int).SetString(s.iid, 10)
	return n.Add(n, new(big.Int).Lsh(new(big.Int).SetUint64(s.run), runShift)).String()
}

func (s scope) ref(local string) *tree.Node {
	return element(local, attr("siid", s.siid()), attr("name", s.name), attr("modelId", strconv.Itoa(s.model)), attr("status", s.status))
}

func rootScope(in operator.Instance) scope {
	_, local := splitName(in.Process)
	status := map[string]string{"faulted": "FAULTED", "completed": "COMPLETED", "terminated": "COMPLETED"}[in.Status]
	return scope{iid: instance{Instance: in}.iid(), name: "__PROCESS_SCOPE:" + local, status: cmp.Or(status, "ACTIVE")}
}

// A scopeView is the description of an instance, as seen from one of its scopes.
type scopeView struct {
	operator.Description
	scope
	// around has the scope that each run is, or else lies in.
	around   map[uint64]scope
	failures []operator.Failure
}

func (s *server) view(ctx context.Context, siid string) (*scopeView, error) {
	missing := &exception{"InvalidRequestException", fmt.Sprintf("ScopeNotFoundException: no scope that is running has the id %.100q", siid)}
	n, ok := new(big.Int).SetString(siid[:min(len(siid), 40)], 10)
	if !ok || n.Sign() < 0 {
		return nil, missing
	}
	run, iid := new(big.Int).DivMod(n, big.NewInt(1<<runShift), new(big.Int))
	id, err := s.id(ctx, iid.String())
	if err != nil {
		return nil, err
	}
	d, err := s.operator.Describe(ctx, id)
	if err != nil {
		return nil, err
	}
	root := rootScope(d.Instance)
	v := &scopeView{Description: d, scope: root, around: map[uint64]scope{0: root}}
	for _, x := range d.Executions {
		if v.around[x.Run] = v.around[x.Parent]; x.Kind == "scope" && x.Parent != 0 {
			v.around[x.Run] = scope{root.iid, x.Name, "ACTIVE", x.ID, x.Run}
		}
	}
	// The run may have ended, or be that of an activity that is no scope.
	if v.scope, ok = v.around[run.Uint64()]; !ok || v.siid() != n.String() {
		return nil, missing
	}
	if !slices.Contains([]string{"completed", "faulted", "terminated"}, d.Status) {
		v.failures, err = s.operator.FailuresOf(ctx, id)
	}
	return v, err
}

// holds reports whether a run is the scope, or lies in it and in no other.
func (v *scopeView) holds(run uint64) bool { return v.around[run].run == v.run }

func (s *server) getScopeInfo(ctx context.Context, args arguments) (*tree.Node, error) {
	v, err := s.view(ctx, args.text(0))
	if err != nil {
		return nil, err
	}
	active, err := s.lastActive(ctx, v.Instance)
	var parent, listed *tree.Node
	var children, activities, variables, sets []*tree.Node
	for _, x := range v.Executions {
		switch own := v.around[x.Run]; {
		case x.Parent == 0:
		case x.Run == v.run:
			parent = v.around[x.Parent].ref("parent-scope-ref")
		case v.holds(x.Parent):
			if own.run == x.Run {
				children = append(children, own.ref("child-ref"))
			}
			activities = append(activities, v.activityInfo(x, moment("dt-failure", active)))
		}
	}
	if len(args) > 1 && (args[1] == nil || args.boolean(1)) {
		listed = element("activities", activities...)
	}
	for _, variable := range v.Variables {
		if v.holds(variable.Run) {
			variables = append(variables, v.variableRef("variable-ref", variable.Name))
		}
	}
	own := slices.DeleteFunc(v.Correlations, func(c operator.Correlation) bool { return !v.holds(c.Run) })
	for len(own) > 0 {
		n := 1
		for n < len(own) && own[n].Set == own[0].Set {
			n++
		}
		sets = append(sets, element("correlation-set", append(correlations(own[:n]), attr("name", own[0].Set), attr("csetid", own[0].Set))...))
		own = own[n:]
	}
	return result(element("scope-info",
		leaf("siid", v.siid()), leaf("name", v.name), leaf("status", v.status), parent, element("children", children...),
		listed, element("variables", variables...), element("correlation-sets", sets...), element("endpoints"),
	)), err
}

func (v *scopeView) activityInfo(x operator.Execution, when *tree.Node) *tree.Node {
	status := "STARTED"
	var failure *tree.Node
	if i := slices.IndexFunc(v.failures, func(f operator.Failure) bool { return f.Run == x.Run }); i >= 0 {
		failed := v.failures[i]
		status, failure = "FAILURE", element("failure", when,
			leaf("retries", strconv.Itoa(max(0, failed.Attempts-1))), leaf("reason", failed.Reason), leaf("actions", "retry cancel fault"))
	}
	return element("activity-info", leaf("name", x.Name), leaf("type", "O"+strings.ToUpper(x.Kind[:1])+x.Kind[1:]),
		leaf("aiid", strconv.FormatUint(x.Run, 10)), leaf("status", status), v.ref("scope"), failure)
}

func (v *scopeView) variableRef(local, name string) *tree.Node {
	return element(local, attr("iid", v.iid), attr("siid", v.siid()), attr("name", name))
}

func (s *server) getVariableInfo(ctx context.Context, args arguments) (*tree.Node, error) {
	v, err := s.view(ctx, args.text(0))
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(v.Variables, func(variable operator.Variable) bool { return variable.Name == args.text(1) && v.holds(variable.Run) })
	if i < 0 {
		return nil, invalidf("the scope has no variable %.100q", args.text(1))
	}
	variable, err := s.operator.Variable(ctx, v.ID, args.text(1), v.Variables[i].Run)
	if err != nil {
		return nil, err
	}
	var value *tree.Node
	if variable.Value != nil {
		value = leaf("value", *variable.Value)
		if slices.Contains([]event.DataType{event.Message, event.Element, event.ComplexType}, variable.Type) {
			if doc, err := tree.Parse("", []byte(*variable.Value), tree.Options{}); err == nil { // A masked one is text.
				value = element("value", doc.Root())
			}
		}
	}
	return result(element("variable-info", v.variableRef("self", variable.Name), value)), nil
}
