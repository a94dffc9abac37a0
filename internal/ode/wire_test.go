package ode_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tutti/tutti/internal/store/memory"
	"github.com/tutti/tutti/internal/testenv"
)

func TestURLForms(t *testing.T) {
	s := serve(t, unit(t, files{"a.bpel": process("A", answers("$ask.p"))},
		entry("A", "Front"), entry("B", "Plain", "<type>p:A</type>"), entry("C", "Undeclared", "<type>p:A</type>")))
	for _, path := range []string{
		front, front + "/", front + ".P", front + "/ask", front + ".P/ask", "/app/processes/v1/front", "/services/Front",
		"/services/Plain", "/", "/ode/processes/Plain", "/ode/processes/Undeclared",
	} {
		s.send(path, "ask", path).ok(`<soapenv:Header></soapenv:Header>`, ">"+path+"</")
	}
	s.do(http.MethodGet, "/", "").ok(front+"\n", "/services/Plain\n", `!\.P`)
	s.do(http.MethodGet, front+"?wsdl", "").ok(`location="http://example.com` + front + `"`)
	s.send("/ode/processes/nothing", "ask", "").faults("Client</faultcode>")
	s.send(front, "nothing", "").faults("Client</faultcode>")

	s.do(http.MethodPost, front+"/ask", `<ask xmlns="urn:desk">bare</ask>`).ok(`^<\w*:?answer[^>]*>bare<`, "!Envelope")
	s.do(http.MethodPost, front, envelope(`<t:ask>first</t:ask><t:more/>`)).ok(">first<")
	s.do(http.MethodPost, front, strings.ReplaceAll(envelope(`<t:ask/>`), "schemas.xmlsoap.org/soap/envelope/", "www.w3.org/2003/05/soap-envelope")).ok("2003/05/soap-envelope")
	s.send(front, "ask", "", `<t:odd s:mustUnderstand="1"/>`).faults("MustUnderstand")
}

func TestFaultShape(t *testing.T) {
	serve(t, simple(t, receive+set("sorry", "'no'")+`<reply partnerLink="client" operation="ask" faultName="t:refused" variable="sorry"/>`)).
		send(front, "ask", "").faults(`:Server</faultcode><faultstring xmlns:q="urn:desk">q:refused</faultstring><detail><\w*:?sorry[^>]*>no<`)
	serve(t, simple(t, receive+`<throw faultName="t:odd"/>`)).
		send(front, "ask", "").faults(`<faultstring xmlns:q="urn:desk">q:odd</faultstring><detail></detail>`)
	serve(t, simple(t, receive+`<wait><for>'P1D'</for></wait>`+reply).with("a.endpoint", "mex.timeout=20")).
		send(front, "ask", "").faults(`<faultcode xmlns:q="http://ode.apache.org">q:Fault<`, ">Timeout or execution error when waiting for response to MEX")
}

func TestHeadersTravelWithTheirVariable(t *testing.T) {
	s := serve(t, simple(t, receive+`<assign><copy><from variable="ask" header="tenant"/><to variable="tell" part="p"/></copy>
		<copy><from>concat($tell.p, '!')</from><to variable="ask" header="added"/></copy></assign>`+invoke+reply))
	s.partner.answerWith(http.StatusOK, envelope(`<t:answer/>`, `<t:receipt>7</t:receipt>`))
	s.send(front, "ask", "", `<t:tenant>north</t:tenant>`, `<From xmlns="http://www.w3.org/2005/08/addressing">caller</From>`).ok(`Header>.*receipt[^>]*>7<.*Header>`)
	s.call(1).ok(`tenant[^>]*>north<`, `<added>north!<`, "!caller<", `SOAPAction: "urn:ask"`,
		`<wsa:To [^>]*>http://127.0.0.1:1/ode/processes/back<`, `<wsa:Action [^>]*>urn:ask<`, "<wsa:MessageID", `<wsa:ReplyTo [^>]*><wsa:Address>[^<]*/anonymous<`)
}

const awaitsCallback = receive + invoke + `<receive partnerLink="peer" operation="tell" variable="tell"/>`

func session(space, id string) string {
	return `<session xmlns="http://www.` + space + `/type/session">` + id + `</session>`
}

