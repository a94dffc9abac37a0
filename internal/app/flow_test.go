package app_test

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/store/memory"
	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/vm"
)

const stepsFlow = `<processor id="steps" context="c">
	<state id="A" type="initial"><transitions><transition id="u.e1" targetState="B"/><transition id="u.slow" targetState="busy"/></transitions></state>
	<state id="B"><transitions><transition id="u.e2" targetState="end"/></transitions></state>
	<state id="busy">
		<entryActions><hold id="h"/></entryActions>
		<transitions><transition id="h.ok" targetState="B"/><transition id="h.error" targetState="end"/></transitions>
	</state>
	<state id="end" type="final" typeIdInfo="ok"/>
	<context id="c"><kColl><field id="n"/></kColl></context>
</processor>`

// A flowRig serves stepsFlow, whose action hold waits to be given its result.
type flowRig struct {
	*app.App
	t       *testing.T
	release chan error
}

type flowAnswer struct {
	Code                              int
	ID, State, Status, Outcome, Error string
	Events                            []string
	Data                              map[string]string
}

// withFlows runs a test with a store, and with none.
func withFlows(t *testing.T, test func(*testing.T, *flowRig)) {
	for name, open := range map[string]func() store.Store{
		"stored": func() store.Store { return memory.New() }, "in memory": func() store.Store { return nil },
	} {
		t.Run(name, func(t *testing.T) {
			testenv.Bubble(t, func(t *testing.T) { test(t, newFlowRig(t, open())) })
		})
	}
}

func newFlowRig(t *testing.T, s store.Store) *flowRig {
	r := &flowRig{t: t, release: make(chan error)}
	languages := deploy.Options{Flows: flow.NewTable()}
	languages.Flows.AddAction("hold", func(flow.Element) (flow.Action, error) {
		return func(ctx context.Context, _ *flow.Call) error {
			select {
			case err := <-r.release:
				return err
			case <-ctx.Done():
				return ctx.Err()
			}
		}, nil
	})
	definitions, findings := languages.Read(fstest.MapFS{"dseproc.xml": {Data: []byte(stepsFlow)}}, ".")
	r.App = app.New(app.Options{Store: s, Languages: languages, Logger: slog.New(slog.DiscardHandler)})
	t.Cleanup(func() {
		if err := r.Close(context.Background()); err != nil {
			t.Error(err)
		}
	})
	unserved, err := r.Deploy(t.Context(), definitions, false)
	if err != nil || len(findings)+len(unserved) > 0 {
		t.Fatal(err, findings, unserved)
	}
	if err := r.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *flowRig) do(method, path, body string, header ...string) flowAnswer {
	request, w := httptest.NewRequest(method, "/flows/"+path, strings.NewReader(body)), httptest.NewRecorder()
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	r.ServeHTTP(w, request)
	a := flowAnswer{Code: w.Code}
	if err := json.Unmarshal(w.Body.Bytes(), &a); err != nil {
		r.t.Errorf("%s: %v", w.Body, err)
	}
	return a
}

func (r *flowRig) send(instance, event, body string, header ...string) flowAnswer {
	return r.do(http.MethodPost, "steps/"+instance+"/events/"+event, body, header...)
}

// later sends an event, and returns once it can go no further.
func (r *flowRig) later(instance, event string) <-chan flowAnswer {
	answer := make(chan flowAnswer, 1)
	go func() { answer <- r.send(instance, event, "") }()
	synctest.Wait()
	return answer
}

func (r *flowRig) operate(instance string, input vm.Input) {
	if _, err := r.Engine().Operate(r.t.Context(), instance, input); err != nil {
		r.t.Fatal(err)
	}
	synctest.Wait()
}

// want checks the status code and the state, and that the error holds each text.
func (a flowAnswer) want(t *testing.T, code int, state string, texts ...string) flowAnswer {
	t.Helper()
	if a.Code != code || a.State != state {
		t.Errorf("got %+v, want %d in %q", a, code, state)
	}
	for _, text := range texts {
		if !strings.Contains(a.Error, text) {
			t.Errorf("the error %q lacks %q", a.Error, text)
		}
	}
	return a
}

