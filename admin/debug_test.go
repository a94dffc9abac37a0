package admin_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/operator"
	"github.com/tutti/tutti/internal/testenv"
)

func (r *rig) debug(request string) string {
	r.Helper()
	var receipt app.Receipt
	check(r, json.Unmarshal([]byte(r.want("POST /debug", request, http.StatusOK)), &receipt))
	return receipt.Instance
}

func (r *rig) awaitStop(id, where string) (d operator.Debugging) {
	r.Helper()
	testenv.Await(r, "a stop "+where, func() bool {
		d = ask[operator.Debugging](r, "GET /debug/"+id)
		return d.Stop != nil
	})
	equal(r, "the stop", d.Stop.Where, where)
	return d
}

func TestDebugProcess(t *testing.T) {
	onStores(t, usual, func(r *rig) {
		id := r.debug(`{"process": "Job", "message": "<open xmlns='urn:job'>7</open>"}`)
		at := "/debug/" + id
		r.awaitStop(id, "before sequence")
		r.want("POST "+at+"/step", "", http.StatusOK, `"where":"before receive"`)
		r.want("POST "+at+"/step", "", http.StatusOK, `"where":"before flow"`)
		r.want("POST "+at+"/step", "", http.StatusOK, `"where":"before empty"`)
		r.want("GET "+at+"/evaluate?expression=$allowed", "", http.StatusBadRequest, "$allowed is pending")
		ready := ask[operator.Debugging](r, "GET "+at).Ready
		equal(r, "the branches that are ready", fmt.Sprint(len(ready), ready[0].Name), "2wait")
		r.want("POST "+at+"/step?runId=1", "", http.StatusConflict, "cannot go next")
		r.want(fmt.Sprint("POST ", at, "/step?runId=", ready[0].Run), "", http.StatusOK, `"where":"before receive wait"`)

		r.want("GET "+at+"/evaluate?expression=$n*3", "", http.StatusOK, `"value":"3"`)
		r.want("GET "+at+"/evaluate?expression=bpel:getVariableProperty('open','j:number')", "", http.StatusOK, `"value":"7"`)
		r.want("GET "+at+"/evaluate?expression=$ask", "", http.StatusOK, `"count":1`)
		r.want("GET "+at+"/evaluate?expression=$card", "", http.StatusBadRequest, "masked")
		r.want("PUT "+at+"/breakpoints", `{"breakpoints": [{"activity": "nowhere"}]}`, http.StatusBadRequest, "no activity")
		r.want("PUT "+at+"/breakpoints", `{"breakpoints": [{"at": "guard", "activity": "ask"}]}`, http.StatusBadRequest, "no point")
		for _, format := range []string{`{"breakpoints": [{"activity": %d}]}`, `{"breakpoints": [{"activity": "%d"}]}`} {
			r.want("PUT "+at+"/breakpoints", fmt.Sprintf(format, ready[0].ID), http.StatusOK, fmt.Sprintf(`"activity":"%d"`, ready[0].ID))
		}
		r.want("PUT "+at+"/breakpoints", `{"breakpoints": [{"at": "call", "activity": "ask", "condition": "$n = 21"}]}`, http.StatusOK)
		r.want("PUT /instances/"+id+"/variables/n", `{"value": "21"}`, http.StatusNoContent)

		// Its message waits for it, and another instance does not.
		r.send("go", 7)
		other := languages[0].begin(r, 8)
		r.send("go", 8)
		r.awaitEnd(other)

		r.want("POST "+at+"/continue", "", http.StatusOK)
		answer := fmt.Sprint("POST ", at, "/calls/", r.awaitStop(id, "before the call of invoke ask leaves").Calls[0].ID, "/answer")
		r.want("GET /instances/"+id, "", http.StatusOK, "the debugger to send or answer")
		r.want(answer, `{"message": "<message/>"}`, http.StatusBadRequest, "lacks its part")
		sample, err := json.Marshal(ask[operator.Debugging](r, "GET "+at).Calls[0].Answers[0])
		check(r, err)
		r.want(answer, string(sample), http.StatusOK)
		r.want(answer, string(sample), http.StatusConflict)
		r.want("POST /instances/"+id+"/resume", "", http.StatusOK)
		r.awaitEnd(id)
		equal(r, "the calls that reached the partner", r.calls.Load(), 1)
	})
}

func TestDebugWithNoMessage(t *testing.T) {
	r := newRig(t, "memory", usual)
	equal(r, "the status", r.describe(r.debug(`{"process": "Job"}`)).Status, "suspended")
	r.want("POST /debug", `{"process": "Job", "message": " "}`, http.StatusBadRequest, `the message is empty, and operation \"open\" of Job needs one`)
}

func TestDebugFlow(t *testing.T) {
	r := newRig(t, "sqlite", usual)
	r.want("POST /debug", `{"process": "chore", "message": "{\"odd\": 1}"}`, http.StatusBadRequest, "odd")
	id := r.debug(`{"process": "chore", "breakpoints": [{"at": "call"}, {"at": "fault"}]}`)
	languages[1].proceed(r, id, 0)
	var d operator.Debugging
	testenv.Await(t, "a stop", func() bool {
		d = ask[operator.Debugging](r, "GET /debug/"+id)
		return d.Stop != nil
	})
	r.want(fmt.Sprint("POST /debug/", id, "/calls/", d.Calls[0].ID, "/answer"), `{"fault": "{urn:job}busy"}`, http.StatusOK)
	r.want("POST /debug/"+id+"/continue", "", http.StatusOK, `"at":"fault"`, `"fault":"{urn:job}busy"`)
	r.want("POST /debug/"+id+"/continue", "", http.StatusOK, `"status":"terminated"`)
}
