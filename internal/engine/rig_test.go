package engine_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/store/memory"
	"github.com/tutti/tutti/internal/store/sqlite"
	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

// Every process of these tests serves and calls the port type in test.wsdl,
// whose one message has a key and a text. Its partner link "partner" is bound to
// rig.partner, and "local" is the process named Callee.
const processTemplate = `<process name="%s" targetNamespace="urn:test" xmlns:t="urn:test"
    xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable" xmlns:xs="http://www.w3.org/2001/XMLSchema">
  <import namespace="urn:test" location="test.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/>
  <partnerLinks>
    <partnerLink name="client" partnerLinkType="t:Notes" myRole="notes"/>
    <partnerLink name="partner" partnerLinkType="t:Notes" partnerRole="notes"/>
    <partnerLink name="local" partnerLinkType="t:Notes" partnerRole="notes"/>
  </partnerLinks>
  <variables>
    <variable name="in" messageType="t:note"/>
    <variable name="log" type="xs:string"><from>''</from></variable>
    <variable name="more" type="xs:boolean"><from>true()</from></variable>
  </variables>
  <correlationSets><correlationSet name="key" properties="t:key"/><correlationSet name="text" properties="t:text"/></correlationSets>
  <sequence>%s</sequence>
</process>`

// Pieces of processes.
const (
	byKey     = `<correlations><correlation set="key"/></correlations>`
	newKey    = `<correlations><correlation set="key" initiate="yes"/></correlations>`
	opens     = `<receive partnerLink="client" operation="open" variable="in" createInstance="yes">` + newKey + `</receive>`
	asked     = `<receive partnerLink="client" operation="ask" variable="in" createInstance="yes"/>`
	answers   = `<reply partnerLink="client" operation="ask" variable="in"/>`
	awaitsGo  = `<receive partnerLink="client" operation="go" variable="in">` + byKey + `</receive>`
	calls     = `<invoke partnerLink="partner" operation="ask" inputVariable="in" outputVariable="in"/>`
	callsHome = `<invoke partnerLink="local" operation="ask" inputVariable="in" outputVariable="in"/>`
	logs      = `<assign><copy><from>concat($log, $in.text, ' ')</from><to variable="log"/></copy></assign>`
	givesLog  = `<assign><copy><from>normalize-space($log)</from><to variable="in" part="text"/></copy></assign>
		<reply partnerLink="client" operation="get" variable="in"/>`
	awaitsGet = `<receive partnerLink="client" operation="get" variable="in">` + byKey + `</receive>` + givesLog
)

func waits(d time.Duration) string {
	return fmt.Sprintf(`<wait><for>'PT%gS'</for></wait>`, d.Seconds())
}

func says(text string) string {
	return `<assign><copy><from>` + text + `</from><to variable="in" part="text"/></copy></assign>`
}

// collects does something with each put and logs it, until a get takes the log.
func collects(each string) string {
	return `<while><condition>$more</condition><pick>
		<onMessage partnerLink="client" operation="put" variable="in">` + byKey + `<sequence>` + each + logs + `</sequence></onMessage>
		<onMessage partnerLink="client" operation="get" variable="in">` + byKey + `<sequence>` + givesLog + `
			<assign><copy><from>false()</from><to variable="more"/></copy></assign></sequence></onMessage>
	</pick></while>`
}

// fansOut makes as many calls at once as the text says.
const fansOut = asked + `<forEach parallel="yes" counterName="i">
	<startCounterValue>1</startCounterValue><finalCounterValue>number($in.text)</finalCounterValue>
	<scope><variables><variable name="out" messageType="t:note"/></variables>
		<invoke partnerLink="partner" operation="ask" inputVariable="in" outputVariable="out"/>
	</scope></forEach>` + answers

func note(key, text string) *value.Message {
	return &value.Message{Parts: []value.Value{value.Text(key), value.Text(text)}}
}

// A rig is an engine that can be restarted on its store.
type rig struct {
	testing.TB
	*engine.Engine
	options engine.Options
	store   *faultyStore // nil if all is in memory
	// partner echoes unless a test replaces it.
	partner engine.BindingFunc
	// adjust, unless nil, is given each process before it is deployed.
	adjust    func(*engine.Process)
	template  string
	processes map[string]*engine.Process
}

// faultyStore lets a test step in around each commit.
type faultyStore struct {
	store.Store
	commits atomic.Int64
	around  atomic.Pointer[aroundCommit]
	// tooSoon has the next read of a receipt come before another node's commit of it.
	tooSoon atomic.Bool
}

func (s *faultyStore) Receipt(ctx context.Context, key string) (store.Receipt, error) {
	if s.tooSoon.Swap(false) {
		return store.Receipt{}, store.ErrNotFound
	}
	return s.Store.Receipt(ctx, key)
}

