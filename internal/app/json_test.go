package app_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/testenv"
)

// jsonRig has the examples and any other files deployed, under a configuration.
type jsonRig struct {
	t *testing.T
	*app.App
}

func newJSONRig(t *testing.T, yaml string, files fstest.MapFS) jsonRig {
	t.Helper()
	c, err := config.Parse("tutti.yaml", []byte(yaml))
	if err != nil {
		t.Fatal(err)
	}
	o := app.Options{Config: c, PublicURL: "https://bpel.example.com"}
	o.Processes = append(o.Processes, os.DirFS(filepath.Join(testenv.Root(t), "examples")))
	if files != nil {
		o.Processes = append(o.Processes, files)
	}
	a, err := app.Open(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := a.Close(context.Background()); err != nil {
			t.Error(err)
		}
	})
	return jsonRig{t, a}
}

// expect makes a request, which is a POST of JSON if it has a body. The headers
// come in pairs.
func (r jsonRig) expect(target, body string, status int, want string, headers ...string) string {
	r.t.Helper()
	request := httptest.NewRequest(http.MethodGet, target, strings.NewReader(body))
	if body != "" {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", "Application/JSON; charset=utf-8")
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	w := httptest.NewRecorder()
	if r.ServeHTTP(w, request); w.Code != status || !strings.Contains(w.Body.String(), want) {
		r.t.Errorf("%s %.80s: got %d %s; want %d and %s", target, body, w.Code, w.Body, status, want)
	}
	return w.Body.String()
}

const application = `{"name":"Ada","amount":2000,"income":48000}`

func TestJSONFace(t *testing.T) {
	r := newJSONRig(t, "", nil)
	const approved = `{"approved":true,"reason":"a small loan at low risk"}`
	r.expect("/loan/apply", application, 200, approved)
	r.expect("/loan", application, 200, approved)
	r.expect("/loan/", `{"application":`+application+`}`, 200, approved)
	r.expect("/loan/apply", `{"name":"Ada","amount":0,"income":1}`, 422,
		`"fault":"invalid","namespace":"urn:example:loan","detail":{"reason":"the amount must be above zero"}`)
	r.expect("/workbench/metric", `{"name":"n","value":"much"}`, 400, `"field":"value"`)
	r.expect("/workbench/metric", `{"name":"n","value":1}`, 202, "")
	r.expect("/Payroll/client/pay", `{"payee":"","amount":1}`, 500, `"fault":"unknownPayee"`)
	r.expect("/Payroll/client/pay", `{"payee":"Ada","amount":0.12345678901234567890123}`, 200, `{"reference":"Ada/0.12345678901234567890123"}`)

	r.expect("/loan/apply", `{"name":"Ada","amount":"much","income":1}`, 400, `"field":"amount"`)
	r.expect("/loan/apply", `{"name":`, 400, "request:1:9")
	r.expect("/loan/aply", application, 404, "POST to one of /loan/apply")
	r.expect("/nothing/here", application, 404, `{"error":"no process`)
	r.expect("/loan/apply", application, 415, "application/json", "Content-Type", "text/xml")
	r.expect("/loan/apply", "", 405, "POST")
	r.expect("/orders", `{"id":"1","item":"tea","quantity":1.5}`, 400, `"field":"quantity"`)
	r.expect("/orders", `{"id":"1"}`, 400, "does not tell its operation")

	const order = `{"id":"1","item":"tea","quantity":2}`
	r.expect("/orders", order, 200, "awaiting payment", "Idempotency-Key", "k")
	r.expect("/orders?operation=pay", `{"id":"1"}`, 200, `"state":"paid"`)
	r.expect("/orders/place", order, 200, "awaiting payment", "Idempotency-Key", "k")
	r.expect("/orders/place", `{"id":"2","item":"tea","quantity":2}`, 422, "already used", "Idempotency-Key", "k")
}

func TestProcessesAndFlowsTakeAKeyAlike(t *testing.T) {
	r := newJSONRig(t, "", nil)
	const header = "Idempotency-Key"
	for _, c := range []struct {
		path, body, other string
		status            int
	}{
		{"/loan/apply", `{"name":"Ada","amount":1,"income":9}`, `{"name":"Bob","amount":1,"income":9}`, 200},
		{"/flows/expense", `{"employee":"Ada","receipts.0.amount":420}`, `{"employee":"Bob","receipts.0.amount":420}`, 201},
	} {
		longest := strings.Repeat("k", 1024)
		for _, key := range []string{"k", longest} {
			for _, spelt := range []string{key, `"` + key + `"`} {
				r.expect(c.path, c.body, c.status, "", header, spelt)
			}
			for _, spelt := range []string{key, `"` + key + `"`} {
				r.expect(c.path, c.other, 422, "the Idempotency-Key was already used for a different request", header, spelt)
			}
		}
		r.expect(c.path, c.body, 400, "the Idempotency-Key is longer than the limit of 1024 bytes", header, longest+"k")
	}
}

func TestJSONHasTheLimitsAndUsersOfSOAP(t *testing.T) {
	t.Setenv("TOKEN", "a token for this test")
	r := newJSONRig(t, "limits: {message_size: 1KB, message_depth: 8}\nusers: {ada: {token_env: TOKEN}}", nil)
	token := []string{"Authorization", "Bearer a token for this test"}
	r.expect("/loan/apply", application, 401, `{"error":"credentials are needed`)
	r.expect("/loan/apply", application, 200, "approved", token...)
	r.expect("/loan/apply", application+strings.Repeat(" ", 2000), 413, "limit", token...)
	r.expect("/loan/apply", strings.Repeat("[", 9), 400, "limit of 8", token...)
	r.expect("/loan?openapi", "", 200, `"scheme": "bearer"`)
}

func TestOpenAPIAndSamplesCanBeUsed(t *testing.T) {
	r := newJSONRig(t, "", nil)
	var api struct {
		Servers []struct{ URL string }
		Paths   map[string]struct {
			Post struct {
				RequestBody struct {
					Content map[string]struct{ Example json.RawMessage }
				}
				Responses map[string]json.RawMessage
			}
		}
	}
	if err := json.Unmarshal([]byte(r.expect("/loan?openapi", "", 200, `"openapi": "3.1.0"`)), &api); err != nil {
		t.Fatal(err)
	}
	apply := api.Paths["/loan/apply"].Post
	if api.Servers[0].URL != "https://bpel.example.com" || !strings.Contains(string(apply.Responses["422"]), "schemas/invalid") {
		t.Errorf("got %+v", api)
	}
	r.expect("/loan/apply", string(apply.RequestBody.Content["application/json"].Example), 200, "approved")
	r.expect("/loan/apply", r.expect("/loan/apply?sample", "", 200, `"amount":1`), 200, "approved")
	r.expect("/loan", r.expect("/loan/apply?sample=xml", "", 200, "Envelope"), 200, "approved>", "Content-Type", "text/xml")
}

func TestProcessCallsRESTPartnerWithItsLinksSettings(t *testing.T) {
	partner := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.RequestURI == "/risk/A%2FB?amount=2000&income=48000" && r.Header.Get("X-Tenant") == "t" {
			fmt.Fprint(w, `{"level":"low"}`)
		}
	}))
	defer partner.Close()
	read := func(name string, edits ...string) *fstest.MapFile {
		data, err := os.ReadFile(filepath.Join(testenv.Root(t), "examples", "loan", name))
		if err != nil {
			t.Fatal(err)
		}
		edits = append(edits, "urn:example:loan", "urn:rest", "8080/loan", "8080/rest", "LoanApproval", "Lender")
		return &fstest.MapFile{Data: []byte(strings.NewReplacer(edits...).Replace(string(data)))}
	}
	r := newJSONRig(t, fmt.Sprintf("processes: {Lender: {links: {assessor: {address: %q, headers: {X-Tenant: t}}}}}", partner.URL), fstest.MapFS{
		"loan.bpel": read("loan.bpel"),
		"loan.wsdl": read("loan.wsdl", "</definitions>", `<binding name="REST" type="l:Assessor" xmlns:http="http://schemas.xmlsoap.org/wsdl/http/">
			<http:binding verb="GET"/><operation name="assess"><http:operation location="risk/{name}"/></operation></binding></definitions>`),
	})
	r.expect("/rest/apply", strings.Replace(application, "Ada", "A/B", 1), 200, "a small loan at low risk")
}
