package upgradetest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/operator"
	"github.com/tutti/tutti/internal/testenv"
)

func TestStoredInstancesFinish(t *testing.T) {
	if *written != "" {
		keep(t)
	}
	folders, _ := filepath.Glob(filepath.Join("testdata", "stores", "*"))
	if len(folders) == 0 {
		t.Fatal("there is no data folder")
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			data := t.TempDir()
			if err := os.CopyFS(data, os.DirFS(folder)); err != nil {
				t.Fatal(err)
			}
			testenv.Bubble(t, func(t *testing.T) { finish(t, data) })
		})
	}
}

// If this passes and the test above does not, a stored format has changed.
func TestFreshInstancesFinish(t *testing.T) {
	data := t.TempDir()
	testenv.Bubble(t, func(t *testing.T) { write(t, data) })
	testenv.Bubble(t, func(t *testing.T) { finish(t, data) })
}

func finish(t *testing.T, data string) {
	pass(10 * time.Minute)
	heard := map[string]uint64{}
	s := open(t, data, answer, func(events []event.Event) error {
		for _, e := range events {
			if heard[e.Instance]++; e.Seq != heard[e.Instance] {
				t.Errorf("the listener got event %d of %s in place of %d", e.Seq, e.Instance, heard[e.Instance])
			}
		}
		return nil
	})
	s.doAll(operator.Resume(), operator.Filter{Property: "key:suspended"}, 1)
	s.doAll(operator.Retry(), operator.Filter{Process: "Waiter"}, 1)
	for _, w := range waiters() {
		s.tell(w.name, w.after)
	}
	doors, err := s.operator.List(t.Context(), operator.Filter{Process: "door"}, operator.Paging{})
	s.check(err)
	door := func(i int) string { return s.request(http.MethodGet, "/flows/door/"+doors.Items[i].ID, "", "") }
	s.knock(door(1))

	pass(4 * time.Hour)
	s.want("a repeat of an answered message", s.send("get", "finished", "once"), ">finished<")
	s.want("a repeat of an open request", s.send("ask", "open-request", "patient"), ">ask<")
	for _, w := range waiters() {
		s.want(w.name, s.send("get", w.name, ""), ">"+w.log+"<")
	}
	for i, name := range []string{"Bob", "Ann"} {
		s.want("a flow", door(i), `"welcomed"`)
		s.want("a flow's data", door(i), name)
	}
	s.tell("new", "open")
	s.want("a new instance", s.send("get", "new", ""), "second version")

	pass(time.Second)
	counts, err := s.app.Engine().Counts(t.Context())
	s.check(err)
	s.want("the instances", fmt.Sprint(counts),
		fmt.Sprintf("map[door:map[completed:2] {urn:test}Sleeper:map[completed:1] {urn:test}Waiter:map[completed:%d]]", len(waiters())+2))
	s.close()
	if want := len(waiters()) + 5; len(heard) != want {
		t.Errorf("the listener heard of %d instances, want %d", len(heard), want)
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

func answer(w *httptest.ResponseRecorder, r *http.Request) {
	if call, _ := io.ReadAll(r.Body); strings.Contains(string(call), "invoke-one-way") {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	w.Header().Set("Content-Type", "text/xml")
	fmt.Fprint(w, envelope("askResponse", "", "answered"))
}