func TestSessionFindsItsInstance(t *testing.T) {
	s := serve(t, simple(t, awaitsCallback+set("answer", "$tell.p")+invoke+reply, link("provide", "peer", "Side")))
	s.partner.answer = func(call string) (int, string) {
		return http.StatusOK, envelope(`<t:answer>` + strings.Split(call, "\n")[0] + `</t:answer>`)
	}
	var ids []string
	var open sync.WaitGroup
	for i, want := range []string{"/first<", "/second<"} {
		open.Go(func() { s.send(front, "ask", want[:4]).ok(want) })
		ids = append(ids, s.call(i+1).ok(`callback [^>]*apache.org/ode/type/session`, `callback [^>]*intalio`).
			find(`<wsa:Address>http://127.0.0.1:2/ode/processes/side</wsa:Address><ses:session>(\w+)<`))
	}
	callback := func(path string) string {
		return `<callback xmlns="http://www.apache.org/ode/type/session"><Address xmlns="http://www.w3.org/2005/08/addressing">http://127.0.0.1:1` +
			path + `</Address><session>theirs</session></callback>`
	}
	s.send("/ode/processes/side", "tell", "", session("intalio.com", ids[1]), callback("/second")).want(http.StatusAccepted)
	s.call(3).ok(`<ses:session [^>]*>theirs<`, ids[1], "!"+ids[0])
	s.send("/ode/processes/side", "tell", "", session("apache.org/ode", ids[0]), callback("/first")).want(http.StatusAccepted)
	open.Wait()
}

func TestCallbackWithNoSessionGoesToTheOldest(t *testing.T) {
	s := serve(t, simple(t, awaitsCallback+set("answer", "$tell.p")+reply, link("provide", "peer", "Side")).with("a.endpoint", "ws-addressing.headers=false"))
	s.send("/ode/processes/side", "tell", "early").want(http.StatusAccepted)
	s.send(front, "ask", "").ok(">early<")
	s.call(1).ok("!addressing", "!session")
}

func TestSessionsBetweenProcesses(t *testing.T) {
	// B is told nothing of where A is, and answers the later questions sooner.
	s := serve(t, unit(t, files{
		"a.bpel": process("A", awaitsCallback+set("answer", "$tell.p")+reply),
		"b.bpel": process("B", answers("''")+`<wait><for>concat('PT0.0', 9 - $ask.p, 'S')</for></wait>`+set("tell", "$ask.p")+
			`<invoke partnerLink="client" operation="tell" inputVariable="tell"/>`),
	}, entry("A", "Front", link("provide", "peer", "Side"), link("invoke", "peer", "Back")), entry("B", "Back")))
	var open sync.WaitGroup
	for i := range 8 {
		open.Go(func() { s.send(front, "ask", fmt.Sprint(i)).ok(fmt.Sprintf(">%d<", i), "!session") })
	}
	open.Wait()
}

func TestEndpointProperties(t *testing.T) {
	t.Setenv("DESK_KEY", "secret")
	web := files{
		"conf/all.endpoint":               "http.default-headers.X-Who=server\n",
		"processes/u/sub/unit.endpoint":   "alias.s=urn:services\naddress=http://127.0.0.1:3/all\nhost=127.0.0.1:4\ns.Back.ode.address=http://127.0.0.1:3/service\ns.Back.P.ode.address=http://${host}/port\n",
		"processes/u/other/more.endpoint": "http.default-headers.X-Who=unit\nhttp.default-headers.X-Key=${env.DESK_KEY}",
	}.write(t, t.TempDir())
	folder := simple(t, receive+invoke+reply).write(t, filepath.Join(web, "processes", "u"))
	db := memory.New()
	s := setup{store: db}.serve(t, folder)
	s.send(front, "ask", "").ok("from outside")
	s.call(1).ok("^POST http://127.0.0.1:4/port\n", "X-Who: server", "X-Key: secret")
	s.close()

	s = setup{store: db}.serve(t, filepath.Join(files{"processes/.keep": ""}.write(t, t.TempDir()), "processes"))
	s.send(front, "ask", "").ok()
	s.call(1).ok("^POST http://127.0.0.1:4/port\n", "X-Who: server")
	stored, err := db.Deployment(t.Context(), 1)
	if check(t, err); strings.Contains(string(stored.Archive), "secret") {
		t.Error("the value of an environment variable is in the store")
	}

	s = setup{yaml: "processes: {A: {links: {peer: {address: 'http://127.0.0.1:5/yaml'}}}}"}.serve(t, folder)
	s.send(front, "ask", "").ok()
	s.call(1).ok("^POST http://127.0.0.1:5/yaml\n", "X-Who: server")
}

