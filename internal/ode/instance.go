package ode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/operator"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/wire/auth"
	"github.com/tutti/tutti/internal/xml/tree"
)

func statusName(s vm.Status) string { return statusNamed(s.String()) }

func statusNamed(status string) string {
	return cmp.Or(map[string]string{"running": "ACTIVE", "faulted": "FAILED"}[status], strings.ToUpper(status))
}

// An instance is known to ODE's clients by the number that its id begins with.
type instance struct {
	operator.Instance
	process process
	// active is when it last did something, as far as that has been looked up.
	active time.Time
}

func (in instance) iid() string {
	number, _, _ := strings.Cut(in.ID, "-")
	return number
}

func (in instance) status() string {
	if in.Stuck {
		return "ERROR"
	}
	return statusNamed(in.Status)
}

func (in instance) field(key string) field {
	switch key {
	case "iid":
		number, _ := strconv.ParseInt(in.iid(), 10, 64) // The engine wrote it.
		return field{text: in.iid(), number: number}
	case "status":
		return field{text: in.status()}
	case "started":
		return field{at: in.Started}
	case "last-active":
		return field{at: in.active}
	}
	return in.process.field(key)
}

func (s *server) instanceManagement() map[string]operation {
	list := func(whole bool) func(context.Context, arguments) (*tree.Node, error) {
		return func(ctx context.Context, args arguments) (*tree.Node, error) {
			args = append(make(arguments, 3-len(args)), args...)
			return s.listInstances(ctx, args.text(0), args.text(1), args.text(2), whole)
		}
	}
	act := func(a operator.Action) operation {
		return operation{"iid", auth.FullAccess, func(ctx context.Context, args arguments) (*tree.Node, error) {
			return s.act(ctx, args.text(0), func(id string) error {
				_, err := s.operator.Do(ctx, a, id)
				return err
			})
		}}
	}
	return map[string]operation{
		"listInstances":             {"filter order limit", auth.ReadAccess, list(true)},
		"listInstancesSummary":      {"filter order limit", auth.ReadAccess, list(false)},
		"listAllInstances":          {"", auth.ReadAccess, list(true)},
		"listAllInstancesWithLimit": {"payload", auth.ReadAccess, list(true)},
		"getInstanceInfo": {"iid", auth.ReadAccess, func(ctx context.Context, args arguments) (*tree.Node, error) {
			return s.act(ctx, args.text(0), func(string) error { return nil })
		}},
		"suspend": act(operator.Suspend()), "resume": act(operator.Resume()), "terminate": act(operator.Terminate("")),
		"recoverActivity":          {"iid aid action", auth.FullAccess, s.recoverActivity},
		"delete":                   {"filter", auth.FullAccess, s.delete},
		"getScopeInfo":             {"siid", auth.ReadAccess, s.getScopeInfo},
		"getScopeInfoWithActivity": {"sid activityInfo", auth.ReadAccess, s.getScopeInfo},
		"getVariableInfo":          {"sid varName", auth.ReadAccess, s.getVariableInfo},
	}
}

// id returns that of an instance, which is given by its number or its whole id.
func (s *server) id(ctx context.Context, iid string) (string, error) {
	number, err := strconv.ParseInt(iid, 10, 64)
	if err != nil {
		return iid, nil
	}
	return s.app.Engine().IDOf(ctx, number)
}

// act does something to an instance, and returns what it then is.
func (s *server) act(ctx context.Context, iid string, do func(id string) error) (*tree.Node, error) {
	id, err := s.id(ctx, iid)
	if err == nil {
		err = do(id)
	}
	if err != nil {
		return nil, err
	}
	found, errFound := s.operator.Instance(ctx, id)
	versions, err := s.versions(ctx)
	if err := cmp.Or(errFound, err); err != nil {
		return nil, err
	}
	info, err := s.instanceInfo(ctx, instance{Instance: found, process: versions[found.Version]}, true)
	if err != nil {
		return nil, err
	}
	return result(info), nil
}

// versions returns, by hash, every version that an instance can be of.
func (s *server) versions(ctx context.Context) (map[string]process, error) {
	all, err := s.app.Engine().Versions(ctx)
	byHash := map[string]process{}
	for _, v := range all {
		byHash[v.Hash] = process{v}
	}
	return byHash, err
}

