package dialect_test

import (
	"cmp"
	"context"
	_ "embed"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/bpel/dialect"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
)

//go:embed testdata/test.wsdl
var definitions string

const (
	version11 = "http://schemas.xmlsoap.org/ws/2003/03/business-process/"
	draft     = "http://schemas.xmlsoap.org/ws/2004/03/business-process/"
	xpath2    = `expressionLanguage="` + syntax.XPath2 + `" queryLanguage="` + syntax.XPath2 + `"`
	sun       = "http://www.sun.com/wsbpel/2.0/process/executable/SUNExtension"
	input     = `<t:in xmlns:t="urn:test" id="7"><a>hello</a><n>3</n><item>x</item><item>y</item></t:in>`
)

// prefixes are declared in a process that uses them, so that no other shows their signs.
var prefixes = map[string]string{
	"ode": "http://www.apache.org/ode/type/extension", "xvar": "http://ode.apache.org/externalVariables",
	"sxt": sun + "/Trace", "sxeh": sun + "/ErrorHandling", "sxxf": sun + "/XPathFunctions", "sxed": sun + "/Editor", "sxtx": sun + "/Transaction",
	"bpelx": "http://schemas.oracle.com/bpel/extension", "ora": "http://schemas.oracle.com/xpath/extension",
	"xp20":   "http://www.oracle.com/XSL/Transform/java/oracle.tip.pc.services.functions.Xpath20",
	"oraext": "http://www.oracle.com/XSL/Transform/java/oracle.tip.pc.services.functions.ExtFunc",
	"b4p":    "http://docs.oasis-open.org/ns/bpel4people/bpel4people/200803", "fn": "http://www.w3.org/2005/xpath-functions",
	"xsi": "http://www.w3.org/2001/XMLSchema-instance", "other": "urn:other",
}

// A sample is a process that receives $in, does something, and replies with $out.
type sample struct {
	// dialect is empty for the one that the files suggest, and version for 2.0.
	dialect dialect.Name
	version string
	// attrs go on the process, head before its variables, and vars among them.
	attrs, head, vars, body string
	// wsdl is added to test.wsdl.
	wsdl string
	// edit has pairs of a text and its replacement, for every file.
	edit  []string
	files map[string]string

	// want matches the reply, warns a warning, fails the first error, logs the log and
	// calls what the partner is sent.
	want, warns, fails, logs, calls string
}

func (s sample) process() string {
	version := cmp.Or(s.version, syntax.Namespace)
	imports := `<import namespace="urn:test" location="test.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/>`
	if version == version11 {
		imports = ""
	}
	text := s.attrs + `>` + imports + `
<partnerLinks><partnerLink name="client" partnerLinkType="t:Link" myRole="service"/><partnerLink name="partner" partnerLinkType="t:Link" partnerRole="service"/></partnerLinks>` + s.head + `
<variables><variable name="in" messageType="t:in"/><variable name="out" messageType="t:out"/>` + s.vars + `</variables>
<sequence><receive partnerLink="client" portType="t:Service" operation="go" variable="in" createInstance="yes"/>
` + s.body + `
<reply partnerLink="client" portType="t:Service" operation="go" variable="out"/></sequence></process>`
	for prefix, space := range prefixes {
		if strings.Contains(text, prefix+":") {
			text = `xmlns:` + prefix + `="` + space + `" ` + text
		}
	}
	return `<process name="Test" targetNamespace="urn:process" xmlns="` + version + `" xmlns:bpel="` + version +
		`" xmlns:t="urn:test" xmlns:xs="http://www.w3.org/2001/XMLSchema" ` + text
}

func (s sample) read() ([]*deploy.Definition, diag.List) {
	edit := strings.NewReplacer(s.edit...).Replace
	fsys := fstest.MapFS{
		"u/test.bpel": {Data: []byte(edit(s.process()))},
		"u/test.wsdl": {Data: []byte(edit(strings.Replace(definitions, "<!--more-->", s.wsdl, 1)))},
	}
	for name, content := range s.files {
		if fsys["u/"+name] = (&fstest.MapFile{Data: []byte(edit(content))}); content == "" {
			delete(fsys, "u/"+name)
		}
	}
	found, findings := deploy.Options{Dialect: func(tree.Name) dialect.Name { return s.dialect }}.Read(fsys, "u")
	for _, d := range found {
		findings = append(findings, app.Check(d)...)
	}
	return found, findings
}

