package admin_test

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/api"
	"github.com/tutti/tutti/internal/operator"
	"github.com/tutti/tutti/internal/testenv"
)

// inBothLanguages runs one test on a BPEL process and on a flow, on each store.
func inBothLanguages(t *testing.T, test func(*rig, language)) {
	onStores(t, usual, func(r *rig) {
		for _, l := range languages {
			r.Log(l.process)
			r.calls.Store(0)
			test(r, l)
		}
	})
}

func types(events []event.Event, prefix string) string {
	var all []string
	for _, e := range events {
		if strings.HasPrefix(string(e.Type), prefix) {
			all = append(all, string(e.Type))
		}
	}
	return strings.Join(all, " ")
}

func TestSuspendChangeAndResume(t *testing.T) {
	inBothLanguages(t, func(r *rig, l language) {
		id := l.begin(r, 1)
		in := " /instances/" + id
		r.want("GET"+in, "", 200, `"status":"running"`, l.waits, `"value":"***","masked":true`)
		r.want("POST"+in+"/suspend", "", 200, `"status":"suspended"`, `"changed":true`)
		r.want("POST"+in+"/suspend", "", 200, `"status":"suspended"`, `"changed":false`)
		l.proceed(r, id, 1)
		r.want("PUT"+in+"/variables/n", `{"value": "21"}`, 204)
		r.want("PUT"+in+"/variables/card", `{"value": "s3cret"}`, 204)
		r.want("PUT"+in+"/variables/m", `{"value": "21"}`, 404, "no such variable")
		r.want("GET"+in+"/variables/n", "", 200, `"value":"21"`)
		r.want("GET"+in+"/variables/card", "", 200, `"value":"***"`)
		r.want("GET"+in, "", 200, "an operator to resume it")
		equal(r, "calls while suspended", r.calls.Load(), 0)

		r.want("POST"+in+"/resume", "", 200, `"changed":true`)
		r.awaitEnd(id)
		for _, action := range []string{"suspend", "resume", "terminate", "retry"} {
			r.want("POST"+in+"/"+action, "", 200, `"status":"completed"`, `"changed":false`)
		}
		r.want("PUT"+in+"/variables/n", `{"value": "1"}`, 409, "has ended")

		events := r.events(id, "").Items
		equal(r, "events", types(events, "BP-"), "BP-START BP-SUSPEND BP-RESUME BP-COMPLETE")
		var changes []string
		for i, e := range events {
			equal(r, "seq", e.Seq, uint64(i+1))
			if old := e.Variables[event.Old]; len(old) == 1 && old[0].Name == "n" {
				changes = append(changes, old[0].Value+">"+e.Variables[event.New][0].Value)
			}
		}
		equal(r, "changes", strings.Join(changes, " "), "1>21 21>42")
	})
}

func TestTerminateInBulk(t *testing.T) {
	inBothLanguages(t, func(r *rig, l language) {
		first, of := l.begin(r, 1), "process="+l.process
		for n := 2; n <= 5; n++ {
			l.start(r, n)
		}
		r.want("POST /instances/"+first+"/terminate?reason=withdrawn", "", 200, `"status":"terminated"`, `"reason":"withdrawn"`)
		r.want("POST /instances/terminate?process=", "", 400, "needs a filter")
		r.want("POST /instances/terminate", "", 400, "needs a filter")
		for _, name := range []string{"version", "status", "since", "property", "failed"} {
			r.want("POST /instances/terminate?"+of+"&"+name+"=", "", 400, name+" is empty")
		}
		r.want("POST /instances/terminate?status=running&process=", "", 400, "process is empty")
		r.want("POST /instances/terminate?status=running&name=x", "", 422, "query.name")
		r.want("POST /instances/suspend?"+of, "", 200, `"changed":4`)
		r.want("POST /instances/suspend?"+of, "", 200, `"changed":0`)
		r.want("POST /instances/terminate?status=running&"+of, "", 200, `"changed":0`)
		r.want("POST /instances/resume?all=true", "", 200, `"changed":4`)
		r.want("POST /instances/terminate?"+of, "", 200, `"changed":4`)
		equal(r, "terminated", r.list("status=terminated&"+of).Total, 5)
		equal(r, "events", types(r.events(first, "").Items, "BP-"), "BP-START BP-TERMINATED")
	})
}

