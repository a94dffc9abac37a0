package listener_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"testing/fstest"

	"github.com/tutti/tutti/internal/vm"
)

func TestAProcessListensToItsOwnEngine(t *testing.T) {
	r, audit := newRig(t), fstest.MapFS{}
	for name, path := range map[string]string{"audit.bpel": "testdata/audit/audit.bpel", "events.wsdl": "soap/events.wsdl"} {
		data, err := os.ReadFile(path)
		r.check(err)
		audit[name] = &fstest.MapFile{Data: data}
	}
	r.more = []fs.FS{audit}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) { r.ServeHTTP(w, request) }))
	defer server.Close()

	// The second listener repeats every event, which the process must take once.
	r.start("validate: requests\nevents: {level: variables}\n"+
		"listeners: [{type: soap, name: a, url: %[1]s/events}, {type: soap, name: b, url: %[1]s/events}]", server.URL)
	r.send("fail")
	n := len(r.events())
	r.awaitDelivered(n)
	equal(t, "events, once the listening process has run", len(r.events()), n)
	counts, err := r.Engine().Counts(t.Context())
	r.check(err)
	equal(t, "instances", fmt.Sprint(counts["{urn:test}Audit"]), fmt.Sprint(map[vm.Status]int{vm.Completed: n - 1, vm.Terminated: 1}))
	r.stop()
}
