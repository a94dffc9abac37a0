//go:build linux

package crashtest

import (
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/vm"
)

// A world is all that is outside tutti and never crashes: its clients and its
// partner, the bank. They keep what they were promised.
type world struct {
	t         *testing.T
	processes string // their folder
	nodes     []*node

	// opened counts ledgers, and entries the puts that their logs showed.
	opened, entries, acknowledged, refused atomic.Int64

	mu    sync.Mutex
	calls map[note][]string // the id of each call that the bank got
}

type note struct {
	Key  string `xml:"key"`
	Text string `xml:"text"`
}

func (n note) envelope(element string) string {
	return fmt.Sprintf(`<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>`+
		`<t:%[1]s xmlns:t="urn:test"><key>%s</key><text>%s</text></t:%[1]s></s:Body></s:Envelope>`, element, n.Key, n.Text)
}

func readNote(r io.Reader) (note, error) {
	var envelope struct {
		Body struct {
			Note note `xml:",any"`
		}
	}
	err := xml.NewDecoder(r).Decode(&envelope)
	return envelope.Body.Note, err
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, processes: filepath.Join(t.TempDir(), "processes"), calls: map[note][]string{}}
	bank := httptest.NewServer(http.HandlerFunc(w.bank))
	t.Cleanup(bank.Close)
	check(t, os.CopyFS(w.processes, os.DirFS("testdata")))
	name := filepath.Join(w.processes, "ledger.wsdl")
	wsdl, err := os.ReadFile(name)
	check(t, err)
	check(t, os.WriteFile(name, []byte(strings.Replace(string(wsdl), "http://BANK", bank.URL, 1)), 0o600))
	return w
}

// unanswered begins a text that the bank leaves hanging the first time.
const unanswered = "unanswered"

// bank echoes, and checks that a call has one id however often it is sent.
func (w *world) bank(out http.ResponseWriter, r *http.Request) {
	n, err := readNote(r.Body)
	if err != nil {
		return // Its sender was killed.
	}
	w.mu.Lock()
	w.calls[n] = append(w.calls[n], r.Header.Get("Idempotency-Key"))
	ids := w.calls[n]
	w.mu.Unlock()
	if id := ids[len(ids)-1]; id == "" || id != ids[0] {
		w.t.Errorf("the call for %v had the ids %q", n, ids)
	}
	if strings.HasPrefix(n.Text, unanswered) && n.Key != "clerk" && len(ids) == 1 {
		<-r.Context().Done()
		return
	}
	out.Header().Set("Content-Type", "text/xml")
	fmt.Fprint(out, n.envelope("askResponse"))
}

func (w *world) sends(n note) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.calls[n])
}

// patience is how long a client waits for one node before it tries another.
const patience = 2 * time.Second

// try sends a message once. A node may fail to answer, or refuse for now; any
// other error fails the test.
func (w *world) try(to *node, operation string, n note, id string) (reply note, ok bool) {
	url := to.url.Load()
	if url == nil {
		return reply, false
	}
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	defer cancel()
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, *url+"/ledger", strings.NewReader(n.envelope(operation)))
	request.Header.Set("Content-Type", "text/xml")
	if id != "" {
		request.Header.Set("Idempotency-Key", id)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return reply, false
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode == http.StatusAccepted:
	case response.StatusCode == http.StatusOK:
		reply, err = readNote(response.Body)
	case response.StatusCode == http.StatusServiceUnavailable && response.Header.Get("Retry-After") != "":
		w.refused.Add(1)
		return reply, false
	default:
		body, _ := io.ReadAll(response.Body)
		w.t.Errorf("%s %v: %s: %s", operation, n, response.Status, body)
		return reply, false
	}
	w.acknowledged.Add(1)
	return reply, err == nil
}

func (w *world) anyNode() *node { return w.nodes[rand.IntN(len(w.nodes))] }

