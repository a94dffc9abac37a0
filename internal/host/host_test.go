package host_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tutti/tutti/internal/host"
	"github.com/tutti/tutti/internal/host/transport"
	"github.com/tutti/tutti/internal/testenv"
)

func echo(ctx context.Context, s *host.Stream) error {
	for {
		switch m, err := s.Receive(ctx); {
		case err != nil:
			return err
		case string(m) == "fail":
			return errors.New("as asked")
		case string(m) == "end":
			return nil
		default:
			s.Send(m)
		}
	}
}

// start returns a pool, and a function that starts a worker and returns its stop.
func start(t *testing.T) (*host.Pool, func(name string) func()) {
	memory := transport.NewMemory()
	pool := host.NewPool(memory, nil, slog.New(slog.DiscardHandler))
	t.Cleanup(pool.Close)
	return pool, func(name string) func() {
		ctx, stop := context.WithCancel(t.Context())
		go func() {
			if err := host.Serve(ctx, memory, name, func() map[string]host.Job { return map[string]host.Job{"echo": echo} }); err != nil {
				t.Error(err)
			}
		}()
		synctest.Wait()
		return stop
	}
}

func TestStreamsKeepOrderAndEndAsTheirJobs(t *testing.T) {
	testenv.Bubble(t, func(t *testing.T) {
		pool, join := start(t)
		join("h1")
		for last, want := range map[string]string{"end": io.EOF.Error(), "fail": "as asked"} {
			s := pool.Member("h1").Open("echo")
			for i := range 100 {
				s.Send([]byte(strconv.Itoa(i)))
			}
			s.Send([]byte(last))
			for i := range 100 {
				if m, err := s.Receive(t.Context()); string(m) != strconv.Itoa(i) {
					t.Fatalf("message %d is %q, %v", i, m, err)
				}
			}
			if _, err := s.Receive(t.Context()); err == nil || err.Error() != want {
				t.Errorf("the stream ended with %v, want %s", err, want)
			}
		}
		if _, err := pool.Member("h1").Open("dance").Receive(t.Context()); err == nil || !strings.Contains(err.Error(), `"dance"`) {
			t.Errorf("an unknown job ended with %v", err)
		}
	})
}

func TestAHostReturnsAsANewMember(t *testing.T) {
	testenv.Bubble(t, func(t *testing.T) {
		pool, join := start(t)
		stop := join("h1")
		first := pool.Member("h1")
		s := first.Open("echo")
		stop()
		if _, err := s.Receive(t.Context()); !errors.Is(err, transport.ErrLost) {
			t.Fatalf("the stream ended with %v", err)
		}
		join("h1")
		if second := pool.Member("h1"); second == nil || second == first || !first.Lost() {
			t.Errorf("the first member is %v and the second %v", first, second)
		}
	})
}

func TestAwaitNamesTheMissing(t *testing.T) {
	testenv.Bubble(t, func(t *testing.T) {
		pool, join := start(t)
		join("h2")
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if err := pool.Await(ctx, "h1", "h2", "h3"); err == nil || !strings.HasPrefix(err.Error(), "host h1, h3 did not join") {
			t.Errorf("Await returned %v", err)
		}
	})
}