func (s *server) recoverActivity(ctx context.Context, args arguments) (*tree.Node, error) {
	raise, _ := operator.Fault("") // It needs no name.
	action, known := map[string]operator.Action{"retry": operator.Retry(), "cancel": operator.Skip(), "fault": raise}[args.text(2)]
	if !known {
		return nil, invalidf("the action is retry, cancel or fault, not %.100q", args.text(2))
	}
	return s.act(ctx, args.text(0), func(id string) error {
		failures, err := s.operator.FailuresOf(ctx, id)
		if err != nil {
			return err
		}
		for _, f := range failures {
			if strconv.FormatUint(f.Run, 10) == args.text(1) {
				_, err := s.operator.Do(ctx, action, f.ID)
				return err
			}
		}
		return invalidf("no activity with the aiid %.100q awaits recovery; getScopeInfoWithActivity lists those that do", args.text(1))
	})
}

// search visits the instances that pass a filter, the newest first, until visit
// returns false. With active it looks up when each last did something.
func (s *server) search(ctx context.Context, terms []term, active bool, visit func(instance) bool) error {
	versions, err := s.versions(ctx)
	if err != nil {
		return err
	}
	var properties []operator.Filter
	for _, t := range terms {
		if active = active || t.key == "last-active"; t.key[0] == '$' {
			properties = append(properties, operator.Filter{Property: t.key[1:] + ":" + t.value})
		}
	}
	var filter operator.Filter
	matches := map[string]int{} // how many of the properties but the first an instance has
	for i, f := range properties {
		if i == 0 {
			filter = f
		} else if err := s.operator.Each(ctx, f, func(in operator.Instance) bool { matches[in.ID]++; return true }); err != nil {
			return err
		}
	}
	filter.Status = statusesFor(terms)
	errEach := s.operator.Each(ctx, filter, func(found operator.Instance) bool {
		in := instance{Instance: found, process: versions[found.Version]}
		if active {
			in.active, err = s.lastActive(ctx, found)
		}
		return err == nil && (matches[in.ID] < len(properties)-1 || !passes(in, terms) || visit(in))
	})
	return cmp.Or(err, errEach)
}

// statusesFor lets the store pass over the instances of other statuses.
func statusesFor(terms []term) string {
	var admitted []string
	for _, status := range [...]vm.Status{vm.Running, vm.Suspended, vm.Completed, vm.Faulted, vm.Terminated} {
		if !slices.ContainsFunc(terms, func(t term) bool {
			return t.key == "status" && !t.holds(field{text: statusName(status)}) && (status.Ended() || !t.holds(field{text: "ERROR"}))
		}) {
			admitted = append(admitted, status.String())
		}
	}
	return strings.Join(admitted, ",")
}

func (s *server) lastActive(ctx context.Context, in operator.Instance) (time.Time, error) {
	if !in.Ended.IsZero() {
		return in.Ended, nil
	}
	latest, err := s.operator.Events(ctx, in.ID, true, operator.Paging{Limit: 1})
	if len(latest.Items) > 0 {
		return latest.Items[0].Time, nil
	}
	if errors.Is(err, operator.ErrNotFound) || errors.Is(err, operator.ErrConflict) {
		err = nil
	}
	return in.Started, err
}

func parseInstanceFilter(text string) ([]term, string, error) {
	return parseFilter(text, time.Now(), "iid", "pid", "status", "name", "namespace", "started", "last-active", "$")
}

