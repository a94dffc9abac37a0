package ode_test

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/ode"
	"github.com/tutti/tutti/internal/store/memory"
	"github.com/tutti/tutti/internal/testenv"
)

const (
	deployment = "DeploymentService"
	processes  = "ProcessManagement"
	instances  = "InstanceManagement"
)

func TestManagementNeedsTheToken(t *testing.T) {
	s := serve(t, simple(t, answers("1")))
	basic := func(password string) string {
		return "Basic " + base64.StdEncoding.EncodeToString([]byte("anyone:"+password))
	}
	const list, retire = ode.Prefix + "/ProcessManagement/listAllProcesses", ode.Prefix + "/ProcessManagement/setRetired?pid=A-1&retired=true"
	s.do(http.MethodGet, list, "").want(http.StatusUnauthorized)
	s.do(http.MethodGet, list, "", "Authorization", basic("wrong")).want(http.StatusUnauthorized)
	s.do(http.MethodGet, list, "", "Authorization", basic("read")).ok(`^<\?xml[^>]*><pmapi:listAllProcessesResponse [^>]*><process-info-list`)
	s.do(http.MethodGet, retire, "", "Authorization", "Bearer read").want(http.StatusForbidden)
	s.do(http.MethodGet, retire, "", "Authorization", basic("full"), "Sec-Fetch-Site", "cross-site").want(http.StatusForbidden)
	s.do(http.MethodGet, retire, "", "Authorization", basic("full")).ok(">RETIRED<")
	s.manage(instances, "replay", "").faults("Client", "has no operation")
	s.do(http.MethodPost, list, "<a", "Authorization", "Bearer full").faults("request:1:")
}

func (s *server) upload(name string, f files) response {
	var b bytes.Buffer
	archive := zip.NewWriter(&b)
	for name, content := range f {
		w, err := archive.Create(name)
		check(s.t, err)
		_, err = w.Write([]byte(content))
		check(s.t, err)
	}
	check(s.t, archive.Close())
	return s.manage(deployment, "deploy", `<name>`+name+`</name><package><zip xmlns="http://www.apache.org/ode/deployapi">`+
		base64.StdEncoding.EncodeToString(b.Bytes())+`</zip></package>`)
}

func emptyRoot(t *testing.T) string {
	root := filepath.Join(t.TempDir(), "processes")
	check(t, os.Mkdir(root, 0o755))
	return root
}

func TestDeploymentService(t *testing.T) {
	s := setup{}.serve(t, emptyRoot(t))
	two := unit(t, files{"a.bpel": process("A", answers("'one'")+polled), "b.bpel": process("B", answers("1"))}, entry("A", "Front"), entry("B", "Back"))
	for range 2 {
		s.upload("Shop", two).ok(`<response><deployapi:name [^>]*>Shop-1<`, `xmlns:q="urn:p"[^>]*>q:A-1<`, `>q:B-1<`)
	}
	s.send(front, "ask", "k").ok(">one<")
	s.upload("Shop", simple(t, answers("$nothing"))).faults(`a.bpel:\d+:\d+`)
	s.upload("Shop", files{"a.bpel": ""}).faults("no deploy.xml")
	s.upload("../Shop", two).faults("not a name")
	s.upload("Shop", files{"../deploy.xml": ""}).faults("outside the bundle")
	s.upload("Rival", unit(t, files{"c.bpel": process("C", answers("1"))}, entry("C", "Front"))).faults("served by process")

	s.upload("Shop", simple(t, answers("'two'"))).ok(">Shop-3<", ">q:A-3<")
	s.send(front, "ask", "").ok(">two<")
	s.send(back, "ask", "").faults("Client")
	s.manage(deployment, "listDeployedPackages", "").ok(">Shop-1<.*>Shop-3<")
	s.manage(deployment, "listProcesses", "<packageName>Shop-1</packageName>").ok("<processIds>.*q:A-1<.*q:B-1<")
	s.manage(deployment, "getProcessPackage", "<processName>p:A-3</processName>").ok("<packageName>Shop-3<")
	s.manage(processes, "listProcesses", "<filter>name=A* deployed>1h</filter><orderKeys>-version</orderKeys>").ok(`A-3<.*ACTIVE<.*A-1<.*RETIRED<`, `!B-1`)
	s.manage(processes, "getProcessInfo", "<pid>p:A-1</pid>").ok(`state="ACTIVE" count="1"`, `package>Shop-1<`, `document>a.bpel<`, `name>services.wsdl<`)
	s.manage(processes, "getProcessInfo", "<pid>p:A-9</pid>").faults("ProcessNotFoundException")

	s.manage(processes, "activate", "<pid>{urn:p}A-1</pid>").ok("status>ACTIVE<")
	s.send(front, "ask", "l").ok(">one<")
	s.manage(deployment, "undeploy", "<packageName>Shop-1</packageName>").ok("<response>true<")
	s.manage(deployment, "undeploy", "<packageName>Shop-3</packageName>").ok("<response>true<")
	s.manage(deployment, "undeploy", "<packageName>Shop-3</packageName>").faults("no package")
	s.send(front, "ask", "m").faults("Client")
	s.send(front, "poll", "k").ok(">one<") // No instance is discarded.
}