// send repeats a message, to one node or to any, until it is acknowledged.
func (w *world) send(to func() *node, operation string, n note) note {
	for deadline := time.Now().Add(2 * time.Minute); !w.t.Failed() && w.t.Context().Err() == nil; time.Sleep(20 * time.Millisecond) {
		if reply, ok := w.try(to(), operation, n, n.Key+n.Text); ok {
			return reply
		}
		if time.Now().After(deadline) {
			w.t.Errorf("%s %v is never acknowledged", operation, n)
		}
	}
	return note{}
}

// opening starts a new ledger, which waits for a while before it takes messages.
func (w *world) opening(wait time.Duration) note {
	return note{fmt.Sprint("k", w.opened.Add(1)), fmt.Sprintf("PT%gS", wait.Seconds())}
}

func (w *world) open(to func() *node, wait time.Duration) (key string) {
	n := w.opening(wait)
	w.send(to, "open", n)
	return n.Key
}

// audit ends a ledger. Its log must have each acknowledged put, in order, and
// no put twice.
func (w *world) audit(to func() *node, key string, acknowledged ...string) {
	log := strings.Fields(w.send(to, "get", note{Key: key}).Text)
	w.entries.Add(int64(len(log)))
	kept := slices.DeleteFunc(slices.Clone(log), func(text string) bool { return !slices.Contains(acknowledged, text) })
	if !slices.Equal(kept, acknowledged) || len(slices.Compact(slices.Sorted(slices.Values(log)))) != len(log) {
		w.t.Errorf("ledger %s acknowledged %v, but logged %v", key, acknowledged, log)
	}
}

// converse goes through the life of one ledger. Half its puts have no id, and so
// are sent only once.
func (w *world) converse() {
	key := w.open(w.anyNode, 0)
	var acknowledged []string
	for i := range 4 {
		n, ok := note{key, fmt.Sprint(key, ".", i)}, true
		if i%2 == 0 {
			w.send(w.anyNode, "put", n)
		} else {
			_, ok = w.try(w.anyNode(), "put", n, "")
		}
		if ok {
			acknowledged = append(acknowledged, n.Text)
		}
	}
	w.audit(w.anyNode, key, acknowledged...)
}

// underLoad has clients at work while it does harm, and lets them finish.
func (w *world) underLoad(harm func()) {
	var clients sync.WaitGroup
	var over atomic.Bool
	for range scaled(3, 16) {
		clients.Go(func() {
			for !over.Load() && !w.t.Failed() {
				w.converse()
				time.Sleep(time.Duration(scaled(100, 0)) * time.Millisecond)
			}
		})
	}
	defer clients.Wait()
	defer over.Store(true)
	w.progress()
	harm()
	w.progress()
}

// progress waits until some more messages are acknowledged.
func (w *world) progress() {
	w.t.Helper()
	goal := w.acknowledged.Load() + 1 + rand.Int64N(int64(scaled(10, 100)))
	testenv.Await(w.t, "acknowledgements", func() bool { return w.t.Failed() || w.acknowledged.Load() >= goal })
	if w.t.Failed() {
		w.t.FailNow()
	}
}

// settle checks in the store that each ledger and each entry made one instance,
// and that all have completed.
func (w *world) settle(s store.Store) {
	w.t.Helper()
	counts, err := s.Counts(w.t.Context())
	check(w.t, err)
	want := map[string]int64{"{urn:test}Ledger": w.opened.Load(), "{urn:test}Clerk": w.entries.Load()}
	for _, c := range counts {
		if c.Status != vm.Completed || int64(c.Total) != want[c.Name] {
			w.t.Errorf("%s has %d instances that are %v; want just %d completed", c.Name, c.Total, c.Status, want[c.Name])
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(counts) != len(want) || int64(len(w.calls)) != 2*w.entries.Load() {
		w.t.Errorf("%d entries made %d calls, and the counts %v", w.entries.Load(), len(w.calls), counts)
	}
	repeats := 0
	for _, ids := range w.calls {
		repeats += len(ids) - 1
	}
	w.t.Logf("%d messages acknowledged, %d refused, %d ledgers, %d calls, %d sent again",
		w.acknowledged.Load(), w.refused.Load(), w.opened.Load(), len(w.calls), repeats)
}
