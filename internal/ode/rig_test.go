package ode_test

import (
	"context"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/ode"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/store/memory"
	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/wire/auth"
)

// files are the contents of a folder, by name.
type files map[string]string

// Where the services of testdata/services.wsdl are served.
const (
	front = "/ode/processes/v1/front"
	back  = "/ode/processes/back"
)

// Activities for [process].
const (
	receive = `<receive partnerLink="client" operation="ask" variable="ask" createInstance="yes">
		<correlations><correlation set="key" initiate="yes"/></correlations></receive>`
	reply  = `<reply partnerLink="client" operation="ask" variable="answer"/>`
	invoke = `<invoke name="Call" partnerLink="peer" operation="ask" inputVariable="ask" outputVariable="answer"/>`
	byKey  = `<correlations><correlation set="key"/></correlations>`
	polled = `<receive partnerLink="client" operation="poll" variable="poll">` + byKey + `</receive><reply partnerLink="client" operation="poll" variable="answer"/>`
)

func set(to, from string) string {
	return `<assign><copy><from>` + from + `</from><to>$` + to + `.p</to></copy></assign>`
}

// answers is the body of a process that replies with an expression.
func answers(expression string) string { return receive + set("answer", expression) + reply }

func process(name, body string) string {
	return `<process name="` + name + `" targetNamespace="urn:p" xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable"
		xmlns:t="urn:desk" xmlns:ode="http://www.apache.org/ode/type/extension" xmlns:ar="http://ode.apache.org/activityRecovery">
	<import namespace="urn:desk" location="desk.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/>
	<partnerLinks>
		<partnerLink name="client" partnerLinkType="t:Desk" myRole="desk" partnerRole="peer"/>
		<partnerLink name="peer" partnerLinkType="t:Desk" myRole="peer" partnerRole="desk"/>
	</partnerLinks>
	<variables><variable name="ask" messageType="t:ask"/><variable name="tell" messageType="t:tell"/>
		<variable name="poll" messageType="t:poll"/><variable name="answer" messageType="t:answer"/><variable name="sorry" messageType="t:sorry"/></variables>
	<correlationSets><correlationSet name="key" properties="t:key"/></correlationSets>
	<sequence>` + body + `</sequence></process>`
}

func link(kind, name, service string, more ...string) string {
	return `<` + kind + ` partnerLink="` + name + `"><service name="s:` + service + `" port="P"/>` + strings.Join(more, "") + `</` + kind + `>`
}

// entry lists a process that is served at a service.
func entry(name, service string, more ...string) string {
	return `<process name="p:` + name + `">` + link("provide", "client", service) + strings.Join(more, "") + `</process>`
}

// unit adds to some files the WSDL, and a deploy.xml with the entries.
func unit(t *testing.T, own files, entries ...string) files {
	all := files{"deploy.xml": `<deploy xmlns="http://www.apache.org/ode/schemas/dd/2007/03" xmlns:p="urn:p" xmlns:s="urn:services"
		xmlns:ar="http://ode.apache.org/activityRecovery">` + strings.Join(entries, "\n") + `</deploy>`}
	for _, name := range []string{"desk.wsdl", "services.wsdl"} {
		data, err := os.ReadFile(filepath.Join("testdata", name))
		check(t, err)
		all[name] = string(data)
	}
	maps.Copy(all, own)
	return all
}

// simple is a unit whose one process, A, is served at the front and calls the back.
func simple(t *testing.T, body string, more ...string) files {
	return unit(t, files{"a.bpel": process("A", body)}, entry("A", "Front", append(more, link("invoke", "peer", "Back"))...))
}

func (f files) with(name, content string) files {
	f[name] = content
	return f
}

func (f files) write(t *testing.T, folder string) string {
	t.Helper()
	for name, content := range f {
		name = filepath.Join(folder, name)
		check(t, os.MkdirAll(filepath.Dir(name), 0o755))
		check(t, os.WriteFile(name, []byte(content), 0o644))
	}
	return folder
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A server is an App with ODE's services. It reaches no host but its partner's.
type server struct {
	*app.App
	t       *testing.T
	partner *partner
	store   store.Store
}

// A partner stands for every host that the engine calls.
type partner struct {
	mu     sync.Mutex
	answer func(body string) (status int, reply string)
	calls  []string
}

func (p *partner) RoundTrip(r *http.Request) (*http.Response, error) {
	var call strings.Builder
	call.WriteString(r.Method + " " + r.URL.String() + "\n")
	_ = r.Header.Write(&call)
	if r.Body != nil {
		_, _ = io.Copy(&call, r.Body)
	}
	p.mu.Lock()
	p.calls = append(p.calls, call.String())
	answer := p.answer
	p.mu.Unlock()
	status, body := http.StatusOK, envelope(`<t:answer>from outside</t:answer>`)
	if answer != nil {
		status, body = answer(call.String())
	}
	w := httptest.NewRecorder()
	w.WriteHeader(status)
	_, _ = w.WriteString(body)
	return w.Result(), nil
}

func (p *partner) answerWith(status int, body string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.answer = func(string) (int, string) { return status, body }
}

func (p *partner) called() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.calls
}

