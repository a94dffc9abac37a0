package scenario

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// A partner is an operation that processes call, which a test names as
// link.operation or, for one process alone, as Process.link.operation.
type partner []endpoint

type endpoint struct {
	caller    *vm.Program
	port      *vm.Port
	operation *wsdl.Operation
}

func (e endpoint) isNamed(name string) bool {
	short := e.port.Link + "." + e.operation.Name
	return name == short || name == e.caller.Name.Local+"."+short
}

func (r *Rig) partner(name string) (partner, error) {
	var found partner
	var choices []string
	for _, p := range r.programs() {
		for _, port := range p.Ports {
			if f := flow.Of(p); port.Served || f != nil && f.Performs(port) {
				continue
			}
			for _, o := range port.Type.Operations {
				choices = append(choices, port.Link+"."+o.Name)
				if e := (endpoint{p, port, o}); e.isNamed(name) {
					found = append(found, e)
				}
			}
		}
	}
	if found == nil {
		slices.Sort(choices)
		return nil, fmt.Errorf("no process calls %q%s", name, config.Offer(name, slices.Compact(choices)))
	}
	return found, nil
}

func (p partner) gets(c Call) bool {
	return slices.ContainsFunc(p, func(e endpoint) bool { return e.port == c.Port && e.operation.Name == c.Operation.Name })
}

// A mockSpec is a mock as it is written.
type mockSpec struct {
	at, call, when, fault, fail config.YAML
	content                     content
	after                       time.Duration
	times                       int // or -1 for always
}

// A mock answers calls in one scenario.
type mock struct {
	mockSpec
	partner
	run *run
}

// newMock finds what is wrong with one before any process calls it, if it can.
func (r *run) newMock(spec mockSpec) (*mock, error) {
	p, err := r.partner(spec.call.Text())
	if err != nil {
		return nil, at(spec.call, err)
	}
	m := &mock{spec, p, r}
	for i := 0; i < len(p) && err == nil && !spec.content.hasExpressions(); i++ {
		_, err = m.respond(p[i].caller, p[i].operation, Scope{})
	}
	return m, err
}

func (m *mock) take(c Call) (answer engine.MockAnswer, taken bool, err error) {
	if m.times == 0 || !m.gets(c) {
		return answer, false, nil
	}
	s := m.run.scope(bodyOf(c.Message, c.Operation.Input))
	if m.when.IsSet() {
		if v, err := s.value(m.when.Text()); err != nil || !v.Bool() {
			return answer, false, at(m.when, err)
		}
	}
	m.times--
	answer, err = m.respond(c.Caller, c.Operation, s)
	return answer, true, err
}

func (m *mock) respond(caller *vm.Program, o *wsdl.Operation, s Scope) (answer engine.MockAnswer, err error) {
	answer.After = m.after
	defs := m.run.interfaces(caller)
	switch {
	case m.fail.IsSet():
		answer.Err = errors.New(m.fail.Text())
	case m.fault.IsSet():
		answer.Err, err = m.raise(defs, o, s)
	case o.Output != nil:
		answer.Message, err = m.content.message(m.at, defs, o.Output, s)
	case m.content.isSet():
		err = m.at.Errorf("operation %s is one-way, so it has no reply", o.Name)
	}
	return answer, err
}

func (m *mock) raise(defs *wsdl.Definitions, o *wsdl.Operation, s Scope) (fault *value.Fault, err error) {
	name, declared := m.fault.Text(), []string(nil)
	for _, f := range o.Faults {
		if declared = append(declared, f.Name.Local); !m.run.isName(name, f.Name) {
			continue
		}
		data, err := m.content.message(m.at, defs, f.Message, s)
		return &value.Fault{Name: f.Name, Data: value.Of(data), Type: f.Message.Name}, err
	}
	full, qualified := m.run.qualified(name)
	if !qualified {
		return nil, m.fault.Errorf("operation %s declares no fault %q%s; write any other as {namespace}name", o.Name, name, config.Offer(name, declared))
	}
	fault = &value.Fault{Name: full}
	if m.content.isSet() {
		n, err := m.content.element(s)
		if err != nil {
			return nil, err
		}
		fault.Data, fault.Type = value.Element(n), n.Name()
	}
	return fault, nil
}

// qualified reads a name that is written as {namespace}name or prefix:name.
func (r *run) qualified(text string) (name tree.Name, ok bool) {
	if rest, braced := strings.CutPrefix(text, "{"); braced {
		name.Space, name.Local, ok = strings.Cut(rest, "}")
		return name, ok
	}
	name, err := r.suite.namespaces.Resolve(text)
	return name, err == nil && strings.Contains(text, ":")
}

// isName reports whether a test's text stands for a name. A plain one does in any namespace.
func (r *run) isName(text string, name tree.Name) bool {
	full, qualified := r.qualified(text)
	return text == name.Local || qualified && full == name
}
