package upgradetest

import (
	"errors"
	"flag"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/operator"
	"github.com/tutti/tutti/internal/store/sqlite"
	"github.com/tutti/tutti/internal/testenv"
)

var written = flag.String("write", "", "write this folder of testdata/stores")

// keep writes the folder that the flag names.
func keep(t *testing.T) {
	data, to := t.TempDir(), filepath.Join("testdata", "stores", *written)
	testenv.Bubble(t, func(t *testing.T) { write(t, data) })
	if err := errors.Join(os.RemoveAll(to), sqlite.Backup(t.Context(), data, to)); err != nil {
		t.Fatal(err)
	}
}

// write leaves the instances that finish expects.
func write(t *testing.T, data string) {
	s := open(t, data, func(w *httptest.ResponseRecorder, r *http.Request) {
		if w.Code = http.StatusServiceUnavailable; r.URL.Path == "/silent" {
			<-r.Context().Done()
		}
	}, func([]event.Event) error { return errors.New("down") })
	files := fstest.MapFS{"waiter.bpel": {Data: process()}}
	for _, name := range []string{"notes.wsdl", "sleeper.bpel", "door.flow.xml"} {
		content, err := os.ReadFile(filepath.Join("testdata", name))
		s.check(err)
		files[name] = &fstest.MapFile{Data: content}
	}
	s.check(s.app.DeployFS(t.Context(), files))
	for _, w := range waiters() {
		s.tell(w.name, "open "+w.before)
	}
	s.doAll(operator.Suspend(), operator.Filter{Property: "key:suspended"}, 1)
	s.tell("finished", "open")
	s.want("finished", s.send("get", "finished", "once"), "200")
	s.want("open-request", s.send("ask", "open-request", "patient"), "did not reply in time")
	s.want("a flow", s.request(http.MethodPost, "/flows/door", `{"name": "Ann"}`, ""), `"shut"`)
	s.knock(s.request(http.MethodPost, "/flows/door", `{"name": "Bob"}`, ""))

	// The instances are then on a version that is retired.
	files["waiter.bpel"].Data = []byte(strings.Replace(string(process()), "normalize-space($log)", "'second version'", 1))
	s.check(s.app.DeployFS(t.Context(), files))
	s.close()
}
