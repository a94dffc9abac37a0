package tutti_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/binding"
	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/value"
)

// users has each of $in users, side by side, do some activities with its number as $in.
func users(declarations, activities string) string {
	return `<forEach parallel="yes" counterName="user"><startCounterValue>1</startCounterValue><finalCounterValue>$in.body</finalCounterValue>
		<scope>` + declarations + `<variables><variable name="in" messageType="l:note"/><variable name="out" messageType="l:note"/></variables>
		<correlationSets><correlationSet name="own" properties="l:id"/></correlationSets>
		<sequence><assign><copy><from>$user</from><to variable="in" part="body"/></copy></assign>` + activities + `</sequence></scope></forEach>`
}

const correlatedVisit = `<invoke partnerLink="site" operation="visit" inputVariable="in" outputVariable="out">
	<correlations><correlation set="own" initiate="join" pattern="request"/></correlations></invoke>`

// A ledger has the text of each call, by its session.
type ledger struct {
	mu    sync.Mutex
	calls map[string][]string
}

func (l *ledger) add(session, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.calls == nil {
		l.calls = map[string][]string{}
	}
	l.calls[session] = append(l.calls[session], text)
}

// expect checks that each session has had some calls, all from a user of its own.
func (l *ledger) expect(t *testing.T, sessions, calls int) {
	t.Helper()
	l.mu.Lock()
	defer l.mu.Unlock()
	seen := map[string]bool{}
	for session, texts := range l.calls {
		if seen[texts[0]] = true; !slices.Equal(texts, slices.Repeat(texts[:1], calls)) {
			t.Errorf("session %s had the calls %q", session, texts)
		}
	}
	if len(l.calls) != sessions || len(seen) != sessions {
		t.Errorf("got %d sessions of %d users; want %d", len(l.calls), len(seen), sessions)
	}
}

// statefulSite is a partner in Go that counts the sessions that have ended.
func statefulSite(l *ledger, ended *atomic.Int32) tutti.Option {
	var opened atomic.Int32
	return tutti.WithBinding(binding.Binding{Link: "site", Open: func(context.Context) (binding.Handler, func(), error) {
		session := fmt.Sprint(opened.Add(1))
		return binding.HandlerFunc(func(_ context.Context, call binding.Call) (value.Message, error) {
			l.add(session, call.Request.Parts[0].Text())
			return note(session), nil
		}), func() { ended.Add(1) }, nil
	}})
}

var noteText = regexp.MustCompile(`>(\d+)<`)

// soapSite returns the URL of a partner that echoes each request, once it has shown it to see.
func soapSite(t *testing.T, see func(w http.ResponseWriter, r *http.Request, text string)) string {
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		text := strings.Trim(string(noteText.Find(body)), "><")
		see(w, r, text)
		w.Header().Set("Content-Type", "text/xml")
		fmt.Fprintf(w, `<Envelope xmlns="http://schemas.xmlsoap.org/soap/envelope/"><Body><note xmlns="urn:lab">%s</note></Body></Envelope>`, text)
	}))
	t.Cleanup(s.Close)
	return s.URL
}

// Fifty users of one link each correlate on an id of their own, and make three calls.
func TestEachCorrelationValueHasASession(t *testing.T) {
	process := tutti.WithProcesses(lab(users("", strings.Repeat(correlatedVisit, 3))+
		`<reply partnerLink="client" operation="run" variable="in"/><wait><for>'P1D'</for></wait>`, ""))
	t.Run("in Go", func(t *testing.T) {
		var l ledger
		var ended atomic.Int32
		if got := run(t, open(t, process, statefulSite(&l, &ended)), "50"); got != "50" {
			t.Fatal(got)
		}
		l.expect(t, 50, 3)
		testenv.Await(t, "the sessions to close with their scopes, while the instance lives on", func() bool { return ended.Load() == 50 })
	})
	t.Run("over SOAP", func(t *testing.T) {
		var byCookie, byConnection ledger
		var issued atomic.Int32
		site := soapSite(t, func(w http.ResponseWriter, r *http.Request, text string) {
			cookie, err := r.Cookie("session")
			if err != nil {
				cookie = &http.Cookie{Name: "session", Value: fmt.Sprint(issued.Add(1))}
				http.SetCookie(w, cookie)
			}
			byCookie.add(cookie.Value, text)
			byConnection.add(r.RemoteAddr+" "+cookie.Value, text) // A closed connection's port may be used again.
		})
		e := open(t, process, withYAML(t, "processes: {Lab: {links: {site: {session: true, address: '"+site+"'}}}}"))
		if got := run(t, e, "50"); got != "50" {
			t.Fatal(got)
		}
		byCookie.expect(t, 50, 3)
		byConnection.expect(t, 50, 3)
	})
}

