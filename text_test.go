package tutti_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/examples/embedded/shop"
)

// allocatedUnder returns the bytes that f, in any goroutine, allocates under the
// functions whose names have each of some texts. Neither a tree nor a text can be made
// without allocating, so this shows what has run, with no counter in the engine.
func allocatedUnder(f func(), functions ...string) []int64 {
	defer func(rate int) { runtime.MemProfileRate = rate }(runtime.MemProfileRate)
	runtime.MemProfileRate = 1
	before := allocatedSoFar(functions)
	f()
	after := allocatedSoFar(functions)
	for i := range after {
		after[i] -= before[i]
	}
	return after
}

func allocatedSoFar(functions []string) []int64 {
	for range 3 { // This empties the pools of buffers, and brings the profile up to date.
		runtime.GC()
	}
	n, _ := runtime.MemProfile(nil, true)
	records := make([]runtime.MemProfileRecord, 2*n+100)
	n, _ = runtime.MemProfile(records, true)
	sums := make([]int64, len(functions))
	for _, r := range records[:n] {
		var stack strings.Builder
		for frames, more := runtime.CallersFrames(r.Stack()), true; more; {
			var frame runtime.Frame
			frame, more = frames.Next()
			stack.WriteString(frame.Function + "\n")
		}
		for i, name := range functions {
			if strings.Contains(stack.String(), name) {
				sums[i] += r.AllocBytes
			}
		}
	}
	return sums
}

func post(t *testing.T, e *tutti.Engine, path, body string) string {
	t.Helper()
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, path,
		strings.NewReader(`<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>`+body+`</s:Body></s:Envelope>`))
	r.Header.Set("Content-Type", "text/xml")
	if e.Handler().ServeHTTP(w, r); w.Code != http.StatusOK {
		t.Fatalf("got %d %.500s", w.Code, w.Body)
	}
	return w.Body.String()
}

func TestTypedRunParsesAndWritesNoXML(t *testing.T) {
	text := []string{"xml/tree.Parse\n", "xml/tree.(*parser)", "xml/tree.(*writer)", "encoding/xml."}
	for name, option := range map[string]tutti.Option{
		"in memory": {}, "durable": tutti.WithData(t.TempDir()), "with events": tutti.WithEvents(event.LevelVariables),
	} {
		e := open(t, option, tutti.WithProcesses(shop.Program()), tutti.WithBinding(shop.BindStock(flatRate{})))
		typed := allocatedUnder(func() {
			for range 10 {
				if result, err := shop.NewOrchestrateClient(e).Place(t.Context(), sixItems()); err != nil || result.Total != "43" {
					t.Errorf("%s: got %v, %v", name, result, err)
				}
			}
		}, text...)
		if fmt.Sprint(typed) != "[0 0 0 0]" {
			t.Errorf("%s: %v bytes were allocated under %q", name, typed, text)
		}
		// The same measure does see the XML of a caller who speaks SOAP.
		soap := allocatedUnder(func() {
			post(t, e, "/ode/processes/Orchestrate", `<order xmlns="urn:tutti:workloads"><id>`+strings.Repeat("7", 1<<16)+`</id></order>`)
		}, text...)
		if soap[0] == 0 || soap[1] == 0 || soap[2] == 0 {
			t.Errorf("%s: over SOAP, only %v bytes were allocated under %q", name, soap, text)
		}
	}
}

func TestForwardedPartIsNeverATree(t *testing.T) {
	const line = `<line><sku>1</sku><text>` + "Stainless steel hinge, box of twelve, in a carton that will survive the post" + `</text></line>`
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "text/xml")
		_, _ = io.Copy(w, bytes.NewReader(body))
	}))
	defer echo.Close()
	built := func(activities string, size int) int64 {
		e := open(t, tutti.WithData(t.TempDir()), tutti.WithProcesses(lab(activities, "")), tutti.WithEvents(event.LevelVariables),
			withYAML(t, "processes: {Lab: {links: {site: {address: '"+echo.URL+"'}}}}"))
		content := strings.Repeat(line, size/len(line)+1)
		return allocatedUnder(func() {
			if reply := post(t, e, "/Lab/client", `<l:note xmlns:l="urn:lab">`+content+`</l:note>`); !strings.Contains(reply, content) {
				t.Errorf("the reply has %d bytes, and not the content", len(reply))
			}
		}, "tree.(*parser).newNode")[0]
	}
	if n := built(visit, 10<<20); n > 16<<10 {
		t.Errorf("forwarding 10 MB took %d bytes of nodes, which is more than the envelopes do", n)
	}
	if n := built(visit+`<if><condition>$in.body/line</condition><empty/></if>`, 100<<10); n < 100<<10 {
		t.Errorf("reading 100 KB took only %d bytes of nodes, so the measure is blind", n)
	}
}