func TestInstanceManagement(t *testing.T) {
	s := serve(t, simple(t, answers("$ode:pid")+`<scope name="Inner"><variables><variable name="n" element="t:tell"/></variables>
		<sequence>`+polled+`<throw faultName="t:odd"/></sequence></scope>`))
	var iids []string
	for _, key := range []string{"a", "b", "c"} {
		iids = append(iids, s.send(front, "ask", key).find(`>(\d+)<`))
	}
	iid := func(i int) string { return "<iid>" + iids[i] + "</iid>" }
	list := func(filter, order, limit string, want ...int) {
		t.Helper()
		pattern := "<instance-info-list[^>]*>"
		for _, i := range want {
			pattern += "<ns:instance-info><ns:iid>" + iids[i] + "<.*?</ns:instance-info>"
		}
		r := s.manage(instances, "listInstancesSummary", "<filter>"+filter+"</filter><order>"+order+"</order><limit>"+limit+"</limit>").ok(pattern)
		if got := bytes.Count([]byte(r.body), []byte("<ns:iid>")); got != len(want) {
			t.Errorf("%q selects %d instances, want %d", filter, got, len(want))
		}
	}
	s.manage(instances, "suspend", iid(0)).ok("status>SUSPENDED<")
	s.send(front, "poll", "b").ok()
	s.manage(instances, "getInstanceInfo", iid(1)).ok("status>FAILED<", `<ns:fault-info><ns:name xmlns:q="urn:desk">q:odd<`)
	list("", "", "", 2, 1, 0)
	list("junk", "started", "2", 0, 1)
	list("status=active|SUSPENDED namespace=urn:*", "-status", "", 0, 2)
	list("status&lt;>failed iid>"+iids[0], "", "", 2)
	list("${urn:desk}key=b pid={urn:p}A-1", "", "", 1)
	list("$key=b $key=c", "", "")
	list("last-active&lt;1d", "", "")
	list("started>=2001-02-03T04:05Z", "", "1", 2)
	s.manage(instances, "listInstances", "<filter>colour=red</filter>").faults("InvalidRequestException", "colour")
	s.manage(instances, "listAllInstancesWithLimit", "<payload>1</payload>").ok(`propertyName="q:key">c<`, "event-info", "!>b<")
	s.manage(instances, "getInstanceInfo", "<iid>99999</iid>").faults("InstanceNotFoundException")

	root := s.manage(instances, "resume", iid(0)).ok("status>ACTIVE<").find(`root-scope siid="(\d+)"`)
	inner := s.manage(instances, "getScopeInfo", "<siid>"+root+"</siid>").ok(`variable-ref [^>]*name="ask"`, `!name="n"`, `correlation-set name="key"`).
		find(`child-ref siid="(\d+)" name="Inner"`)
	s.manage(instances, "getScopeInfoWithActivity", "<sid>"+inner+"</sid><activityInfo>true</activityInfo>").ok(`parent-scope-ref siid="`+root, `name="n"`, "type>OReceive<")
	s.manage(instances, "getVariableInfo", "<sid>"+root+"</sid><varName>ask</varName>").ok(`<ns:value><message><p><t:ask[^>]*>a<`)
	s.manage(instances, "getVariableInfo", "<sid>"+inner+"</sid><varName>n</varName>").ok("!value")
	s.manage(instances, "terminate", iid(0)).ok("status>TERMINATED<")
	for _, ended := range []string{inner, "-" + inner} {
		s.manage(instances, "getScopeInfo", "<siid>"+ended+"</siid>").faults("ScopeNotFoundException")
		s.manage(instances, "getVariableInfo", "<sid>"+ended+"</sid><varName>n</varName>").faults("ScopeNotFoundException")
	}

	for _, filter := range []string{"", "completed", "status=failed oops"} {
		s.manage(instances, "delete", "<filter>"+filter+"</filter>").faults("InvalidRequestException")
	}
	s.manage(instances, "delete", "<filter>status=failed|active</filter>").ok("<list><element>" + iids[2] + "</element><element>" + iids[1] + "</element></list>")
	list("", "", "", 0)
}

