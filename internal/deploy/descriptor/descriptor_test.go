package descriptor_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/tutti/tutti/internal/deploy/descriptor"
	"github.com/tutti/tutti/internal/xml/tree"
)

const full = `<in-memory>true</in-memory><retired> 1 </retired><type>p:Base</type><property name="p:limit">7</property>
<provide partnerLink="client"><service name="p:Front" port="p:Port"/><enableSharing/></provide>
<invoke partnerLink="peer" usePeer2Peer="false"><service name="p:Back" port="Port"/>
<failureHandling xmlns="http://ode.apache.org/activityRecovery"><retryFor>2</retryFor></failureHandling></invoke>
<process-events><enable-event>scopeHandling</enable-event></process-events>`

func deploy(entry string) string {
	return `<deploy xmlns="http://ode.fivesight.com/schemas/2006/06/27/dd" xmlns:p="urn:p"><process name="p:A">` + "\n" + entry + `</process></deploy>`
}

func read(t *testing.T, entry string) []descriptor.Process {
	t.Helper()
	doc, err := tree.Parse("deploy.xml", []byte(deploy(entry)), tree.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return descriptor.Read(doc)
}

func name(local string) tree.Name { return tree.Name{Space: "urn:p", Local: local} }

func TestRead(t *testing.T) {
	p := read(t, full)[0]
	if p.Name != name("A") || p.Type != name("Base") || !p.InMemory || !p.Retired || p.Events != "activity" ||
		p.Properties[name("limit")].Text() != "7" || len(p.Findings) > 0 {
		t.Errorf("%+v", p)
	}
	if l := p.Links[0]; l.Name != "client" || !l.Provided || !l.Shared || l.Remote || l.Service != name("Front") || l.Port != "Port" {
		t.Errorf("%+v", l)
	}
	if l := p.Links[1]; l.Provided || l.Shared || !l.Remote || l.Failure.RetryFor != 2 {
		t.Errorf("%+v", l)
	}
}

func TestFindings(t *testing.T) {
	for entry, want := range map[string]string{
		`<active>perhaps</active>`:                `<active> needs true or false, not "perhaps"`,
		`<type>q:B</type>`:                        "<type> needs a qualified name",
		`<property name="q:x"/>`:                  "the name of a property",
		`<invoke><service/></invoke>`:             "<service> needs a qualified name",
		`</process><process name="p:A">`:          "listed twice",
		`<cleanup on="always"/>`:                  "<cleanup> is ignored",
		`<mex-interceptors/>`:                     "Java hooks",
		strings.Replace(full, ">2<", ">some<", 1): "retryFor",
	} {
		all := read(t, entry)
		if found := all[len(all)-1].Findings; len(found) != 1 || !strings.Contains(found[0].String(), want) || strings.HasPrefix(found[0].String(), "deploy.xml:1:") {
			t.Errorf("%s: got %v, want %q", entry, found, want)
		}
	}
}

const properties = `# A comment
alias.p = urn:p
host = bücher.example
mex.timeout = 1000
p.Back.ode.mex.timeout: 2000
p.Back.Port.ode.address = http://${host}/\
    ${env.ENDPOINT_PATH}
http.default-headers.X-Team=blue
`

func TestEndpoints(t *testing.T) {
	t.Setenv("ENDPOINT_PATH", "back")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(properties)
	for form, text := range map[string]string{
		"plain": properties, "BOM": "\ufeff" + properties, "UTF-16": utf16, "no last newline": strings.TrimSpace(properties),
		"CRLF": strings.ReplaceAll(properties, "\n", "\r\n"), "Latin-1": strings.ReplaceAll(properties, "ü", "\xfc"),
		"escaped": strings.ReplaceAll(properties, "ü", `\u00fc`),
	} {
		var e descriptor.Endpoints
		if err := e.Add("a.endpoint", []byte(text)); err != nil {
			t.Fatal(form, err)
		}
		got, findings := e.For(name("Back"), "Port")
		if got.Address != "http://bücher.example/back" || got.Wait != 2*time.Second || got.Partner.Headers["X-Team"].Reveal() != "blue" || len(findings) > 0 {
			t.Errorf("%s: %+v %v", form, got, findings)
		}
		if got, _ = e.For(name("Front"), "Port"); got.Address != "" || got.Wait != time.Second {
			t.Errorf("%s: another service has %+v", form, got)
		}
	}
}

func TestWrongEndpoints(t *testing.T) {
	empties := "k0=" // Each further key repeats the one before.
	for i := range 8 {
		empties += fmt.Sprintf("\nk%d=%s", i+1, strings.Repeat(fmt.Sprintf("${k%d}", i), 30))
	}
	for text, want := range map[string]string{
		empties:                            "a.endpoint:5:1: .*more than the limit of 1MB",
		"\n\nx=C:\\users\\x":               `a.endpoint:3:1: invalid unicode literal.*write a backslash as \\`,
		"\na.b.c.d.ode.address=x":          "a.endpoint:2:1: .*neither",
		"a\x00=\x00":                       "not text",
		`a=\u12`:                           "unicode",
		strings.Repeat("#", 1<<20+1):       "larger than the limit",
		"\n\nmex.timeout=soon":             "a.endpoint:3:1: .*milliseconds",
		"http.default-headers.A=x\\ny":     "no valid HTTP header",
		"address=${a}\na=${a}${a}${a}${a}": "has no value",
		"address=${env.NOT_SET_ANYWHERE}":  "has no value",
		"security.policy.file=policy.xml":  "neither signed nor encrypted",
		"http.request.gzip=true":           "is ignored",
	} {
		var e descriptor.Endpoints
		err := e.Add("a.endpoint", []byte(text))
		_, findings := e.For(name("Back"), "Port")
		got := fmt.Sprint(err, findings)
		for part := range strings.SplitSeq(want, ".*") {
			if !strings.Contains(got, part) {
				t.Errorf("%.40q: got %s, want %s", text, got, want)
			}
		}
	}
}

func FuzzEndpoints(f *testing.F) {
	f.Add([]byte(properties))
	f.Fuzz(func(t *testing.T, data []byte) {
		var e descriptor.Endpoints
		if err := e.Add("a.endpoint", data); err != nil && !errors.As(err, new(*tree.Error)) {
			t.Errorf("%v has no position", err)
		}
		e.For(name("Back"), "Port")
	})
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(deploy(full)))
	f.Fuzz(func(t *testing.T, data []byte) {
		doc, err := tree.Parse("deploy.xml", data, tree.Options{})
		if err != nil {
			return
		}
		for _, p := range descriptor.Read(doc) {
			if p.Name.Local == "" && !p.Findings.HasErrors() {
				t.Error("a process with no name is accepted")
			}
			for _, finding := range p.Findings {
				if finding.File != "deploy.xml" || finding.Line < 1 {
					t.Errorf("a finding with no place: %v", finding)
				}
			}
		}
	})
}
