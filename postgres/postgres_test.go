package postgres_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/testenv/pgtest"
	"github.com/tutti/tutti/postgres"
)

const flow = `<processor id="brief">
	<state id="begun" type="initial"><transitions><transition id="u.start" targetState="end"/></transitions></state>
	<state id="end" type="final"/>
</processor>`

// A tally counts the starts that it hears of, by instance.
type tally struct {
	mu     sync.Mutex
	starts map[string]int
}

func (l *tally) Handle(_ context.Context, events []event.Event) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range events {
		if e.Type == event.Started {
			l.starts[e.Instance]++
		}
	}
	return nil
}

func (l *tally) await(t *testing.T, instances int) {
	testenv.Await(t, "the listener", func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		return len(l.starts) == instances
	})
}

func TestNodesOnOnePoolShareAListener(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	pool, err := pgxpool.New(t.Context(), pgtest.URL(t))
	check(err)
	defer pool.Close()
	heard := &tally{starts: map[string]int{}}
	var nodes []*tutti.Engine
	for range 2 {
		e, err := tutti.Open(t.Context(), postgres.WithPool(pool), tutti.WithListener("tally", heard, event.Filter{}),
			tutti.WithProcesses(fstest.MapFS{"brief.flow.xml": {Data: []byte(flow)}}))
		check(err)
		defer e.Close(context.Background())
		nodes = append(nodes, e)
	}
	start := func(e *tutti.Engine) {
		w := httptest.NewRecorder()
		if e.Handler().ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/flows/brief", strings.NewReader("{}"))); w.Code >= 300 {
			t.Fatal(w.Code, w.Body)
		}
	}
	start(nodes[0])
	start(nodes[1])
	heard.await(t, 2)
	check(nodes[0].Close(t.Context()))
	start(nodes[1])
	heard.await(t, 3)
	check(nodes[1].Close(t.Context()))
	for instance, n := range heard.starts {
		if n != 1 {
			t.Errorf("the start of %s was heard %d times", instance, n)
		}
	}
	check(pool.Ping(t.Context()))
}