func TestRecovery(t *testing.T) {
	s := serve(t, simple(t, answers("$ode:pid")+`<scope><faultHandlers><catchAll>`+set("answer", "'caught'")+`</catchAll></faultHandlers>
		<sequence>`+set("answer", "'skipped'")+invoke+`</sequence></scope>`+polled))
	for action, want := range map[string]string{"retry": ">from outside<", "cancel": ">skipped<", "fault": ">caught<"} {
		s.partner.answerWith(http.StatusServiceUnavailable, "")
		iid := s.send(front, "ask", action).find(`>(\d+)<`)
		s.until("<ns:failures>", func() response { return s.manage(instances, "getInstanceInfo", "<iid>"+iid+"</iid>") }).ok("status>ACTIVE<")
		scope := s.manage(instances, "getScopeInfo", "<siid>"+iid+"</siid>").find(`child-ref siid="(\d+)"`)
		aid := s.manage(instances, "getScopeInfoWithActivity", "<sid>"+scope+"</sid><activityInfo>true</activityInfo>").
			ok("retries>0<", "reason>[^<]*503").find(`Call</ns:name><ns:type>OInvoke</ns:type><ns:aiid>(\d+)</ns:aiid><ns:status>FAILURE<`)
		s.partner.answerWith(http.StatusOK, envelope("<t:answer>from outside</t:answer>"))
		s.manage(instances, "recoverActivity", "<iid>"+iid+"</iid><aid>0</aid><action>"+action+"</action>").faults("awaits recovery")
		s.manage(instances, "recoverActivity", "<iid>"+iid+"</iid><aid>"+aid+"</aid><action>"+action+"</action>").ok()
		s.send(front, "poll", action).ok(want)
	}
}

// scans lets the root be scanned often enough to act on what has changed.
func scans() { time.Sleep(3*config.UnitScan + time.Millisecond) }

func TestHotDeployment(t *testing.T) {
	testenv.Bubble(t, func(t *testing.T) {
		root, db := emptyRoot(t), memory.New()
		at := func(name string) string { return filepath.Join(root, name) }
		marked := func(name string, want bool) {
			t.Helper()
			if _, err := os.Stat(at(name + ".deployed")); (err == nil) != want {
				t.Errorf("the marker of %s: %v", name, err)
			}
		}
		version := func(text, folder string) {
			simple(t, answers("'"+text+"'")+polled).write(t, at(folder))
			scans()
		}
		s := setup{store: db}.serve(t, root)
		version("one", "Shop")
		s.send(front, "ask", "k").ok(">one<")
		marked("Shop", true)

		version("two", "Shop")
		s.send(front, "ask", "l").ok(">one<")
		check(t, os.Remove(at("Shop.deployed")))
		scans()
		s.send(front, "ask", "m").ok(">two<")
		marked("Shop", true)

		// One error fails a whole unit, which is tried again once it is mended.
		files{"broken.bpel": "<process"}.write(t, at("Shop-2"))
		version("three", "Shop-2")
		s.send(front, "ask", "n").ok(">two<")
		marked("Shop-2", false)
		check(t, os.Remove(at("Shop-2/broken.bpel")))
		scans()
		s.send(front, "ask", "o").ok(">three<")

		s.close()
		s = setup{store: db}.serve(t, root)
		scans()
		s.send(front, "ask", "p").ok(">three<")
		check(t, os.RemoveAll(at("Shop-2")))
		scans()
		marked("Shop-2", false)
		s.send(front, "ask", "q").faults("Client")
		s.send(front, "poll", "k").ok(">one<")
		s.send(front, "poll", "p").ok(">three<")

		version("four", "Shop-3")
		s.close()
		check(t, os.RemoveAll(at("Shop-3")))
		check(t, os.RemoveAll(at("Shop")))
		setup{store: db}.serve(t, root).send(front, "ask", "r").faults("Client")
	})
}

func TestRunningInstancesTakeAChangedEndpoint(t *testing.T) {
	testenv.Bubble(t, func(t *testing.T) {
		root := emptyRoot(t)
		folder := simple(t, answers("1")+polled+invoke).with("a.endpoint", "address=http://127.0.0.1:3/old").write(t, filepath.Join(root, "Shop"))
		s := setup{}.serve(t, root)
		s.send(front, "ask", "k").ok()
		files{"a.endpoint": "address=http://127.0.0.1:3/newer"}.write(t, folder)
		scans()
		s.send(front, "poll", "k").ok()
		s.call(1).ok("^POST http://127.0.0.1:3/newer\n")
	})
}