func TestFlowRoutes(t *testing.T) {
	withFlows(t, func(t *testing.T, r *flowRig) {
		r.do("POST", "stairs", "").want(t, 404, "", "choose one of steps")
		r.do("GET", "steps", "").want(t, 405, "", "POST")
		r.do("POST", "steps", `{"m": 1}`).want(t, 400, "", `"m" is not declared: choose among n`)
		r.do("POST", "steps", `{"n": `).want(t, 400, "", "body:1:7")
		id := r.do("POST", "steps", `{"n": 1}`).want(t, 201, "A").ID
		r.do("GET", "other/"+id, "").want(t, 404, "")
		r.do("GET", "steps/"+id+"0", "").want(t, 404, "")
		r.send(id+"0", "u.e1", "").want(t, 404, "")

		if a := r.send(id, "u.e2", `{"n": 2}`).want(t, 409, "A", "it takes u.e1, u.slow"); len(a.Events) != 2 || a.Data["n"] != "1" {
			t.Errorf("the refusal is %+v", a)
		}
		r.send(id, "u.e1", `{"m": 2}`).want(t, 400, "A", `"m" is not declared`)
		r.send(id, "u.e1", "").want(t, 200, "B")
		for range 2 {
			r.send(id, "u.e2", `{"n": 3}`, "Idempotency-Key", "k").want(t, 200, "end")
		}
		r.send(id, "u.e2", `{"n": 3}`, "Idempotency-Key", `"k"`).want(t, 200, "end")
		r.send(id, "u.e2", `{"n": 4}`, "Idempotency-Key", "k").want(t, 422, "", "already used")
		r.send(id, "u.e2", `{"n": 3}`, "Idempotency-Key", strings.Repeat("k", 1025)).want(t, 400, "", "1024 bytes")
		r.send(id, "u.e2", "").want(t, 409, "end", "completed")
		if a := r.do("GET", "steps/"+id, "").want(t, 200, "end"); a.Status != "completed" || a.Outcome != "ok" || a.Data["n"] != "3" {
			t.Errorf("at its end it is %+v", a)
		}
	})
}

func TestFlowBodyPastTheLimit(t *testing.T) {
	r := newFlowRig(t, nil)
	unsized := io.MultiReader(strings.NewReader(strings.Repeat(" ", config.MaxMessageSize+1)))
	w := httptest.NewRecorder()
	r.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/flows/steps", unsized))
	if w.Code != http.StatusRequestEntityTooLarge || !strings.Contains(w.Body.String(), "limit") {
		t.Errorf("got %d %s", w.Code, w.Body)
	}
}

func TestB7SuspendedFlowQueuesEvents(t *testing.T) {
	withFlows(t, func(t *testing.T, r *flowRig) {
		id := r.do("POST", "steps", "").ID
		r.operate(id, vm.Suspend{})
		r.send(id, "u.e1", `{"n": 1}`).want(t, 202, "A")
		r.send(id, "u.e2", `{"m": 2}`).want(t, 400, "A")
		r.send(id, "u.never", "").want(t, 202, "A")
		r.send(id, "u.e2", `{"n": 2}`).want(t, 202, "A")
		if a := r.do("GET", "steps/"+id, "").want(t, 200, "A"); a.Status != "suspended" || a.Data["n"] != "" {
			t.Errorf("while suspended it is %+v", a)
		}
		r.operate(id, vm.Resume{})
		if a := r.do("GET", "steps/"+id, "").want(t, 200, "end"); a.Data["n"] != "2" {
			t.Errorf("once resumed it is %+v", a)
		}
	})
}

func TestEventForABusyFlow(t *testing.T) {
	withFlows(t, func(t *testing.T, r *flowRig) {
		busy := func() (id string, first, second <-chan flowAnswer) {
			id = r.do("POST", "steps", "").ID
			first, second = r.later(id, "u.slow"), r.later(id, "u.e2")
			r.do("GET", "steps/"+id, "").want(t, 200, "busy")
			return id, first, second
		}

		_, first, second := busy()
		r.release <- nil
		(<-first).want(t, 200, "B")
		(<-second).want(t, 200, "end")

		_, first, second = busy()
		r.release <- io.EOF
		(<-first).want(t, 200, "end")
		(<-second).want(t, 409, "end", "completed")

		id, first, second := busy()
		r.operate(id, &vm.Terminate{Reason: "enough"})
		(<-first).want(t, 200, "busy")
		(<-second).want(t, 409, "busy", "aborted")

		id, first, second = busy()
		r.operate(id, vm.Suspend{})
		(<-first).want(t, 202, "busy")
		(<-second).want(t, 202, "busy")
		r.release <- nil
		r.operate(id, vm.Resume{})
		r.do("GET", "steps/"+id, "").want(t, 200, "end")
	})
}