func TestRepairFailedActivities(t *testing.T) {
	inBothLanguages(t, func(r *rig, l language) {
		r.down.Store(true)
		var ids []string
		for n := range 6 {
			ids = append(ids, l.begin(r, n))
			l.proceed(r, ids[n], n)
		}
		r.awaitTotal("failed=true", 6)
		var failures []operator.Failure
		for cursor := ""; len(failures) == 0 || cursor != ""; {
			page := ask[operator.Page[operator.Failure]](r, "GET /failures?limit=4&cursor="+cursor)
			failures, cursor = append(failures, page.Items...), page.Next
		}
		slices.Reverse(failures)
		for i, f := range failures {
			equal(r, "failure", fmt.Sprint(f.Instance, f.Activity.Name, f.Attempts, strings.Contains(f.Reason, "is down")), fmt.Sprint(ids[i], "ask", 1, true))
		}
		r.want("GET /instances/"+ids[0], "", 200, "an operator, as attempt 1 at operation ask", failures[0].ID)

		r.want("POST /failures/"+failures[0].ID+"/retry", "", 200, `"changed":true`)
		testenv.Await(r, "a second failure", func() bool { return strings.Contains(r.want("GET /failures", "", 200), `"attempts":2`) })
		r.want("POST /failures/"+failures[1].ID+"/skip", "", 200, `"status":"completed"`)
		r.want("POST /failures/"+failures[1].ID+"/skip", "", 200, `"changed":false`)
		r.want("POST /failures/"+ids[2]+"/fault", "", 200, `"status":"`+l.failed, "partnerFailure")
		r.want("POST /failures/"+ids[3]+"/fault?fault=gone", "", 400, "{namespace}name")
		r.want("POST /failures/"+ids[3]+"/fault?fault="+url.QueryEscape("{urn:job}gone"), "", 200, `"status":"`+l.failed, "gone")

		r.down.Store(false)
		r.want("POST /instances/"+ids[4]+"/retry", "", 200, `"changed":true`)
		r.want("POST /failures/retry?process="+l.process, "", 200, `"changed":2`)
		r.awaitTotal("status=completed&process="+l.process, 4)
		equal(r, "calls", r.calls.Load(), 3)
		r.want("GET /failures", "", 200, `"items":[]`)
	})
}

func TestEventsComeInPages(t *testing.T) {
	inBothLanguages(t, func(r *rig, l language) {
		id := l.begin(r, 1)
		l.proceed(r, id, 1)
		r.awaitEnd(id)
		n := len(r.events(id, "").Items)
		for order, first := range map[string]int{"oldest": 1, "newest": -n} {
			seq := first
			for cursor := ""; seq == first || cursor != ""; {
				page := r.events(id, "limit=3&order="+order+"&cursor="+cursor)
				for _, e := range page.Items {
					equal(r, order, int(e.Seq), max(seq, -seq))
					seq++
				}
				cursor = page.Next
			}
			equal(r, order, seq-first, n)
		}
	})
}

func TestFindInstances(t *testing.T) {
	onStores(t, usual, func(r *rig) {
		job := languages[0]
		oldest := job.begin(r, 7)
		job.proceed(r, oldest, 7)
		r.awaitEnd(oldest)
		since := r.describe(oldest).Started.Add(time.Microsecond).Format(time.RFC3339Nano)
		for n := 7; n < 12; n++ {
			job.start(r, n)
		}
		languages[1].start(r, 0)
		for query, want := range map[string]int{
			"process=&status=&since=&property=": 7, "process=Job": 6, "process=%7Burn:job%7DJob": 6, "process=none": 0,
			"status=running": 6, "status=completed,suspended": 1, "since=" + since: 6, "since=2999-01-01T00:00:00Z": 0,
			"property=number:7": 2, "property=number:007": 2, "property=%7Burn:job%7Dnumber:7&status=completed": 1,
			"property=number:70": 0, "property=other:7": 0, "property=number:7&process=chore": 0,
		} {
			seen := map[string]bool{}
			for cursor, more := "", true; more; more = cursor != "" {
				page := r.list(query + "&limit=2&cursor=" + cursor)
				equal(r, "the total of "+query, page.Total, want)
				for _, in := range page.Items {
					seen[in.ID] = true
				}
				cursor = page.Next
			}
			equal(r, "the items of "+query, len(seen), want)
		}
		r.want("GET /processes", "", 200, `"name":"chore","language":"flow"`, `"properties":["{urn:job}number"]`, `"completed":1,"faulted":0,"running":5`)
	})
}

func TestEveryVersionFilterTakesANumberOrAHash(t *testing.T) {
	onStores(t, usual, func(r *rig) {
		languages[0].begin(r, 1)
		languages[1].begin(r, 2)
		v := ask[api.List[api.Version]](r, "GET /versions?process=Job").Items[0]
		number := strconv.FormatInt(v.Number, 10)
		for _, version := range []string{number, v.Version, v.Version[:8]} {
			page := r.list("version=" + version)
			equal(r, "the total of "+version, page.Total, 1)
			equal(r, "the process of "+version, page.Items[0].Process, v.Process)
			r.want("POST /instances/suspend?version="+version, "", 200, `"changed":1`)
			r.want("POST /instances/resume?process=Job&version="+version, "", 200, `"changed":1`)
			r.want("GET /failures?version="+version, "", 200)
			r.want("POST /processes/Job/activate?version="+version, "", 200, v.Version)
		}
		for _, request := range []string{
			"GET /instances", "GET /failures", "POST /instances/terminate", "POST /instances/erase", "POST /failures/retry",
			"POST /processes/Job/activate", "POST /processes/Job/undeploy",
		} {
			for _, unknown := range []string{"99", v.Version[:7], v.Version + "0"} {
				r.want(request+"?version="+unknown, "", 404, `no version \"`+unknown+`\"`)
			}
		}
		r.want("GET /instances?process=chore&version="+number, "", 404, "chore has no version")

		r.want("POST /processes/Job/undeploy?force=true&version="+number, "", 200, "undeployed")
		equal(r, "the total of an undeployed version", r.list("version="+number).Total, 1)
	})
}

