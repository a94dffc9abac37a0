package spread_test

import (
	"context"
	"io/fs"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tutti/tutti/binding"
	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/bpel/bpeltest"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/host/spread"
	"github.com/tutti/tutti/internal/host/transport"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/value"
)

// A rig is a coordinator and its workers in one process. It needs a bubble.
type rig struct {
	setup
	t           *testing.T
	transport   *transport.Memory
	app         *app.App
	coordinator *spread.Coordinator
	workers     map[string]func()

	mu       sync.Mutex
	calls    []call
	sessions map[string]int // that are open, by host
	opened   int
}

type setup struct {
	process string
	others  []fs.FS
	hosts   []string
	// store is nil for processes in memory.
	store    store.Store
	stateful bool
	// volatile is as for [spread.New].
	volatile bool
	// unbound leaves the workers without the partner.
	unbound bool
	config  config.Config
}

type call struct{ host, text, id string }

func newRig(t *testing.T, s setup) *rig {
	r := &rig{setup: s, t: t, transport: transport.NewMemory(), workers: map[string]func(){}, sessions: map[string]int{}}
	for _, name := range s.hosts {
		r.join(name)
	}
	r.open()
	t.Cleanup(func() {
		r.close()
		for _, stop := range r.workers {
			stop()
		}
	})
	return r
}

func (r *rig) options(host string) app.Options {
	b := binding.Binding{Link: "partner", Handler: r.partner(host)}
	if r.stateful {
		b = binding.Binding{Link: "partner", Open: func(context.Context) (binding.Handler, func(), error) {
			r.count(host, 1)
			return r.partner(host), func() { r.count(host, -1) }, nil
		}}
	}
	if r.unbound && host != "" {
		b.Link = "another"
	}
	return app.Options{Logger: slog.New(slog.DiscardHandler), Embedding: app.Embedding{Bindings: []binding.Binding{b}}}
}

func (r *rig) count(host string, n int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sessions[host] += n
	r.opened += max(n, 0)
}

// partner answers a call with its own message. A text that begins with a duration
// takes so long, "refuse" brings a fault, and "fail" no answer.
func (r *rig) partner(host string) binding.Handler {
	return binding.HandlerFunc(func(ctx context.Context, c binding.Call) (value.Message, error) {
		text := c.Request.Parts[1].Text()
		r.mu.Lock()
		r.calls = append(r.calls, call{host, text, binding.CallID(ctx)})
		r.mu.Unlock()
		first, _, _ := strings.Cut(text, " ")
		delay, _ := time.ParseDuration(first)
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return value.Message{}, ctx.Err()
		}
		switch {
		case strings.HasSuffix(text, "refuse"):
			return value.Message{}, &value.Fault{Name: value.Name{Space: "urn:test", Local: "refused"}, Data: c.Request}
		case strings.HasSuffix(text, "fail"):
			return value.Message{}, fs.ErrClosed
		}
		return c.Request, nil
	})
}

func (r *rig) join(name string) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := spread.Work(ctx, r.transport, name, r.options(name)); err != nil {
			r.t.Error(err)
		}
	})
	r.workers[name] = func() {
		cancel()
		running.Wait()
	}
	synctest.Wait()
}

func (r *rig) lose(name string) {
	r.workers[name]()
	synctest.Wait()
}

func (r *rig) open() {
	r.t.Helper()
	o := r.options("")
	o.Store, o.Events, o.CallerTimeout = r.store, event.LevelVariables, 1000*time.Hour
	o.Processes = append([]fs.FS{bpeltest.FS(r.process)}, r.others...)
	o.Configure(&r.config)
	o.Spreading.Attach = func(ctx context.Context, a *app.App) error {
		if r.hosts == nil {
			return nil
		}
		var members []config.Member
		for _, name := range r.hosts {
			members = append(members, config.Member{Name: name, Weight: 1})
		}
		c := spread.New(a, r.transport, members, r.volatile)
		a.OnClose(func(context.Context) error {
			c.Close()
			return nil
		})
		r.coordinator = c
		return c.Await(ctx, r.hosts...)
	}
	var err error
	if r.app, err = app.Open(r.t.Context(), o); err != nil {
		r.t.Fatalf("%v\n%s", err, r.process)
	}
}

func (r *rig) close() {
	if err := r.app.Close(context.Background()); err != nil {
		r.t.Error(err)
	}
	synctest.Wait()
}

var replyText = regexp.MustCompile(`(?s)<text[^>]*>(.*)</text>`)

// ask returns the text of the reply, or of the error.
func (r *rig) ask() string {
	request, err := r.app.ReadRequest(tree.Name{Space: "urn:test", Local: "Test"}, "ask", "request", []byte(bpeltest.Request(1, "")))
	var body []byte
	if err == nil {
		body, err = r.app.Send(context.Background(), request)
	}
	if err != nil {
		return "error: " + err.Error()
	}
	if m := replyText.FindSubmatch(body); m != nil {
		return string(m[1])
	}
	return ""
}

// begin is ask, but returns once the instance waits.
func (r *rig) begin() <-chan string {
	reply := make(chan string, 1)
	go func() { reply <- r.ask() }()
	synctest.Wait()
	return reply
}

// seen returns the partner's calls as "host:text", sorted.
func (r *rig) seen() []string {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	var all []string
	for _, c := range r.calls {
		all = append(all, c.host+":"+c.text)
	}
	slices.Sort(all)
	return all
}

func (r *rig) wantCalls(want ...string) {
	r.t.Helper()
	if got := r.seen(); !slices.Equal(got, want) {
		r.t.Errorf("the partner saw %q, want %q", got, want)
	}
}

func (r *rig) events() []event.Event {
	r.t.Helper()
	synctest.Wait()
	events, _, err := r.app.Engine().Feed(r.t.Context(), "", 1<<20)
	if err != nil {
		r.t.Fatal(err)
	}
	return events
}

func want(t *testing.T, got, part string) {
	t.Helper()
	if !strings.Contains(got, part) {
		t.Errorf("got %q, want %q", got, part)
	}
}
