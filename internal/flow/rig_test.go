package flow_test

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/vm/vmtest"
	"github.com/tutti/tutti/internal/xml/tree"
)

// load reads the flows of a file, beside which lie others, as names and contents.
func load(table *flow.Table, source string, others ...string) ([]*flow.Flow, diag.List, error) {
	fsys := fstest.MapFS{"t.flow.xml": {Data: []byte(source)}}
	for i := 0; i < len(others); i += 2 {
		fsys[others[i]] = &fstest.MapFile{Data: []byte(others[i+1])}
	}
	files := tree.NewFiles(fsys.ReadFile)
	doc, err := files.Load(nil, "t.flow.xml")
	if err != nil {
		return nil, nil, err
	}
	flows, findings := flow.NewExternalizer(table, files, doc).Flows(doc)
	return flows, findings, nil
}

// compile returns the first flow of a file.
func compile(tb testing.TB, table *flow.Table, source string, others ...string) *flow.Flow {
	tb.Helper()
	flows, findings, err := load(table, source, others...)
	if err != nil || findings.HasErrors() {
		tb.Fatal(err, findings)
	}
	return flows[0]
}

// file wraps states in a processor whose context has the given members.
func file(members, states string, more ...string) string {
	return `<flows><processor id="p" context="c">` + states + `</processor>
		<context id="c"><refKColl refId="d"/></context><kColl id="d">` + members + `</kColl>` + strings.Join(more, "") + `</flows>`
}

const end = `<state id="end" type="final" typeIdInfo="ok"/>`

// script is a flow that runs some entry actions and ends.
func script(members, actions string, more ...string) string {
	return file(members, `<state id="s" type="initial"><entryActions>`+actions+`<check id="last"/></entryActions>
		<transitions><transition id="last.ok" targetState="end"/></transitions></state>`+end, more...)
}

// A run is an instance that is saved and loaded again around every activity.
type run struct {
	*vmtest.Instance
	t    *testing.T
	flow *flow.Flow
	log  strings.Builder
	// partner answers the calls that are not the flow's own to perform.
	partner func(vm.Call) (*value.Message, error)
	// away has calls go unanswered.
	away bool
}

func newRun(t *testing.T, f *flow.Flow) *run {
	r := &run{t: t, flow: f}
	env := vm.Env{Budget: 1, Level: event.LevelVariables, MaxValueSize: 1 << 22, MaxValueDepth: 64}
	r.Instance = vmtest.New(t, f.Program, vmtest.Options{Env: env, Reload: true, Partner: r.answer})
	return r
}

// start compiles a file with the built-in tags, and starts its first flow.
func start(t *testing.T, source string, fields ...string) *run {
	t.Helper()
	return newRun(t, compile(t, flow.NewTable(), source)).start(fields...)
}

func (r *run) answer(c vm.Call) (vm.Input, time.Duration) {
	if r.away {
		return nil, 0
	}
	perform := r.partner
	if r.flow.Performs(c.Port) {
		perform = func(c vm.Call) (*value.Message, error) {
			return r.flow.Perform(r.t.Context(), flow.Host{Logger: slog.New(slog.NewTextHandler(&r.log, nil))}, c, fmt.Sprint(c.ID))
		}
	}
	m, err := perform(c)
	fault, _ := errors.AsType[*value.Fault](err)
	return &vm.Answer{Call: c.ID, Message: m, Fault: fault}, 0
}

// record makes one of fields written as path=text.
func record(tb testing.TB, fields ...string) flow.Record {
	tb.Helper()
	byPath := map[string]string{}
	for _, field := range fields {
		path, text, _ := strings.Cut(field, "=")
		byPath[path] = text
	}
	data, err := flow.NewRecord(byPath)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func (r *run) start(fields ...string) *run {
	r.t.Helper()
	m, err := r.flow.StartMessage(r.flow.Start, record(r.t, fields...))
	if err != nil {
		r.t.Fatal(err)
	}
	r.Send(r.flow.Start.ID, m)
	return r
}

// send sends an event, and returns the answer.
func (r *run) send(name string, fields ...string) (flow.View, error) {
	r.t.Helper()
	before := len(r.Replies)
	r.Send(r.flow.Send.ID, flow.EventMessage(r.flow.Send, "test", flow.Event{Name: name, Data: record(r.t, fields...)}))
	if len(r.Replies) != before+1 {
		r.t.Fatalf("%s got %d answers", name, len(r.Replies)-before)
	}
	return r.lastAnswer()
}

func (r *run) lastAnswer() (flow.View, error) {
	reply := r.Replies[len(r.Replies)-1]
	if reply.Fault != nil {
		return flow.Result(nil, reply.Fault)
	}
	return flow.Result(reply.Message, nil)
}

func (r *run) take(name string, fields ...string) *run {
	r.t.Helper()
	if _, err := r.send(name, fields...); err != nil {
		r.t.Fatal(err)
	}
	return r
}

func (r *run) view() flow.View { return r.flow.Look(r.State(), "test") }

// names lists the events of a type, by their state, transition or action.
func (r *run) names(t event.Type) string {
	var names []string
	for _, e := range r.Events {
		if e.Type == t && e.Name != "" {
			names = append(names, e.Name)
		} else if e.Type == t {
			names = append(names, e.ActivityName)
		}
	}
	return strings.Join(names, " ")
}

func (r *run) wantActions(want string) *run {
	r.t.Helper()
	if got := r.names(event.ActivityStarted); got != want {
		r.t.Errorf("the actions were %q, want %q", got, want)
	}
	return r
}

func (r *run) wantAt(state string, status flow.Status) *run {
	r.t.Helper()
	if v := r.view(); v.State != state || v.Status != status {
		r.t.Errorf("%s in %q (%s), want %s in %q", v.Status, v.State, v.Reason, status, state)
	}
	return r
}

// wantData checks all the data, written as path=text.
func (r *run) wantData(fields ...string) *run {
	r.t.Helper()
	got, want := maps.Collect(r.view().Data.All()), maps.Collect(record(r.t, fields...).All())
	if !maps.Equal(got, want) {
		r.t.Errorf("the data are %v (%s), want %v", got, r.view().Reason, want)
	}
	return r
}

func (r *run) wantAborted(texts ...string) {
	r.t.Helper()
	v := r.view()
	if v.Status != flow.Aborted || r.State().Status() != vm.Terminated {
		r.t.Errorf("%s in %q, want aborted", v.Status, v.State)
	}
	for _, text := range texts {
		if !strings.Contains(v.Reason, text) {
			r.t.Errorf("the reason %q lacks %q", v.Reason, text)
		}
	}
}