func TestDescribeLinksAndCorrelations(t *testing.T) {
	r := newRig(t, "sqlite", usual)
	d := r.describe(languages[0].begin(r, 7))
	var lines []string
	for _, x := range d.Executions {
		lines = append(lines, strings.TrimSpace(x.Kind+" "+x.Name))
		for _, w := range x.Waiting {
			lines = append(lines, "- "+w.For)
		}
	}
	for _, l := range d.Links {
		lines = append(lines, l.Name+" "+l.State)
	}
	for _, c := range d.Correlations {
		lines = append(lines, c.Set+" "+c.Property+" "+c.Value)
	}
	equal(t, "description", strings.Join(lines, "\n"), `process Job
sequence
flow
receive wait
- a message for operation go on partner link client, with number "7"
invoke ask
- the link allowed
opened true
allowed pending
job {urn:job}number 7`)
}

func TestAChangeMustFitItsVariable(t *testing.T) {
	r := newRig(t, "sqlite", usual)
	job, chore := "/instances/"+languages[0].begin(r, 7)+"/variables/", "/instances/"+languages[1].begin(r, 0)+"/variables/"
	for _, c := range []struct {
		path, body string
		status     int
		says       string
	}{
		{job + "n", `{"value": "many"}`, 400, "many"},
		{job + "n", `{"value": "1", "part": "body"}`, 400, "has no parts"},
		{job + "card", `{"value": "\u0000"}`, 400, "U+0000"},
		{job + "n", `{"text": "1"}`, 422, "value"},
		{job + "n?runId=99", `{"value": "1"}`, 404, "no such variable"},
		{job + "ask", `{"value": "<ask"}`, 400, "value:1:"},
		{job + "ask", `{"value": "<other/>"}`, 400, "other"},
		{job + "go", `{"value": "<go xmlns='urn:job'>5</go>"}`, 400, "name one of its parts (body)"},
		{job + "go", `{"value": "<go xmlns='urn:job'>5</go>", "part": "head"}`, 400, "it has body"},
		{job + "go", `{"value": "<go xmlns='urn:job'>5</go>", "part": "body"}`, 204, "5</go>"},
		{job + "go", `{"value": "<message><body><go xmlns='urn:job'>6</go></body></message>"}`, 204, "6</go>"},
		{chore + "owner", `{"value": "Ada", "part": "age"}`, 400, "no field"},
		{chore + "owner", `{"value": "<owner><age/></owner>"}`, 400, "age"},
		{chore + "owner", `{"value": "Ada", "part": "name"}`, 204, "<name>Ada</name>"},
		{chore + "owner", `{"value": "<owner><name>Bo</name></owner>"}`, 204, "<name>Bo</name>"},
	} {
		if c.status == 204 {
			r.want("PUT "+c.path, c.body, c.status)
			r.want("GET "+c.path, "", 200, c.says)
		} else {
			r.want("PUT "+c.path, c.body, c.status, c.says)
		}
	}
	r.want("GET "+job+"n", "", 200, `"value":"1"`)
}

func TestUndeliveredMessages(t *testing.T) {
	onStores(t, `
retention: {inbox: 500ms}
processes: {Job: {links: {partner: {address: "http://partner.test/"}}}}`, func(r *rig) {
		for n := 1; n <= 4; n++ {
			r.send("go", n)
		}
		var messages []operator.Message
		testenv.Await(r, "the messages to be given up", func() bool {
			messages = ask[operator.Page[operator.Message]](r, "GET /undelivered?process=Job").Items
			return len(messages) == 4
		})
		r.want("GET /undelivered?process=chore", "", 200, `"items":[]`)
		r.want("GET /undelivered?limit=1&cursor="+messages[0].ID, "", 200, `"next":"`+messages[1].ID+`"`)
		r.want("GET /undelivered/"+messages[0].ID, "", 200, `"operation":"go"`, `"{urn:job}number":"1"`, ">1</go>")

		for n := 1; n <= 3; n++ {
			r.send("open", n)
		}
		r.want("POST /undelivered/"+messages[0].ID+"/redeliver", "", 200)
		r.awaitTotal("status=completed&property=number:1", 1)
		r.want("POST /undelivered/"+messages[0].ID+"/redeliver", "", 404)
		r.want("POST /undelivered/"+messages[3].ID+"/discard", "", 200)
		r.want("POST /undelivered/discard", "", 400, "needs a filter")
		r.want("POST /undelivered/discard?process=chore", "", 200, `"changed":0`)
		r.want("POST /undelivered/redeliver?all=true", "", 200, `"changed":2`)
		r.awaitTotal("status=completed", 3)
		r.want("GET /undelivered", "", 200, `"items":[]`)
	})
}
