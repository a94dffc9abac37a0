package bus

import (
	"bytes"
	"errors"
	"log/slog"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/host/artifact"
	"github.com/tutti/tutti/internal/host/transport"
)

var quiet = slog.New(slog.DiscardHandler)

// pair returns the two ends of a transport, and of a connection over it.
func pair(t *testing.T) (c *Coordinator, w Worker, near, far transport.Conn) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	home, url, err := Embed("127.0.0.1:0", "token", config.ServerTLS{}, false, quiet)
	must(err)
	t.Cleanup(home.Close)
	c, err = home.Coordinate("engine")
	must(err)
	t.Cleanup(c.Close)
	away, err := Await(t.Context(), Address{URL: url, Token: "token"}, quiet)
	must(err)
	t.Cleanup(away.Close)
	w = Worker{away, "engine", &artifact.Cache{Folder: t.TempDir(), Limit: 1 << 20}}
	joined := make(chan error)
	go func() {
		var err error
		far, err = w.Join(t.Context(), "h1")
		joined <- err
	}()
	_, near, err = c.Accept(t.Context())
	must(errors.Join(err, <-joined))
	t.Cleanup(func() { _ = errors.Join(near.Close(), far.Close()) })
	return c, w, near, far
}

func TestMessagesOfAnySizeArriveInOrder(t *testing.T) {
	_, _, near, far := pair(t)
	data := make([]byte, 2*window+1)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	sizes := []int{1, 0, maxPiece, maxPiece + 1, len(data), 2}
	go func() {
		for _, size := range sizes {
			_ = far.Send(data[:size]) // Receive will tell.
		}
	}()
	for _, size := range sizes {
		if got, err := near.Receive(); err != nil || !bytes.Equal(got, data[:size]) {
			t.Fatalf("got %d bytes and %v, want %d", len(got), err, size)
		}
	}
}

func TestAConnectionEndsRatherThanSkipAMessage(t *testing.T) {
	_, _, near, far := pair(t)
	c := far.(*conn)
	c.sending.Lock()
	c.number++
	c.sending.Unlock()
	_ = far.Send([]byte("after the gap")) // A beat may have shown the gap already.
	if got, err := near.Receive(); !errors.Is(err, transport.ErrLost) || !strings.Contains(err.Error(), "missing") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestArtifactsAreFetchedOnceAndChecked(t *testing.T) {
	c, w, _, _ := pair(t)
	digest, _ := artifact.Sum(strings.NewReader("a process"))
	if err := c.Upload(t.Context(), digest, strings.NewReader("something else")); err != nil {
		t.Fatal(err)
	}
	if _, err := w.Fetch(t.Context(), digest); !errors.Is(err, artifact.ErrDamaged) {
		t.Errorf("fetching a tampered artifact gave %v", err)
	}
	if err := c.Offer(t.Context(), []byte("a process")); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if got, err := w.Fetch(t.Context(), digest); string(got) != "a process" {
			t.Errorf("got %q, %v", got, err)
		}
		w.conn.Close() // The second time, the cache must do.
	}
}

// Check reaches for nothing.
func TestOnlyLoopbackGoesWithoutTLS(t *testing.T) {
	for a, allowed := range map[Address]bool{
		{URL: "nats://127.0.0.1:1"}:                       true,
		{URL: "nats://[::1]:1, nats://localhost:1"}:       true,
		{URL: "nats://127.0.0.1:1,nats://bpel.invalid:1"}: false,
		{URL: "nats://localhost.invalid:1"}:               false,
		{URL: "tls://bpel.invalid:1"}:                     true,
		{URL: "nats://bpel.invalid:1", Insecure: true}:    true,
		{URL: "nats://user:password@bpel.invalid:1"}:      false,
	} {
		a.Token = "token"
		if err := a.Check(); (err == nil) != allowed || err != nil && (!errors.Is(err, ErrInsecure) || strings.Contains(err.Error(), "password")) {
			t.Errorf("%s: %v", a.URL, err)
		}
	}
}
