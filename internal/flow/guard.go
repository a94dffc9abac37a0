package flow

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// A guardKind compiles the element of a guard.
type guardKind func(c *compiler, m *machine, s source) test

type test func(x *vm.Execution) (bool, error)

type guard struct {
	source          source
	test            test
	onTrue, onFalse modifier
}

// A modifier is what a guard's answer does to the flow.
type modifier struct {
	effect effect
	target *state
}

type effect int

// The effects, in the order of modifierNames.
const (
	proceed effect = iota
	skipConditions
	skipAction
	skipAllActions
	changeState
	execAndChangeState
	abortProcess
)

func modifierNames() []string {
	return []string{
		"continue", "skipConditions", "skipAction", "skipAllActions",
		"changeState(state)", "execAndChangeState(state)", "abortProcess",
	}
}

// decide asks the guards of an action in order, until one says something other
// than continue or the debugger halts.
func decide(x *vm.Execution, a *action) (_ modifier, halted bool, _ error) {
	for i := int(x.Words[wordGuard]); i < len(a.guards); i++ {
		if x.Halt(vm.AtGuard, a.Number, i) {
			x.Words[wordGuard] = int64(i)
			return modifier{}, true, nil
		}
		g := &a.guards[i]
		holds, err := g.test(x)
		if err != nil {
			return modifier{}, false, g.source.blame(err)
		}
		verdict := g.onFalse
		if holds {
			verdict = g.onTrue
		}
		if verdict.effect != proceed {
			return verdict, false, nil
		}
	}
	return modifier{}, false, nil
}

func (c *compiler) guard(q *sequence, s source) guard {
	c.spelling(s, "onTrue", "onFalse", "implClass")
	g := guard{source: s, onTrue: c.modifier(q, s, "onTrue"), onFalse: c.modifier(q, s, "onFalse")}
	if kind := c.table.guards[c.class(s)]; kind != nil {
		g.test = kind(c, q.state.machine, s)
	} else {
		c.unknownTag(s, "guard", keys(c.table.guards))
	}
	return g
}

func (c *compiler) modifier(q *sequence, s source, attribute string) modifier {
	text := cmp.Or(s.attr(attribute), "continue")
	form := text
	name, argument, _ := strings.Cut(text, "(")
	argument, closed := strings.CutSuffix(argument, ")")
	if closed {
		form = tree.TrimSpace(name) + "(state)"
	}
	m := modifier{effect: effect(slices.Index(modifierNames(), form))}
	if m.effect < 0 {
		c.errorf(s, attribute, codeUnknownModifier, "unknown flow modifier %q%s", text, c.offer(form, modifierNames()))
		q.state.machine.broken = true
		return modifier{}
	}
	if !closed {
		return m
	}
	id := strings.Trim(tree.TrimSpace(argument), `'"`)
	if q.Role == roleExit && q.state.machine.byID[id] != nil {
		return modifier{} // the state is being left already
	}
	m.target = c.target(q.state, s, attribute, id)
	return m
}

func compileCondition(c *compiler, m *machine, s source) test {
	e := c.expr(m, s, "test")
	return e.holds
}

// compileExists holds if a field is there and is not empty.
func compileExists(c *compiler, m *machine, s source) test {
	p := c.path(s, "field")
	return func(x *vm.Execution) (bool, error) {
		n := m.data.read(x, p)
		return n != nil && n.Len() > 0, nil
	}
}

// compileCompare compares a field with a text or with another field: as numbers
// if both are numbers, and otherwise as text.
func compileCompare(c *compiler, m *machine, s source) test {
	c.spelling(s, "field", "operator", "value", "with")
	field, accepts := c.path(s, "field"), c.operator(s)
	literal, hasValue := s.Attr(tree.Name{Local: "value"})
	var other fieldPath
	if s.attr("with") != "" {
		other = c.path(s, "with")
	} else if !hasValue {
		c.required(s, "value")
	}
	return func(x *vm.Execution) (bool, error) {
		left, right := m.data.text(x, field), literal
		if other != nil {
			right = m.data.text(x, other)
		}
		order := strings.Compare(left, right)
		if a, b := xpath.ParseNumber(left), xpath.ParseNumber(right); !math.IsNaN(a) && !math.IsNaN(b) {
			order = cmp.Compare(a, b)
		}
		return accepts[order+1], nil
	}
}

// operator says whether a comparison holds for less, equal and greater.
func (c *compiler) operator(s source) [3]bool {
	switch name := s.attr("operator"); name {
	case "", "eq", "=":
		return [3]bool{false, true, false}
	case "ne", "!=":
		return [3]bool{true, false, true}
	case "lt", "<":
		return [3]bool{true, false, false}
	case "le", "<=":
		return [3]bool{true, true, false}
	case "gt", ">":
		return [3]bool{false, false, true}
	case "ge", ">=":
		return [3]bool{false, true, true}
	default:
		choices := []string{"eq", "ne", "lt", "le", "gt", "ge"}
		c.errorf(s, "operator", codeBadAttribute, "unknown operator %q%s", name, c.offer(name, choices))
		return [3]bool{}
	}
}

func goGuard(m *machine, build func() (Guard, error)) test {
	return func(x *vm.Execution) (holds bool, err error) {
		defer recoverAs(&err)
		g, err := build()
		if err != nil {
			return false, err
		}
		return g(Scope{
			Instance: x.Env().Instance,
			Data:     Record{m.data.record(x)},
			Event:    publicEvent(eventNode(*x.Get(m.handled))),
			Latest:   publicEvent(eventNode(*x.Get(m.latest))),
		})
	}
}

// recoverAs, when deferred, makes a panic in a user's code an error.
func recoverAs(err *error) {
	if p := recover(); p != nil {
		*err = fmt.Errorf("panic: %v", p)
	}
}