// call waits for the nth call, from 1.
func (s *server) call(n int) response {
	s.t.Helper()
	testenv.Await(s.t, "a call", func() bool { return len(s.partner.called()) >= n })
	return response{s.t, http.StatusOK, s.partner.called()[n-1]}
}

type setup struct {
	yaml  string
	store store.Store
	// own has the engine call over the network, for a test that has a server of its own.
	own bool
}

func serve(t *testing.T, f files) *server { return setup{}.serve(t, f.write(t, t.TempDir())) }

func (o setup) serve(t *testing.T, folder string) *server {
	t.Helper()
	s := &server{t: t, partner: &partner{}}
	c, err := config.Parse("tutti.yaml", []byte(o.yaml))
	check(t, err)
	options := app.Options{Store: o.store, Logger: slog.New(slog.NewTextHandler(t.Output(), nil)), ListenURL: "http://127.0.0.1:2"}
	options.Configure(c)
	options.Tokens = auth.Tokens{Full: config.NewSecret("full"), ReadOnly: config.NewSecret("read")}
	if o.store == nil {
		options.Store = memory.New()
	}
	if s.store = options.Store; !o.own {
		options.Transport = s.partner
	}
	root := ode.OpenRoot(folder)
	var definitions []*deploy.Definition
	if root == nil || !root.IsEmpty() {
		found, findings := options.Languages.Read(deploy.Disk{}, folder)
		if definitions = found; findings.HasErrors() {
			t.Fatal(findings)
		}
	}
	options.OnStart = append(options.OnStart, func(ctx context.Context, a *app.App) error {
		if a.Mount(ode.Prefix, ode.Handler(a)); root == nil {
			return nil
		}
		return root.Follow(ctx, a, definitions, io.Discard)
	})
	s.App = app.New(options)
	t.Cleanup(s.close)
	findings, err := s.Deploy(t.Context(), definitions, false)
	if err != nil || findings.HasErrors() {
		t.Fatal(err, findings)
	}
	check(t, s.Start(t.Context()))
	return s
}

func (s *server) close() { check(s.t, s.Close(context.Background())) }

type response struct {
	t      *testing.T
	status int
	body   string
}

func (s *server) do(method, path, body string, header ...string) response {
	r := httptest.NewRequestWithContext(s.t.Context(), method, path, strings.NewReader(body))
	r.Header.Set("Content-Type", "text/xml")
	for i := 0; i < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r)
	return response{s.t, w.Code, w.Body.String()}
}

func envelope(body string, headers ...string) string {
	return `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/" xmlns:t="urn:desk"><s:Header>` +
		strings.Join(headers, "") + `</s:Header><s:Body>` + body + `</s:Body></s:Envelope>`
}

// send posts a message for an operation of the desk.
func (s *server) send(path, operation, text string, headers ...string) response {
	return s.do(http.MethodPost, path, envelope("<t:"+operation+">"+text+"</t:"+operation+">", headers...))
}

// manage calls an operation of a management service. Its arguments are XML.
func (s *server) manage(service, operation, arguments string) response {
	body := `<m:` + operation + ` xmlns:m="http://www.apache.org/ode/pmapi" xmlns:p="urn:p">` + arguments + `</m:` + operation + `>`
	return s.do(http.MethodPost, ode.Prefix+"/"+service, envelope(body), "Authorization", "Bearer full")
}

// want checks the status, and that the body matches each pattern but those that begin with "!".
func (r response) want(status int, patterns ...string) response {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("status %d, want %d: %s", r.status, status, r.body)
	}
	for _, pattern := range patterns {
		if pattern, not := strings.CutPrefix(pattern, "!"); regexp.MustCompile("(?s)"+pattern).MatchString(r.body) == not {
			r.t.Errorf("matching %q should be %v: %s", pattern, !not, r.body)
		}
	}
	return r
}

func (r response) ok(patterns ...string) response {
	r.t.Helper()
	return r.want(http.StatusOK, patterns...)
}

func (r response) faults(patterns ...string) {
	r.t.Helper()
	r.want(http.StatusInternalServerError, patterns...)
}

// find returns the group of a pattern's first match.
func (r response) find(pattern string) string {
	r.t.Helper()
	m := regexp.MustCompile("(?s)" + pattern).FindStringSubmatch(r.body)
	if m == nil {
		r.t.Fatalf("no %q in %s", pattern, r.body)
	}
	return m[1]
}

// until asks until the answer matches a pattern.
func (s *server) until(pattern string, ask func() response) (r response) {
	s.t.Helper()
	testenv.Await(s.t, pattern, func() bool {
		r = ask()
		return regexp.MustCompile("(?s)" + pattern).MatchString(r.body)
	})
	return r
}
