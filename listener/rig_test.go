package listener_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/store/memory"
	_ "github.com/tutti/tutti/listener"
)

// A rig runs testdata/loop, and can be restarted on its store.
type rig struct {
	*testing.T
	*app.App
	dir   string
	store store.Store
	more  []fs.FS // processes
	log   lockedBuffer
}

type lockedBuffer struct {
	sync.Mutex
	bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.Buffer.Write(p)
}

func newRig(t *testing.T) *rig {
	r := &rig{T: t, dir: filepath.Join(t.TempDir(), "mes données 100%"), store: memory.New()}
	r.check(os.Mkdir(r.dir, 0o700))
	t.Cleanup(r.stop)
	return r
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func equal[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func (r *rig) open(yaml string) error {
	r.stop()
	c, err := config.Parse(filepath.Join(r.dir, "tutti.yaml"), []byte(yaml))
	if err != nil {
		return err
	}
	o := app.Options{Store: r.store, Config: c, Logger: slog.New(slog.NewTextHandler(&r.log, nil))}
	o.Processes = append([]fs.FS{os.DirFS("testdata/loop")}, r.more...)
	r.App, err = app.Open(r.Context(), o)
	return err
}

// start stops the engine, if there is one, and starts another with a configuration.
func (r *rig) start(format string, args ...any) {
	r.Helper()
	r.check(r.open(fmt.Sprintf(format, args...)))
}

func (r *rig) stop() {
	if r.App != nil {
		r.check(r.Close(context.Background()))
	}
}

// send posts a text to Loop.
func (r *rig) send(text string) {
	r.Helper()
	request := httptest.NewRequest(http.MethodPost, "/Loop/client", strings.NewReader(envelope("text", text)))
	request.Header.Set("Content-Type", "text/xml")
	response := httptest.NewRecorder()
	if r.ServeHTTP(response, request); response.Code != http.StatusOK {
		r.Errorf("status %d: %s", response.Code, response.Body)
	}
}

func envelope(element, text string) string {
	return fmt.Sprintf(`<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>`+
		`<%[1]s xmlns="urn:test">%[2]s</%[1]s></s:Body></s:Envelope>`, element, text)
}

// events returns all that are stored.
func (r *rig) events() []event.Event {
	r.Helper()
	events, _, err := r.Engine().Feed(r.Context(), "", 1000)
	r.check(err)
	return events
}

// await returns once the first listener's status is as wanted.
func (r *rig) await(wanted func(engine.ListenerStatus) bool) {
	r.Helper()
	deadline := time.After(time.Minute)
	for tick := time.Tick(time.Millisecond); !wanted(r.Engine().Listeners()[0]); {
		select {
		case <-tick:
		case <-deadline:
			r.Fatalf("the listener got no further than %+v", r.Engine().Listeners()[0])
		}
	}
}

func (r *rig) awaitDelivered(n int) {
	r.Helper()
	r.await(func(s engine.ListenerStatus) bool { return s.Delivered >= uint64(n) })
}

// A sink is an HTTP server that keeps the requests that it accepts.
type sink struct {
	*httptest.Server
	mu       sync.Mutex
	seen     int
	accepted []received
}

type received struct {
	path   string
	header http.Header
	body   []byte
}

// newSink answers its nth request, from 1, with status(n), or 200 if that is nil.
func newSink(t *testing.T, status func(n int) int) *sink {
	s := &sink{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.seen++; status != nil && status(s.seen) != http.StatusOK {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status(s.seen))
			return
		}
		s.accepted = append(s.accepted, received{r.URL.Path, r.Header, body})
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *sink) requests() []received {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.accepted)
}

// failing gives the nth request a status.
func failing(nth, status int) func(int) int {
	return func(n int) int {
		if n == nth {
			return status
		}
		return http.StatusOK
	}
}
