package load

import (
	"context"
	_ "embed"
	"fmt"
	"log/slog"
	"math"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/tutti/tutti/binding"
	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/host/spread"
	"github.com/tutti/tutti/internal/host/transport"
	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/workbench"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/value"
)

//go:embed testdata/target.wsdl
var targetWSDL []byte

const process = `<process name="Script" targetNamespace="urn:test" xmlns:t="urn:test" xmlns:wb="urn:tutti:workbench:1"
    xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable">
  <import namespace="urn:test" location="target.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/>
  <import namespace="urn:tutti:workbench:1" importType="http://schemas.xmlsoap.org/wsdl/"/>
  <partnerLinks>
    <partnerLink name="test" partnerLinkType="t:Script" myRole="script"/>
    <partnerLink name="target" partnerLinkType="t:Target" partnerRole="target"/>
    <partnerLink name="wb" partnerLinkType="wb:WorkbenchLink" partnerRole="workbench"/>
  </partnerLinks>
  <variables><variable name="in" element="t:text"/></variables>
  <sequence><receive partnerLink="test" operation="start" variable="in" createInstance="yes"/>%s</sequence>
</process>`

const (
	locals = `<variables><variable name="out" element="t:text"/><variable name="row" messageType="wb:row"/>` +
		`<variable name="barrier" messageType="wb:barrier"/><variable name="verdict" messageType="wb:verdict"/></variables>`
	hit = `<invoke name="hit" partnerLink="target" operation="hit" inputVariable="in" outputVariable="out"/>`
)

func scope(body string) string {
	return `<scope>` + locals + `<sequence>` + body + `</sequence></scope>`
}

func forEach(n int, body string) string {
	return fmt.Sprintf(`<forEach counterName="i" parallel="yes"><startCounterValue>1</startCounterValue>`+
		`<finalCounterValue>%d</finalCounterValue>%s</forEach>`, n, scope(body))
}

// A rig makes a run on a fake clock, against a target that is Go code.
type rig struct {
	*testing.T
	Options
	body    string
	rows    string
	reuse   bool
	members []config.Member
	limits  config.Limits
	// functions are those that the body may call.
	functions map[tree.Name]syntax.Function
	// target answers a call that a host makes with some text. It may be nil.
	target func(ctx context.Context, host, text string) error
	ctx    context.Context
	began  time.Time
	kill   map[string]func()

	mu   sync.Mutex
	hits []call
}

type call struct {
	host, text string
	at         time.Duration
}

func with(t *testing.T, test func(*rig)) {
	testenv.Bubble(t, func(t *testing.T) { test(&rig{T: t, body: scope(hit), ctx: t.Context(), kill: map[string]func(){}}) })
}

func (r *rig) on(members string) {
	var err error
	r.members, err = config.ParseMembers(members)
	r.check(err)
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) options(host string) app.Options {
	handler := binding.HandlerFunc(func(ctx context.Context, c binding.Call) (_ value.Message, err error) {
		text := c.Request.Parts[0].Text()
		r.mu.Lock()
		r.hits = append(r.hits, call{host, text, time.Since(r.began)})
		r.mu.Unlock()
		if r.target != nil {
			err = r.target(ctx, host, text)
		}
		return c.Request, err
	})
	return app.Options{
		Logger: slog.New(slog.DiscardHandler), Config: &config.Config{Limits: r.limits},
		Embedding: app.Embedding{Bindings: []binding.Binding{{Link: "target", Handler: handler}}},
	}
}

// prepare starts the App and its hosts.
func (r *rig) prepare() {
	o := r.options(Local)
	Configure(&o)
	o.Languages.Functions = r.functions
	if r.rows != "" {
		table, err := workbench.ReadTable("rows.csv", strings.NewReader(r.rows))
		r.check(err)
		o.Workbench.Rows, o.Workbench.ReuseRows, r.Script.Columns = table, r.reuse, table.Columns
	}
	definitions, findings := o.ReadFS(fstest.MapFS{"target.wsdl": {Data: targetWSDL}, "script.bpel": {Data: fmt.Appendf(nil, process, r.body)}})
	if findings.HasErrors() {
		r.Fatal(findings)
	}
	r.App, r.Definitions, r.began = app.New(o), definitions, time.Now()
	if r.members != nil {
		r.Cleanup(r.join())
	}
	r.Cleanup(func() { r.check(r.App.Close(context.Background())) })
	_, err := r.App.Deploy(r.Context(), definitions, false)
	r.check(err)
	r.check(r.App.Start(r.Context()))
}

func (r *rig) try(p Plan, thresholds ...string) (*Result, error) {
	r.prepare()
	r.Plan = p
	for _, text := range thresholds {
		t, err := ParseThreshold(text)
		r.check(err)
		r.Thresholds = append(r.Thresholds, t)
	}
	return Run(r.ctx, r.Options)
}

func (r *rig) join() (leave func()) {
	memory := transport.NewMemory()
	r.Hosts = spread.New(r.App, memory, r.members, true)
	var workers sync.WaitGroup
	for _, m := range r.members {
		ctx, stop := context.WithCancel(r.Context())
		r.kill[m.Name] = stop
		workers.Go(func() { _ = spread.Work(ctx, memory, m.Name, r.options(m.Name)) })
		r.check(r.Hosts.Await(ctx, m.Name))
	}
	return func() {
		r.Hosts.Close()
		for _, stop := range r.kill {
			stop()
		}
		workers.Wait()
	}
}

func (r *rig) run(p Plan, thresholds ...string) *Result {
	r.Helper()
	result, err := r.try(p, thresholds...)
	r.check(err)
	return result
}

func (r *rig) input(text string) {
	r.Script.File, r.Script.Input = "input.xml", []byte(`<text xmlns="urn:test">`+text+`</text>`)
}

// takes has every call take a time.
func (r *rig) takes(d time.Duration) {
	r.target = func(ctx context.Context, _, _ string) error { return sleep(ctx, d) }
}

func sleep(ctx context.Context, d time.Duration) error {
	sleepUntil(ctx, time.Now().Add(d))
	return ctx.Err()
}

// calls returns those that have reached the target.
func (r *rig) calls() []call {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.hits
}

// texts counts how often the target got each text.
func (r *rig) texts() map[string]int {
	seen := map[string]int{}
	for _, c := range r.calls() {
		seen[c.text]++
	}
	return seen
}

func users(n float64, iterations int, duration time.Duration) Plan {
	return Plan{Model: Closed, Stages: Steady(n, 0, duration), Iterations: iterations, GracefulStop: config.GracefulStop}
}

func rate(n float64, duration time.Duration) Plan {
	return Plan{Model: Open, Stages: Steady(n, 0, duration), GracefulStop: config.GracefulStop, MaxActive: config.MaxActive}
}

func once() Plan {
	p := users(1, 1, Endless)
	p.Model = Once
	return p
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// near allows an error of a hundredth.
func near(t testing.TB, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > want/100 {
		t.Errorf("%s: got %v, want %v within 1%%", what, got, want)
	}
}