type aroundCommit func(changes []*store.Change, commit func() error) error

func (s *faultyStore) Commit(ctx context.Context, changes []*store.Change) (outcomes []store.Outcome, err error) {
	commit := func() (err error) {
		s.commits.Add(1)
		outcomes, err = s.Store.Commit(ctx, changes)
		return err
	}
	if around := s.around.Load(); around != nil {
		err = (*around)(changes, commit)
	} else {
		err = commit()
	}
	return outcomes, err
}

func (s *faultyStore) intercept(f aroundCommit) { s.around.Store(&f) }
func (s *faultyStore) mend()                    { s.around.Store(nil) }

var errDisk = errors.New("the disk is on fire")

func failBefore([]*store.Change, func() error) error { return errDisk }

func failAfter(_ []*store.Change, commit func() error) error {
	return errors.Join(commit(), store.ErrUnknownOutcome)
}

// once lets only the next commit go through f.
func (s *faultyStore) once(f aroundCommit) {
	s.intercept(func(changes []*store.Change, commit func() error) error {
		s.mend()
		return f(changes, commit)
	})
}

// hold makes each commit wait for a value, or for the channel to be closed.
func (s *faultyStore) hold() chan<- struct{} {
	gate := make(chan struct{})
	s.intercept(func(_ []*store.Change, commit func() error) error {
		<-gate
		return commit()
	})
	return gate
}

// The kinds of rig. An encoded one treats a memory store as durable.
const (
	onSQLite = "sqlite"
	encoded  = "encoded"
	inMemory = "memory"
)

func newRig(tb testing.TB, kind string) *rig {
	r := &rig{TB: tb, template: processTemplate, processes: map[string]*engine.Process{}}
	r.partner = func(_ context.Context, c vm.Call, _ string) (*value.Message, error) { return c.Message, nil }
	r.options = engine.Options{Name: "test", Logger: slog.New(slog.DiscardHandler), Rebuild: r.rebuild, Local: r.local}
	switch kind {
	case onSQLite:
		s, err := sqlite.Open(tb.Context(), tb.TempDir())
		r.check(err)
		tb.Cleanup(func() { r.check(s.Close()) })
		r.store = &faultyStore{Store: s}
	case encoded:
		r.store = &faultyStore{Store: memory.New()}
	}
	if r.store != nil {
		r.options.Store = r.store
	}
	tb.Cleanup(r.stop)
	return r
}

func onKinds(t *testing.T, test func(*rig), kinds ...string) {
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) { testenv.Bubble(t, func(t *testing.T) { test(newRig(t, kind)) }) })
	}
}

func everywhere(t *testing.T, test func(*rig)) { onKinds(t, test, onSQLite, encoded, inMemory) }
func durably(t *testing.T, test func(*rig))    { onKinds(t, test, onSQLite, encoded) }

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) is(err, want error) {
	r.Helper()
	if !errors.Is(err, want) {
		r.Fatalf("got error %v, want %v", err, want)
	}
}