func TestProxy(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, envelope("<t:answer>"+r.URL.String()+" "+r.Header.Get("Proxy-Authorization")+"</t:answer>"))
	}))
	defer proxy.Close()
	host, port, _ := strings.Cut(proxy.Listener.Addr().String(), ":")
	f := simple(t, receive+invoke+reply).with("a.endpoint", "http.proxy.host="+host+"\nhttp.proxy.port="+port+"\nhttp.proxy.user=u\nhttp.proxy.password=p")
	setup{own: true}.serve(t, f.write(t, t.TempDir())).send(front, "ask", "").ok(">http://127.0.0.1:1/ode/processes/back Basic dTpw<")
}

func TestPeerToPeer(t *testing.T) {
	for attribute, want := range map[string]string{``: ">from B<", `usePeer2Peer="false"`: ">from outside<"} {
		f := unit(t, files{"a.bpel": process("A", receive+invoke+reply), "b.bpel": process("B", answers("'from B'")), "a.endpoint": "address=http://127.0.0.1:3/"},
			entry("A", "Front", strings.Replace(link("invoke", "peer", "Back"), ">", " "+attribute+">", 1)), entry("B", "Back"))
		serve(t, f).send(front, "ask", "").ok(want)
	}
}

func handling(content string) string {
	return "<ar:failureHandling>" + content + "</ar:failureHandling>"
}

func TestFailureHandling(t *testing.T) {
	const twice = "<ar:retryFor>2</ar:retryFor><ar:faultOnFailure>true</ar:faultOnFailure>"
	caught := func(inScope string) string {
		return receive + `<scope>` + inScope + `<faultHandlers><catch faultName="ar:activityFailure">` + set("answer", "'failed'") + `</catch>
			<catch faultName="t:refused">` + set("answer", "'refused'") + `</catch></faultHandlers>` + invoke + `</scope>` + reply
	}
	onLink := unit(t, files{"a.bpel": process("A", caught(""))}, entry("A", "Front", link("invoke", "peer", "Back", handling(twice))))
	fault := func(detail string) string {
		return envelope(`<s:Fault><faultcode>s:Server</faultcode><faultstring>no</faultstring><detail>` + detail + `</detail></s:Fault>`)
	}
	for _, f := range []files{simple(t, caught(handling(twice))), onLink} {
		s := serve(t, f)
		s.partner.answerWith(http.StatusInternalServerError, fault("<t:undeclared/>"))
		s.send(front, "ask", "").ok(">failed<")
		s.partner.answerWith(http.StatusInternalServerError, fault("<t:sorry/>"))
		if s.send(front, "ask", "").ok(">refused<"); len(s.partner.called()) != 4 {
			t.Errorf("%d calls, want three attempts and then one", len(s.partner.called()))
		}
	}
}

func TestFaultOfALocalProcessIsCaught(t *testing.T) {
	serve(t, unit(t, files{
		"a.bpel": process("A", receive+`<scope><faultHandlers><catch faultName="t:odd">`+set("answer", "'caught'")+`</catch></faultHandlers>`+invoke+`</scope>`+reply),
		"b.bpel": process("B", receive+`<throw faultName="t:odd"/>`),
	}, entry("A", "Front", link("invoke", "peer", "Back")), entry("B", "Back"))).send(front, "ask", "").ok(">caught<")
}

func TestSharedService(t *testing.T) {
	subscriber := func(name string) string {
		return process(name, answers("'"+name+"'")+set("tell", "concat('"+name+" got ', $ask.p)")+`<invoke partnerLink="peer" operation="tell" inputVariable="tell"/>`)
	}
	shared := func(name string) string {
		return `<process name="p:` + name + `">` + link("provide", "client", "Back", "<enableSharing/>") + link("invoke", "peer", "Side") + `</process>`
	}
	s := serve(t, unit(t, files{"a.bpel": process("A", receive+invoke+reply), "b.bpel": subscriber("B"), "c.bpel": subscriber("C")},
		entry("A", "Front", link("invoke", "peer", "Back")), shared("B"), shared("C")))
	s.send(back, "ask", "1").ok(">C<") // the one that was deployed last
	s.send(front, "ask", "2").ok(">C<")
	s.call(4)
	response{t, http.StatusOK, strings.Join(s.partner.called(), "")}.ok("B got 1", "C got 1", "B got 2", "C got 2")
}

