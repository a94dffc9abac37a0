package upgradetest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/operator"
	"github.com/tutti/tutti/internal/testenv"
)

func TestStoredInstancesFinish(t *testing.T) {
	for _, folder := range folders(t) {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			eachStore(t, func(t *testing.T, kind string, db database) {
				db.load(t, folder)
				testenv.Bubble(t, func(t *testing.T) { read(t, db).compare(t, readingFile(folder, kind)) })
				testenv.Bubble(t, func(t *testing.T) { finish(t, db) })
			})
		})
	}
}

// If this passes and the test above does not, a stored format has changed.
func TestFreshInstancesFinish(t *testing.T) {
	eachStore(t, func(t *testing.T, _ string, db database) {
		testenv.Bubble(t, func(t *testing.T) { write(t, db) })
		testenv.Bubble(t, func(t *testing.T) { finish(t, db) })
	})
}

func finish(t *testing.T, db database) {
	pass(10 * time.Minute)
	partner, behind, midway := &partner{}, heard{}, heard{}
	o := options(db.open, partner.answer, behind.listener(t), midway.listener(t))
	s := open(t, o)
	pass(5 * time.Second) // A node adopts the calls that were out.
	s.doToOne(operator.Resume(), operator.Filter{Property: "key:suspended"})
	s.doToOne(operator.Retry(), operator.Filter{Process: "Waiter"})
	tally, err := s.operator.RedeliverAll(t.Context(), "Waiter")
	s.check(err)
	s.want("the undelivered messages", fmt.Sprintf("%+v", tally), "Changed:1 Failed:0")
	for _, w := range waiters() {
		s.tell(w.name, w.after)
	}
	doors, err := s.operator.List(t.Context(), operator.Filter{Process: "door"}, operator.Paging{})
	s.check(err)
	door := func(i int) string { return s.request(http.MethodGet, "/flows/door/"+doors.Items[i].ID, "", "") }
	s.knock(door(1))
	s.want("ODE's callback", s.request(http.MethodPost, "/ode/processes/Callback", partner.callback(), ""), ">answered listed<")
	s.close()

	o.OpenStore = db.openAlone
	s = open(t, o)
	pass(4 * time.Hour)
	s.want("a repeat of an answered message", s.send("get", "finished", "once"), ">finished<")
	s.want("a repeat of an open request", s.send("ask", "open-request", "patient"), ">ask<")
	waiting := slices.Concat(waiters(), []waiter{shipped()})
	for _, w := range waiting {
		s.want(w.name, s.send("get", w.name, ""), ">"+w.log+"<")
	}
	for i, name := range []string{"Bob", "Ann"} {
		s.want("a flow", door(i), `"welcomed"`)
		s.want("a flow's data", door(i), name)
	}
	s.tell("new", "open")
	s.want("a new instance", s.send("get", "new", ""), "second version")

	db.settle(t)
	pass(time.Second)
	counts, err := s.app.Engine().Counts(t.Context())
	s.check(err)
	s.want("the instances", fmt.Sprint(counts), fmt.Sprintf("map[door:map[completed:2] {urn:test}Caller:map[completed:1] "+
		"{urn:test}Sleeper:map[completed:1] {urn:test}Waiter:map[completed:%d faulted:1 terminated:2]]", len(waiting)+2))
	s.close()
	const others = 5 // the doors, Caller, Sleeper and the new one
	if want := len(waiting) + others; len(midway) != want || len(behind) != want+len(enders()) {
		t.Errorf("the listeners heard of %d and %d instances, want %d and %d", len(midway), len(behind), want, want+len(enders()))
	}
}

// heard counts the events that a listener got, by instance.
type heard map[string]uint64

func (h heard) listener(t *testing.T) listener {
	return func(events []event.Event) error {
		for _, e := range events {
			if h[e.Instance]++; e.Seq != h[e.Instance] {
				t.Errorf("a listener got event %d of %s in place of %d", e.Seq, e.Instance, h[e.Instance])
			}
		}
		return nil
	}
}

// knock moves on the flow that an answer describes.
func (s *site) knock(described string) {
	id := regexp.MustCompile(`"id": ?"([^"]+)"`).FindStringSubmatch(described)
	if id == nil {
		s.Fatalf("no flow in %s", described)
	}
	s.want("a knock", s.request(http.MethodPost, "/flows/door/"+id[1]+"/events/visitor.knock", "", ""), "200")
}

// A partner answers every call, and remembers the session that ODE's unit began.
type partner struct {
	mu      sync.Mutex
	session string
}

func (p *partner) answer(w *httptest.ResponseRecorder, r *http.Request) {
	call, _ := io.ReadAll(r.Body)
	// Only the unit's endpoint file gives it this address.
	if id := regexp.MustCompile(`:session>(\w+)<`).FindSubmatch(call); id != nil && r.URL.Path == "/silent" {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.session = string(id[1])
	}
	if strings.Contains(string(call), "invoke-one-way") {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	w.Header().Set("Content-Type", "text/xml")
	fmt.Fprint(w, envelope("askResponse", "", "answered"))
}

// callback returns a message in that session.
func (p *partner) callback() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	header := `<s:Header><session xmlns="http://www.apache.org/ode/type/session">` + p.session + `</session></s:Header>`
	return strings.Replace(envelope("get", "", ""), "<s:Body>", header+"<s:Body>", 1)
}
