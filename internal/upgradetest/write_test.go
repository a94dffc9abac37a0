package upgradetest

import (
	"errors"
	"flag"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/operator"
	"github.com/tutti/tutti/internal/testenv"
)

var written = flag.Int("write", 0, "have TestWrite write the folder of testdata/stores with this number")

func TestWrite(t *testing.T) {
	if *written == 0 {
		t.Skip("no folder is named with -write")
	}
	newPostgres(t) // Without a server, this stops before the folder is removed.
	folder := numbered(*written)
	check(t, errors.Join(os.RemoveAll(folder), os.MkdirAll(folder, 0o777)))
	presentFormats(t).save(t, folder)
	eachStore(t, func(t *testing.T, kind string, db database) {
		testenv.Bubble(t, func(t *testing.T) { write(t, db) })
		db.save(t, folder)
		testenv.Bubble(t, func(t *testing.T) { read(t, db).save(t, readingFile(folder, kind)) })
	})
}

// write leaves what finish expects.
func write(t *testing.T, db database) {
	files := fstest.MapFS{"waiter.bpel": {Data: process()}}
	for _, name := range []string{"notes.wsdl", "sleeper.bpel", "door.flow.xml"} {
		content, err := os.ReadFile(filepath.Join("testdata", name))
		check(t, err)
		files[name] = &fstest.MapFile{Data: content}
	}
	writeEnded(t, db, files)
	writeWaiting(t, db, files)
}

func unhelpful(w *httptest.ResponseRecorder, r *http.Request) {
	if w.Code = http.StatusServiceUnavailable; r.URL.Path == "/silent" {
		<-r.Context().Done()
	}
}

func down([]event.Event) error { return errors.New("down") }

// writeEnded leaves the enders, whose events one listener has had, and a message
// that no instance took.
func writeEnded(t *testing.T, db database, files fstest.MapFS) {
	o := options(db.open, unhelpful, down, func([]event.Event) error { return nil })
	o.Config.Retention.Inbox = time.Second
	s := open(t, o)
	s.check(s.app.DeployFS(t.Context(), files))
	for _, w := range enders() {
		s.tell(w.name, "open")
	}
	s.want("finished", s.send("get", "finished", "once"), "200")
	for _, a := range []operator.Action{operator.Suspend(), operator.Resume(), operator.Terminate("not wanted")} {
		s.doToOne(a, operator.Filter{Property: "key:terminated"})
	}
	s.tell("undelivered", "go")
	db.settle(t)
	pass(5 * time.Second)
	s.close()
}

func writeWaiting(t *testing.T, db database, files fstest.MapFS) {
	far := &host{worker: open(t, app.Options{Host: hostName, Logger: slog.New(slog.DiscardHandler)})}
	o := options(db.open, unhelpful, down, down)
	o.Spreading.Attach = far.attach
	s := open(t, o)
	for _, w := range waiters() {
		s.tell(w.name, "open "+w.before)
	}
	s.doToOne(operator.Suspend(), operator.Filter{Property: "key:suspended"})
	s.want("open-request", s.send("ask", "open-request", "patient"), "did not reply in time")
	s.want("a flow", s.request(http.MethodPost, "/flows/door", `{"name": "Ann"}`, ""), `"shut"`)
	pass(time.Second) // Instances are listed by their start.
	s.knock(s.request(http.MethodPost, "/flows/door", `{"name": "Bob"}`, ""))

	s.check(s.app.DeployFS(t.Context(), os.DirFS(filepath.Join("testdata", "ode"))))
	s.want("ODE's unit", s.request(http.MethodPost, "/ode/processes/Caller", envelope("open", "ode", "open"), ""), "202")

	far.joined.Store(true)
	s.tell(shipped().name, "open")

	// The instances are then on a version that is retired.
	files["waiter.bpel"].Data = []byte(strings.Replace(string(process()), "normalize-space($log)", "'second version'", 1))
	s.check(s.app.DeployFS(t.Context(), files))
	s.close()
	far.worker.close()
}