func TestRouteAll(t *testing.T) {
	for name, correlation := range map[string]string{"by key": byKey, "with no key": ""} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, simple(t, answers("''")+`<while><condition>true()</condition><sequence>
				<receive partnerLink="client" operation="tell" variable="tell" route="all">`+correlation+`</receive>`+invoke+`</sequence></while>`))
			for _, key := range []string{"x", "x", "x", "y"} {
				s.send(front, "ask", key).ok()
			}
			s.send(front, "tell", "x").want(http.StatusAccepted)
			check(t, s.Settle(t.Context(), false))
			if got, want := len(s.partner.called()), map[string]int{byKey: 3, "": 4}[correlation]; got != want {
				t.Errorf("%d instances took the message, want %d", got, want)
			}
		})
	}
}

func TestFallback(t *testing.T) {
	f := simple(t, answers("'new'")+`<receive partnerLink="client" operation="tell" variable="tell">`+byKey+`</receive>`+polled)
	s := setup{yaml: "fallback: http://127.0.0.1:6/ode"}.serve(t, f.write(t, t.TempDir()))
	s.send(front, "ask", "mine").ok(">new<")
	s.send(front+".P", "poll", "theirs").ok("from outside")
	s.call(1).ok("^POST http://127.0.0.1:6"+front+".P\n", "<t:poll>theirs</t:poll></s:Body></s:Envelope>$")

	// A message that is early for an instance of this engine waits for it.
	early := make(chan response)
	go func() { early <- s.send(front, "poll", "mine") }()
	testenv.Await(t, "the early message", func() bool { return s.waiting() == 1 })
	s.send(front, "tell", "mine").want(http.StatusAccepted)
	(<-early).ok(">new<")

	s.partner.answerWith(http.StatusAccepted, "")
	s.send(front, "tell", "mine").want(http.StatusAccepted) // That instance has ended.
	s.call(2).ok("<t:tell>mine")
	s.do(http.MethodPost, front, envelope("<t:tell>again</t:tell>"), "Via", "1.1 tutti").want(http.StatusAccepted)
	if len(s.partner.called()) != 2 || s.waiting() != 1 {
		t.Error("a message was forwarded twice")
	}
}

func (s *server) waiting() int {
	n, err := s.store.Waiting(s.t.Context(), 1)
	check(s.t, err)
	return n
}

func TestDescriptorSettings(t *testing.T) {
	s := serve(t, unit(t, files{"a.bpel": process("A", answers("concat(ode:process-property('t:greeting'), ' ', $ode:pid)")), "unlisted.bpel": process("U", answers("1"))},
		entry("A", "Front", `<property name="t:greeting" xmlns:t="urn:desk">hello</property><in-memory>true</in-memory>`),
		entry("B", "Back", `<type>p:A</type><property name="t:greeting" xmlns:t="urn:desk">salut</property><process-events generate="none"/>`),
		entry("C", "Side", `<type>p:A</type><active>false</active>`)))
	s.send(front, "ask", "").ok(`>hello \d+<`)
	iid := s.send(back, "ask", "").find(`>salut (\d+)<`)
	s.manage("InstanceManagement", "getInstanceInfo", "<iid>"+iid+"</iid>").ok(`\{urn:p\}B-`, "!event-info")
	s.send("/ode/processes/side", "ask", "").faults("Client")
	s.manage("ProcessManagement", "listProcesses", "<filter>status=retired</filter>").ok(`\}C-`, `!\}[ABU]-`)
	s.manage("ProcessManagement", "listAllProcesses", "").ok(`!\}U-`, `name="q:greeting">salut<`)
	for _, p := range s.Engine().Processes() {
		if p.InMemory != (p.Program.Name.Local == "A") {
			t.Errorf("%s in memory: %v", p.Program.Name, p.InMemory)
		}
	}
}