func TestUncorrelatedCallsShareTheSessionOfTheirLink(t *testing.T) {
	var l ledger
	var ended atomic.Int32
	e := open(t, tutti.WithProcesses(lab(users("", visit)+visit, "")), statefulSite(&l, &ended))
	if first, second := run(t, e, "5"), run(t, e, "5"); first != "1" || second != "2" || len(l.calls["1"]) != 6 {
		t.Errorf("got %s, %s and %v", first, second, l.calls)
	}
}

func TestRestartLosesASession(t *testing.T) {
	var ended atomic.Int32
	options := []tutti.Option{tutti.WithData(t.TempDir()), statefulSite(new(ledger), &ended), tutti.WithProcesses(lab(visit+`
		<reply partnerLink="client" operation="run" variable="in"><correlations><correlation set="byID" initiate="yes"/></correlations></reply>
		<receive partnerLink="client" operation="run" variable="in"><correlations><correlation set="byID"/></correlations></receive>
		<scope><faultHandlers><catch faultName="tt:sessionLost"><sequence>`+visit+`
			<assign><copy><from>concat('lost, and then ', $out.body)</from><to variable="out" part="body"/></copy></assign>
		</sequence></catch></faultHandlers>`+visit+`</scope>`, ""))}
	e := open(t, options...)
	if got := run(t, e, "a") + run(t, e, "b") + run(t, e, "a"); got != "ab1" {
		t.Fatal(got)
	}
	if err := e.Close(t.Context()); err != nil || ended.Load() != 2 {
		t.Fatalf("%d sessions ended: %v", ended.Load(), err)
	}
	if got := run(t, open(t, options...), "b"); got != "lost, and then 3" {
		t.Error(got)
	}
}

// Odd users assign the address of one partner, and even users another's.
func TestProcessAssignsAddresses(t *testing.T) {
	for form, reference := range map[string]string{
		"a plain URL":   `'%s'`,
		"WS-Addressing": `<literal><wsa:EndpointReference><wsa:Address>%s</wsa:Address></wsa:EndpointReference></literal>`,
		"a service-ref": `<literal><sref:service-ref><wsa:EndpointReference><wsa:Address>%s</wsa:Address></wsa:EndpointReference></sref:service-ref></literal>`,
	} {
		var l ledger
		assign := func(name string) string {
			site := soapSite(t, func(_ http.ResponseWriter, _ *http.Request, text string) { l.add(name, text) })
			return `<assign><copy><from>` + fmt.Sprintf(reference, site) + `</from><to partnerLink="site"/></copy></assign>`
		}
		e := open(t, tutti.WithProcesses(lab(users(
			`<partnerLinks><partnerLink name="site" partnerLinkType="l:Site" partnerRole="site"/></partnerLinks>`,
			`<if><condition>$user mod 2 = 1</condition>`+assign("M1")+`<else>`+assign("M2")+`</else></if>`+visit), "")))
		got := run(t, e, "10")
		for _, texts := range l.calls {
			slices.Sort(texts)
		}
		if got += fmt.Sprint(l.calls); got != "10map[M1:[1 3 5 7 9] M2:[10 2 4 6 8]]" {
			t.Errorf("%s: got %s", form, got)
		}
	}
}

func TestAddressFromAMessageMustBeAllowed(t *testing.T) {
	var calls atomic.Int32
	site := soapSite(t, func(http.ResponseWriter, *http.Request, string) { calls.Add(1) })
	host := strings.TrimPrefix(site, "http://")
	process := tutti.WithProcesses(lab(`<assign><copy><from>string($in.body)</from><to partnerLink="site"/></copy></assign>`+visit, ""))
	for yaml, allowed := range map[string]bool{
		"":                         false,
		"allow: ['127.0.0.1:1']":   false,
		"allow: ['*.example.com']": false,
		"allow: ['" + host + "']":  true,
		"allow: [127.0.0.0/8]":     true,
		"processes: {Lab: {links: {site: {address: '" + site + "/other'}}}}": true,
	} {
		calls.Store(0)
		got := run(t, open(t, process, withYAML(t, yaml)), site)
		refused := strings.Contains(got, strconv.Quote(host)) && strings.Contains(got, `"allow" in tutti.yaml`)
		if refused == allowed || (calls.Load() == 1) != allowed {
			t.Errorf("%s: got %q after %d calls", yaml, got, calls.Load())
		}
	}
}
