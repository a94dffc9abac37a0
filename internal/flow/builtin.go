package flow

import (
	"fmt"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/datatype"
)

// check does nothing: it is there for its guards and its event.
type check struct{}

func compileCheck(*compiler, *action, source) behaviour { return check{} }

func (check) run(x *vm.Execution, a *action) vm.Next { return a.end(x, a.fireDone(x)) }

// compileFire makes a check with an event of its own choice instead of ok.
func compileFire(c *compiler, a *action, s source) behaviour {
	a.done = value.Text(a.qualified(c.required(s, "event")))
	if a.done.Text() == a.event(errorEvent) {
		return failure{}
	}
	return check{}
}

// failure fires error, which is to fail.
type failure struct{}

func (failure) run(x *vm.Execution, a *action) vm.Next { return a.end(x, a.fire(x, a.done)) }

// set writes the value of an expression to a field.
type set struct {
	path fieldPath
	// simple is the field, if it is a declared one at the top that holds text.
	simple *field
	value  *expr
}

func compileSet(c *compiler, a *action, s source) behaviour {
	b := &set{path: c.path(s, "field"), value: c.expr(a.machine, s, "value")}
	a.machine.data.expect(b.path)
	if len(b.path) == 1 {
		b.simple = a.machine.data.simple(b.path[0])
	}
	return b
}

func (b *set) run(x *vm.Execution, a *action) vm.Next {
	v, err := b.value.value(x)
	switch {
	case err != nil:
	case b.simple != nil && v.Kind() != value.ElementKind:
		err = stage(x, b.simple.slot, v)
	default:
		err = a.machine.data.write(x, b.path, nodeOf("value", v))
	}
	if settle(x, err) == nil {
		err = a.fireDone(x)
	}
	return a.end(x, err)
}

// timer fires expired after a time, unless its state is left first. If it runs
// again before then, it starts afresh.
type timer struct {
	action  *action
	tag     int
	expired value.Value
	// The duration is fixed, unless there is an expression for it.
	fixed    datatype.Duration
	computed *expr
}

func compileTimer(c *compiler, a *action, s source) behaviour {
	m := a.machine
	t := &timer{action: a, tag: len(m.timers), expired: value.Text(a.event("expired"))}
	m.timers = append(m.timers, t)
	text := c.required(s, "for")
	var err error
	switch t.fixed, err = datatype.ParseDuration(text); {
	case err == nil || text == "":
	case looksLiteral(m, text):
		c.errorf(s, "for", codeBadAttribute, "%q is not a duration, such as PT30S or P2D", text)
	default:
		t.computed = c.expr(m, s, "for")
	}
	return t
}

// looksLiteral reports whether text is more likely a duration with a slip in it,
// such as 30s or P30S, than an expression.
func looksLiteral(m *machine, text string) bool {
	if text[0] == 'P' && m.data.visible[text] == nil && len(text) > 1 {
		text = text[1:]
		if text[0] == 'T' && len(text) > 1 {
			text = text[1:]
		}
	}
	return '0' <= text[0] && text[0] <= '9'
}

func (t *timer) run(x *vm.Execution, a *action) vm.Next {
	duration := t.fixed
	if t.computed != nil {
		text, err := t.computed.text(x)
		if err != nil {
			return a.end(x, err)
		}
		if duration, err = datatype.ParseDuration(text); err != nil {
			return a.end(x, fmt.Errorf("%.80q is not a duration, such as PT30S or P2D", text))
		}
	}
	x.Frame(a.machine.Layout).ResetAlarm(t.tag, duration.AddTo(x.Env().Now))
	return a.end(x, a.fireDone(x))
}
