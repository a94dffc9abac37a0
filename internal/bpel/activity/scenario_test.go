package activity_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/bpel/bpeltest"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/vm/vmtest"
)

// These write the XML of the scenarios.

func element(name, attrs string, content ...string) string {
	return "<" + name + " " + attrs + ">" + strings.Join(content, "") + "</" + name + ">"
}

func named(name string) string {
	if name == "" {
		return ""
	}
	return `name="` + name + `"`
}

func empty(name string, ends ...string) string { return element("empty", named(name), ends...) }
func sequence(content ...string) string        { return element("sequence", "", content...) }

func wait(name string, seconds int, ends ...string) string {
	return element("wait", named(name), strings.Join(ends, ""), fmt.Sprintf("<for>'PT%dS'</for>", seconds))
}

func throw(name string, ends ...string) string {
	return element("throw", `faultName="t:oops" `+named(name), ends...)
}

func set(variable, expr string) string {
	return `<assign><copy><from>` + expr + `</from><to variable="` + variable + `"/></copy></assign>`
}

func integer(name, initial string) string {
	return `<variables><variable name="` + name + `" type="xs:int"><from>` + initial + `</from></variable></variables>`
}

func linksOf(names string, each func(string) string) string {
	var b strings.Builder
	for name := range strings.FieldsSeq(names) {
		b.WriteString(each(name))
	}
	return b.String()
}

// flow declares the links, and suppresses join failures.
func flow(links string, content ...string) string {
	if links != "" {
		links = element("links", "", linksOf(links, func(l string) string { return `<link name="` + l + `"/>` }))
	}
	return element("flow", `suppressJoinFailure="yes"`, links, strings.Join(content, ""))
}

// sources takes each link as "name", "name:outcome" or "name?condition".
func sources(links string) string {
	return element("sources", "", linksOf(links, func(l string) string {
		if name, condition, ok := strings.Cut(l, "?"); ok {
			return element("source", `linkName="`+name+`"`, element("transitionCondition", "", condition))
		}
		if name, outcome, ok := strings.Cut(l, ":"); ok {
			return element("source", `linkName="`+name+`" tt:on="`+outcome+`"`)
		}
		return element("source", `linkName="`+l+`"`)
	}))
}

func targets(links string) string { return join("", "", links) }

func join(attrs, condition, links string) string {
	if condition != "" {
		condition = element("joinCondition", "", condition)
	}
	return element("targets", attrs, condition, linksOf(links, func(l string) string { return `<target linkName="` + l + `"/>` }))
}

// start starts a process that is loaded from its store before every step.
func start(t *testing.T, content ...string) *vmtest.Instance {
	t.Helper()
	in := vmtest.New(t, bpeltest.Compile(t, strings.Join(content, "")), vmtest.Options{Reload: true, Env: vm.Env{Level: event.LevelVariables}})
	in.Start()
	return in
}

// complete runs a process, which must complete.
func complete(t *testing.T, content ...string) *vmtest.Instance {
	t.Helper()
	in := start(t, content...)
	in.Advance(time.Hour)
	if status := in.State().Status(); status != vm.Completed {
		t.Fatalf("the instance is %s:\n%s", status, in.Trace())
	}
	return in
}

func expect(t *testing.T, in *vmtest.Instance, kind event.Type, want string) {
	t.Helper()
	if got := in.Timeline(kind); got != want {
		t.Errorf("%s: got %q, want %q", kind, got, want)
	}
}

func expectStarts(t *testing.T, in *vmtest.Instance, want string) {
	t.Helper()
	expect(t, in, event.ActivityStarted, want)
}