func (s *server) listInstances(ctx context.Context, filter, order, most string, whole bool) (*tree.Node, error) {
	terms, _, errFilter := parseInstanceFilter(filter)
	compare, errOrder := parseOrder[instance](order, "iid", "pid", "name", "namespace", "version", "status", "started", "last-active", "deployed")
	limit, err := strconv.ParseUint(cmp.Or(most, "0"), 10, 31)
	if err != nil {
		err = invalidf("the limit is a whole number, not %.100q", most)
	}
	if err := cmp.Or(errFilter, errOrder, err); err != nil {
		return nil, err
	}
	keep := min(cmp.Or(int(limit), config.MaxPageSize+1), config.MaxPageSize+1)
	var found []instance
	trim := func() {
		slices.SortStableFunc(found, compare)
		found = found[:min(len(found), keep)]
	}
	err = s.search(ctx, terms, strings.Contains(order, "last-active"), func(in instance) bool {
		if found = append(found, in); len(found) == 2*keep {
			trim()
		}
		return order != "" || len(found) < keep
	})
	if trim(); err == nil && len(found) > config.MaxPageSize {
		err = invalidf("more instances than the limit of %d pass the filter: narrow it, or give a limit", config.MaxPageSize)
	}
	var infos []*tree.Node
	for i := 0; err == nil && i < len(found); i++ {
		var info *tree.Node
		if info, err = s.instanceInfo(ctx, found[i], whole); errors.Is(err, operator.ErrNotFound) {
			err = nil // It has just been erased.
		}
		infos = append(infos, info)
	}
	return result(element("instance-info-list", infos...)), err
}

// delete terminates and erases instances. Unlike ODE, it takes no filter that
// it cannot read for one that selects all.
func (s *server) delete(ctx context.Context, args arguments) (*tree.Node, error) {
	terms, stray, err := parseInstanceFilter(args.text(0))
	if err != nil {
		return nil, err
	}
	if stray != "" || len(terms) == 0 {
		return nil, invalidf("the filter must be terms such as status=completed, not %.100q", stray)
	}
	var erased []*tree.Node
	errSearch := s.search(ctx, terms, false, func(in instance) bool {
		if _, err = s.operator.Do(ctx, operator.Terminate("the instance was deleted"), in.ID); err == nil {
			err = s.app.Engine().Erase(ctx, in.ID)
		}
		erased = append(erased, plain("element", tree.NewText(in.iid())))
		return err == nil
	})
	if err != nil {
		err = fmt.Errorf("after %d instances: %w", len(erased)-1, err)
	}
	return plain("list", erased...), cmp.Or(err, errSearch)
}

// instanceInfo leaves out, unless whole is set, what takes reading the state.
func (s *server) instanceInfo(ctx context.Context, in instance, whole bool) (*tree.Node, error) {
	active, err := s.lastActive(ctx, in.Instance)
	var properties, events, fault, failures *tree.Node
	if err == nil && whole {
		properties, err = s.correlationProperties(ctx, in.ID)
	}
	if err == nil && whole {
		events, err = s.eventInfo(ctx, in.ID, active)
	}
	if err != nil {
		return nil, err
	}
	if in.Fault != "" {
		fault = element("fault-info", qualified("name", in.Fault), leaf("explanation", in.Reason), leaf("line-number", "-1"), leaf("aiid", "-1"))
	}
	if in.Parked > 0 {
		failures = element("failures", moment("dt-failure", active), leaf("count", strconv.Itoa(in.Parked)))
	}
	return element("instance-info",
		leaf("iid", in.iid()), leaf("pid", in.process.pid()), qualified("process-name", in.Process),
		rootScope(in.Instance).ref("root-scope"), leaf("status", in.status()),
		moment("dt-started", in.Started), moment("dt-last-active", active), properties, events, fault, failures,
	), nil
}

func (s *server) correlationProperties(ctx context.Context, id string) (*tree.Node, error) {
	d, err := s.operator.Describe(ctx, id)
	if err != nil || len(d.Correlations) == 0 {
		return nil, err
	}
	return element("correlation-properties", correlations(d.Correlations)...), nil
}

func correlations(all []operator.Correlation) (nodes []*tree.Node) {
	for _, c := range all {
		nodes = append(nodes, withQName(c.Property, func(qname string) *tree.Node {
			return element("correlation-property", attr("csetid", c.Set), attr("propertyName", qname), tree.NewText(c.Value))
		}))
	}
	return nodes
}

// eventInfo counts up to one page of events, and returns nil if there are none.
func (s *server) eventInfo(ctx context.Context, id string, last time.Time) (*tree.Node, error) {
	page, err := s.operator.Events(ctx, id, false, operator.Paging{Limit: config.MaxPageSize})
	if errors.Is(err, operator.ErrConflict) || err == nil && len(page.Items) == 0 {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return element("event-info", leaf("count", strconv.Itoa(len(page.Items))), moment("first-dtime", page.Items[0].Time), moment("last-dtime", last)), nil
}
