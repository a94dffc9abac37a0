package tutti_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/binding"
	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/value"
)

func site(f binding.HandlerFunc) tutti.Option {
	return tutti.WithBinding(binding.Binding{PortType: labName("Site"), Handler: f})
}

func TestWhatAHandlerDoesWrongIsAFaultOfThatCall(t *testing.T) {
	catch := func(attributes, text string) string {
		return `<catch ` + attributes + `><assign><copy><from>` + text + `</from><to variable="out" part="body"/></copy></assign></catch>`
	}
	handlers := `<scope><faultHandlers>` + catch(`faultName="l:closed" faultVariable="f" faultMessageType="l:note"`, `concat('closed: ', $f.body)`) +
		catch(`faultName="l:odd"`, `'undeclared'`) + `</faultHandlers>` + visit + `</scope>`
	e := open(t, tutti.WithProcesses(lab(handlers, "")), site(func(_ context.Context, call binding.Call) (value.Message, error) {
		switch call.Request.Parts[0].Text() {
		case "error":
			return value.Message{}, errors.New("no luck")
		case "panic":
			panic("no nerve")
		case "exit":
			runtime.Goexit()
		case "declared":
			return value.Message{}, fmt.Errorf("wrapped: %w", &value.Fault{Name: labName("closed"), Data: note("till Monday")})
		case "undeclared":
			return value.Message{}, &value.Fault{Name: labName("odd")}
		case "nothing":
			return value.Message{}, nil
		case "another element":
			return value.NewMessage(value.Leaf(labName("memo"), "")), nil
		}
		return call.Request, nil
	}))
	const failure = "{urn:tutti:bpel:1}partnerFailure: partner site: "
	for text, want := range map[string]string{
		"error":           failure + "no luck",
		"panic":           failure + "panic while calling a partner: no nerve",
		"exit":            failure + "its goroutine exited",
		"declared":        "closed: till Monday",
		"undeclared":      "undeclared",
		"nothing":         failure + "the reply to visit is invalid: message note is nil or empty",
		"another element": failure + `the reply to visit is invalid: part "body" of message note is element {urn:lab}note, not {urn:lab}memo`,
	} {
		if got, next := run(t, e, text), run(t, e, "well"); got != want || next != "well" {
			t.Errorf("%s: got %q and then %q; want %q", text, got, next, want)
		}
	}
}

func TestHandlersContextHasAStableIDAndEnds(t *testing.T) {
	testenv.Bubble(t, func(t *testing.T) {
		attempts := make(chan string, 3)
		waits := site(func(ctx context.Context, _ binding.Call) (value.Message, error) {
			derived, cancel := context.WithCancel(ctx)
			defer cancel()
			began := time.Now()
			<-derived.Done()
			attempts <- fmt.Sprint(binding.CallID(ctx), " ", time.Since(began), " ", derived.Err())
			return value.Message{}, derived.Err()
		})
		e := open(t, waits, withYAML(t, "partners: {timeout: 5s, retries: 1, backoff: 1s}"), tutti.WithProcesses(lab(
			`<scope><faultHandlers><catchAll><empty/></catchAll></faultHandlers>
				<flow>`+visit+`<sequence><wait><for>'PT8S'</for></wait><throw faultName="l:late"/></sequence></flow></scope>`, "")))
		run(t, e, "")
		first, second := <-attempts, <-attempts
		id, _, _ := strings.Cut(first, " ")
		if !strings.HasPrefix(id, "urn:tutti:call:") || first != id+" 5s context deadline exceeded" || second != id+" 2s context canceled" {
			t.Errorf("got %q and %q", first, second)
		}
	})
}

func TestHandlerThatHangsHoldsNoCaller(t *testing.T) {
	testenv.Bubble(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		e := open(t, tutti.WithProcesses(lab(visit, "")), withYAML(t, "partners: {timeout: 5s}"),
			site(func(context.Context, binding.Call) (value.Message, error) {
				<-release
				return note("late"), nil
			}))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := e.Call(ctx, "Lab", "run", note("")); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		if got := run(t, e, ""); !strings.HasSuffix(got, "it did not answer within the limit of 5s") {
			t.Error(got)
		}
	})
}

func TestWSIFBindingPicksTheClassAndMethod(t *testing.T) {
	process := tutti.WithProcesses(lab(visit, `<binding name="Java" type="l:Site"><java:binding/>
		<operation name="visit"><java:operation methodName="dropBy"/><input/><output/></operation></binding>
		<service name="Sites"><port name="java" binding="l:Java"><java:address className="com.example.Museum"/></port></service>`))
	class := func(name string) tutti.Option {
		return tutti.WithBinding(binding.Binding{Class: name, Handler: binding.HandlerFunc(func(_ context.Context, call binding.Call) (value.Message, error) {
			return note(name + "." + call.Method), nil
		})})
	}
	if got := run(t, open(t, process, class("com.example.Museum"), class("com.example.Zoo")), ""); got != "com.example.Museum.dropBy" {
		t.Error(got)
	}
	if got := run(t, open(t, process, class("com.example.Zoo")), ""); !strings.HasSuffix(got, "no Go binding is registered for class com.example.Museum") {
		t.Error(got)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	e := open(t, tutti.WithProcesses(lab("", "")))
	for want, call := range map[string]struct {
		process, operation string
		request            value.Message
	}{
		`no process is deployed as "Lob": choose one of Lab`:   {"Lob", "run", note("")},
		`does not receive operation "walk": choose one of run`: {"{urn:lab}Lab", "walk", note("")},
		"parts of message note is 1, not 2":                    {"Lab", "run", value.NewMessage(nil, nil)},
		"message note is nil or empty":                         {"Lab", "Lab/run", value.Message{}},
		`part "body" of message note is nil`:                   {"Lab", "run", value.NewMessage(nil)},
	} {
		if _, err := e.Call(t.Context(), call.process, call.operation, call.request); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %s", err, want)
		}
	}
	if err := e.Deploy(t.Context(), lab(`<invoke partnerLink="sight" operation="visit"/>`, "")); err == nil || !strings.HasPrefix(err.Error(), "lab.bpel:13:") {
		t.Errorf("got %v", err)
	}
	if _, err := tutti.Open(t.Context(), tutti.WithBinding(binding.Binding{Link: "site"})); err == nil {
		t.Error("a binding with no handler was taken")
	}
	if err := e.Close(t.Context()); err != nil {
		t.Fatal(err)
	}
	if _, err := e.Call(t.Context(), "Lab", "run", note("")); !errors.Is(err, tutti.ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func TestDeployAfterCloseIsRefused(t *testing.T) {
	files := lab(`<empty/>`, "")
	for name, options := range map[string][]tutti.Option{
		"new":       nil,
		"unchanged": {tutti.WithProcesses(files)},
		"stored":    {tutti.WithData(t.TempDir())},
	} {
		e, err := tutti.Open(t.Context(), options...)
		if err != nil {
			t.Fatal(err)
		}
		if err := e.Close(t.Context()); err != nil {
			t.Fatal(err)
		}
		if err := e.Deploy(t.Context(), files); !errors.Is(err, tutti.ErrClosed) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