func matches(t *testing.T, what, pattern, text string) {
	t.Helper()
	if !regexp.MustCompile("(?s)" + pattern).MatchString(text) {
		t.Errorf("%s does not match %q:\n%s", what, pattern, text)
	}
}

func lines(findings diag.List) (text string) {
	for _, f := range findings {
		text += f.String() + "\n"
	}
	return text
}

// partner is every host that a sample calls. It is down for a path that says so.
type partner struct{ calls *strings.Builder }

func (p partner) RoundTrip(r *http.Request) (*http.Response, error) {
	_, _ = io.Copy(p.calls, io.MultiReader(strings.NewReader(r.URL.String()+" "), r.Body))
	w := httptest.NewRecorder()
	if strings.Contains(p.calls.String(), ">down<") {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	_, _ = w.WriteString(`<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body><t:out xmlns:t="urn:test">called</t:out></s:Body></s:Envelope>`)
	return w.Result(), nil
}

// noise is what a reply has that no sample is about.
var noise = regexp.MustCompile(` xmlns(:\w+)?="[^"]*"|^<\w*:?out[^>]*>|</\w*:?out>$`)

func (s sample) check(t *testing.T) {
	found, findings := s.read()
	if s.fails != "" {
		matches(t, "the first error", `^u/[\w./]+:\d+:\d+: [^\n]*`+s.fails, lines(findings.Errors()))
		return
	}
	if findings.HasErrors() {
		t.Fatal(lines(findings))
	}
	matches(t, "the findings", s.warns, lines(findings))
	// What runs is what a restart would compile.
	d, err := deploy.Restore(found[0].Archive)
	if err != nil {
		t.Fatal(err)
	}
	var log, calls strings.Builder
	o := app.Options{Logger: slog.New(slog.NewTextHandler(&log, nil)), CallerTimeout: 20 * time.Second, Config: &config.Config{
		Processes: map[string]config.Process{"Test": {Links: map[string]config.Link{"partner": {Address: config.NewURL("http://127.0.0.1:1/partner")}}}},
	}}
	o.Transport = partner{&calls}
	a := app.New(o)
	if findings, err = a.Deploy(t.Context(), []*deploy.Definition{d}, false); err != nil || findings.HasErrors() || a.Start(t.Context()) != nil {
		t.Fatal(err, findings)
	}
	request, err := a.ReadRequest(d.Program.Name, "go", "input", []byte(input))
	if err != nil {
		t.Fatal(err)
	}
	reply, _ := a.Send(t.Context(), request) // A fault has a body too.
	if err := a.Close(context.Background()); err != nil {
		t.Fatal(err)
	}
	matches(t, "the reply", "^(?:"+s.want+")$", noise.ReplaceAllString(string(reply), ""))
	matches(t, "the log", s.logs, log.String())
	matches(t, "the calls", s.calls, noise.ReplaceAllString(calls.String(), ""))
}

// try checks samples, in a dialect unless they have their own.
func try(t *testing.T, name dialect.Name, samples map[string]sample) {
	for title, s := range samples {
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			s.dialect = cmp.Or(s.dialect, name)
			s.check(t)
		})
	}
}

func cp(from, to string) string { return `<copy><from>` + from + `</from><to>` + to + `</to></copy>` }

func assign(copies ...string) string { return `<assign>` + strings.Join(copies, "") + `</assign>` }

// gives is a body that replies with an expression.
func gives(expression string) string { return assign(cp(expression, "$out.p")) }

func caught(handlers, body string) string {
	return `<scope><faultHandlers>` + handlers + `</faultHandlers><sequence>` + body + `</sequence></scope>`
}

const (
	invoke = `<invoke partnerLink="partner" operation="go" inputVariable="in" outputVariable="out"/>`
	echo   = `<assign><copy><from variable="in" part="p"/><to variable="out" part="p"/></copy></assign>`
	whole  = `<a>hello</a><n>3</n><item>x</item><item>y</item>`
)
