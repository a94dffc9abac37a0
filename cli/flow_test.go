package cli_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// instancePath returns the path of the flow instance that a response describes.
func (r response) instancePath(t *testing.T, flow string) string {
	t.Helper()
	var v struct{ ID string }
	if err := json.Unmarshal([]byte(r.body), &v); err != nil || v.ID == "" {
		t.Fatalf("no instance in %d %s", r.status, r.body)
	}
	return "/flows/" + flow + "/" + v.ID
}

func writeFlow(t *testing.T, dir, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, "test.flow.xml"), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

const payingFlow = `<processor id="pay" context="c">
  <state id="first" type="initial">
    <entryActions><invoke id="a" wsdl="payroll.wsdl" operation="pay" address="%[1]s/a"/></entryActions>
    <transitions><transition id="user.go" targetState="second"/></transitions>
  </state>
  <state id="second">
    <entryActions>
      <set id="add" field="amount" value="amount + 1"/>
      <invoke id="b" wsdl="payroll.wsdl" operation="pay" address="%[1]s/b"/>
    </entryActions>
    <transitions><transition id="b.ok" targetState="third"/></transitions>
  </state>
  <state id="third"><transitions><transition id="user.end" targetState="end"/></transitions></state>
  <state id="end" type="final" typeIdInfo="done"/>
  <context id="c"><kColl><field id="payee"/><field id="amount"/><field id="reference"/></kColl></context>
</processor>`

func TestB10FlowSurvivesKill(t *testing.T) {
	t.Parallel()
	// The partner leaves the first call to /b unanswered.
	calls, hang := make(chan string, 10), make(chan struct{}, 1)
	hang <- struct{}{}
	partner := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // so that the server notices when the caller dies
		unanswered := r.URL.Path == "/b" && len(hang) > 0
		if unanswered {
			<-hang
		}
		calls <- r.URL.Path + " " + r.Header.Get("Idempotency-Key")
		if unanswered {
			<-r.Context().Done()
			return
		}
		w.Header().Set("Content-Type", "text/xml")
		fmt.Fprint(w, envelope(`<reference xmlns="urn:example:payroll">`+r.URL.Path[1:]+`</reference>`))
	}))
	t.Cleanup(partner.Close)
	nextCall := func() string {
		select {
		case call := <-calls:
			return call
		case <-time.After(time.Minute):
			t.Fatal("the partner was not called")
			return ""
		}
	}
	data, sources := t.TempDir(), copyExample(t, "expense")
	writeFlow(t, sources, fmt.Sprintf(payingFlow, partner.URL))

	s := serve(t, "--data", data, filepath.Join(sources, "test.flow.xml"))
	started := s.do("POST", "/flows/pay", `{"payee": "Ada", "amount": 1}`)
	started.want(t, http.StatusCreated, `"state": "first"`, `"reference": "a"`)
	instance := started.instancePath(t, "pay")
	s.kill()

	// From here on, the store has the only copy of the flow.
	s = serve(t, "--data", data)
	s.do("GET", instance, "").want(t, http.StatusOK, `"state": "first"`, `"user.go"`)
	cut := make(chan response)
	go func() { cut <- s.do("POST", instance+"/events/user.go", "") }()
	a, b := nextCall(), nextCall()
	s.kill()
	<-cut

	s = serve(t, "--data", data)
	s.do("POST", instance+"/events/user.end", "").want(t, http.StatusOK, `"outcome": "done"`, `"amount": "2"`, `"reference": "b"`)
	if again := nextCall(); !strings.HasPrefix(a, "/a ") || !strings.HasPrefix(b, "/b ") || again != b || len(calls) > 0 {
		t.Errorf("the calls were %q, %q, %q and %d more", a, b, again, len(calls))
	}
	s.kill()

	s = serve(t, "--data", data)
	s.do("GET", instance, "").want(t, http.StatusOK, `"status": "completed"`, `"amount": "2"`)
	s.do("POST", instance+"/events/user.end", "").want(t, http.StatusConflict, "completed")
	s.stop()
}

func TestCyclingFlowStarvesNoOther(t *testing.T) {
	t.Parallel()
	sources := copyExample(t, "expense")
	writeFlow(t, sources, `<processor id="spin">
	  <state id="wait" type="initial"><transitions><transition id="user.go" targetState="spin"/></transitions></state>
	  <state id="spin"><entryActions><check id="a"/></entryActions><transitions><transition id="a.ok" targetState="spin"/></transitions></state>
	  <state id="end" type="final"/>
	</processor>`)
	s := serve(t, "--store", "memory", sources)
	spinner := s.do("POST", "/flows/spin", "").instancePath(t, "spin")
	released := make(chan response)
	go func() { released <- s.do("POST", spinner+"/events/user.go", "") }()
	for r := (response{}); !strings.Contains(r.body, `"state": "spin"`) && !t.Failed(); {
		r = s.do("GET", spinner, "")
		r.want(t, http.StatusOK)
	}

	claim := s.do("POST", "/flows/expense", readFile(t, example(t, "expense", "large.json")))
	claim.want(t, http.StatusCreated, `"page": "review.html"`)
	s.do("POST", claim.instancePath(t, "expense")+"/events/manager.approve", "").want(t, http.StatusOK, `"payment": "Ada/730"`)
	s.stop()
	<-released
}