func equal[T comparable](r testing.TB, what string, got, want T) {
	r.Helper()
	if got != want {
		r.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// define compiles a process, which the next start deploys.
func (r *rig) define(name, body string) *engine.Process {
	r.Helper()
	wsdl, err := os.ReadFile("testdata/test.wsdl")
	r.check(err)
	files := fstest.MapFS{"test.wsdl": {Data: wsdl}, "p.bpel": {Data: fmt.Appendf(nil, r.template, name, body)}}
	definitions, findings := deploy.Read(files, "p.bpel")
	if len(definitions) != 1 {
		r.Fatalf("%v", findings)
	}
	r.processes[name] = r.wire(definitions[0])
	return r.processes[name]
}

func (r *rig) wire(d *deploy.Definition) *engine.Process {
	p := &engine.Process{Program: d.Program, Hash: d.Hash, Archive: d.Archive}
	for _, port := range d.Program.Ports {
		p.Addresses = append(p.Addresses, port.Link)
		p.Bindings = append(p.Bindings, engine.BindingFunc(func(ctx context.Context, c vm.Call, id string) (*value.Message, error) {
			return r.partner(ctx, c, id)
		}))
	}
	if r.adjust != nil {
		r.adjust(p)
	}
	return p
}

func (r *rig) rebuild(_, _ string, archive []byte) (*engine.Process, error) {
	d, err := deploy.Restore(archive)
	if err != nil {
		return nil, err
	}
	return r.wire(d), nil
}

func (r *rig) local(address string, c vm.Call) []*vm.Route {
	if address != "local" {
		return nil
	}
	return r.routes("Callee", c.Operation.Name)
}

func (r *rig) routes(process, operation string) []*vm.Route {
	return []*vm.Route{r.processes[process].Program.Route("client." + operation)}
}

// run defines the process P, and starts the engine.
func (r *rig) run(body string) {
	r.Helper()
	r.define("P", body)
	r.start()
}

// start stops the engine, if there is one, and starts another.
func (r *rig) start() {
	r.Helper()
	r.stop()
	r.Engine = r.newEngine(r.options)
}

func (r *rig) newEngine(o engine.Options) *engine.Engine {
	r.Helper()
	e := engine.New(o)
	for _, p := range r.processes {
		r.check(e.Deploy(r.Context(), p))
	}
	r.check(e.Start(r.Context()))
	return e
}

// startRetired is start, but one process starts no more instances.
func (r *rig) startRetired(retired string) {
	r.Helper()
	r.stop()
	r.Engine = engine.New(r.options)
	r.serve(retired)
	r.check(r.Start(r.Context()))
}

// serve has the engine serve each process as it was last defined, and retires any that is named.
func (r *rig) serve(retired ...string) {
	r.Helper()
	var served []engine.Served
	for name, p := range r.processes {
		v, err := r.Keep(r.Context(), p.Program.Name.String(), p.Hash, p.Archive)
		r.check(err)
		if v.Standing = store.Current; slices.Contains(retired, name) {
			v.Standing = store.Retired
		}
		served = append(served, engine.Served{Version: v, Runs: p})
	}
	r.check(r.Serve(r.Context(), served))
}

func (r *rig) stop() {
	if r.Engine != nil {
		r.check(r.Close(context.Background()))
	}
}

// try sends P a message, and returns the text of any reply.
func (r *rig) try(operation, key, text string) (string, error) {
	return textOf(r.Deliver(r.Context(), engine.Inbound{Routes: r.routes("P", operation), Message: note(key, text)}))
}

func textOf(m *value.Message, err error) (string, error) {
	if m == nil {
		return "", err
	}
	return m.Parts[1].Text(), err
}

func (r *rig) send(operation, key, text string) string {
	r.Helper()
	reply, err := r.try(operation, key, text)
	r.check(err)
	return reply
}

// A pending message is being sent in the background.
type pending struct {
	done chan struct{}
	text string
	err  error
}

// background returns once send can get no further without time passing.
func background(send func() (string, error)) *pending {
	p := &pending{done: make(chan struct{})}
	go func() {
		defer close(p.done)
		p.text, p.err = send()
	}()
	synctest.Wait()
	return p
}

func (r *rig) begin(operation, key, text string) *pending {
	return background(func() (string, error) { return r.try(operation, key, text) })
}

func (p *pending) wait() (string, error) {
	<-p.done
	return p.text, p.err
}

func (p *pending) finished() bool {
	synctest.Wait()
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

func (r *rig) wantReply(p *pending, want string) {
	r.Helper()
	got, err := p.wait()
	r.check(err)
	equal(r, "reply", got, want)
}

func (r *rig) wantError(p *pending, want error) {
	r.Helper()
	_, err := p.wait()
	r.is(err, want)
}

// wantCounts waits for the engine to settle, and checks a process's totals.
func (r *rig) wantCounts(process, want string) {
	r.Helper()
	synctest.Wait()
	counts, err := r.Counts(r.Context())
	r.check(err)
	equal(r, "instances of "+process, strings.TrimPrefix(fmt.Sprint(counts["{urn:test}"+process]), "map"), "["+want+"]")
}

// instances returns the id of each instance, in the order that they started.
func (r *rig) instances() (ids []string) {
	r.Helper()
	events, _, err := r.Feed(r.Context(), "", 10_000)
	r.check(err)
	for _, e := range events {
		if e.Type == event.Started {
			ids = append(ids, e.Instance)
		}
	}
	return ids
}

// pass lets time go by, and then the engine settle.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// together runs f for each number below n at once, and waits for all.
func together(n int, f func(i int)) {
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { f(i) })
	}
	wg.Wait()
}

// A heldCall is a call that its partner has not answered yet.
type heldCall struct {
	ctx    context.Context
	id     string
	text   string
	answer chan<- string
}

// holdCalls has the partner pass each call to the test.
func (r *rig) holdCalls() <-chan heldCall {
	held := make(chan heldCall, 1000)
	r.partner = func(ctx context.Context, c vm.Call, id string) (*value.Message, error) {
		answer := make(chan string, 1)
		held <- heldCall{ctx, id, c.Message.Parts[1].Text(), answer}
		select {
		case text := <-answer:
			return note(c.Message.Parts[0].Text(), text), nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return held
}
