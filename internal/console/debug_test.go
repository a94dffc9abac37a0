package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/operator"
)

// claim starts an expense claim of 730.25, which waits for a manager.
func (r *rig) claim() string {
	r.Helper()
	r.serve(r.Context(), "POST /flows/expense", `{"employee": "Ada", "receipts": [{"amount": 420.25}, {"amount": 310}]}`, "Content-Type", "application/json")
	return r.newest("expense", "to be reviewed", func(d operator.Description) bool { return d.State == "review" })
}

func (r *rig) wantVariable(id, name, want string) {
	r.Helper()
	v, err := r.Variable(r.Context(), id, name, 0)
	if check(r, err); v.Value == nil || *v.Value != want {
		r.Fatalf("%s is %+v, want %s", name, v, want)
	}
}

func TestMaskUndeclaredField(t *testing.T) {
	for _, mask := range []string{"total", "claim"} {
		r := newRig(t, "events: {level: variables, mask: ["+mask+"]}", examples(t)...)
		id := r.claim()
		r.wantVariable(id, "total", "***")
		page := r.want(r.signIn(token), "GET /instances/"+id+"?watch=total", "", http.StatusOK, "***", "has a masked field")
		shown := page.Body.String()
		for _, path := range []string{"", "/events", "/variables/claim"} {
			out := r.serve(r.Context(), "GET /api/v1/instances/"+id+path, "", "Authorization", "Bearer "+token)
			if shown += out.Body.String(); !strings.Contains(out.Body.String(), "***") {
				t.Errorf("with %s masked, %s has no mask: %s", mask, path, out.Body)
			}
		}
		if strings.Contains(shown, "730.25") {
			t.Errorf("with %s masked, the total is shown: %s", mask, shown)
		}
	}
}

func TestChangeUndeclaredField(t *testing.T) {
	r := newRig(t, "", examples(t)...)
	id, cookie := r.claim(), r.signIn(token)
	set := func(name, text string, status int, texts ...string) {
		t.Helper()
		r.want(cookie, "POST /instances/"+id+"/set", url.Values{"name": {name}, "value": {text}}.Encode(), status, texts...)
	}
	r.wantVariable(id, "total", "730.25")
	set("total", "12", http.StatusSeeOther)
	set("payment", "none yet", http.StatusSeeOther)
	r.wantVariable(id, "claim", "<data><total>12</total><payment>none yet</payment></data>")
	set("claim", "<data>\n  <total>***</total>\n  <card><last>4</last></card>\n</data>", http.StatusSeeOther)
	check(t, r.SetVariable(t.Context(), id, "card", 0, operator.Assignment{Part: "last", Value: "5"}))
	r.wantVariable(id, "claim", "<data><total>12</total><card><last>5</last></card></data>")
	set("claim", "<data><employee>Bo</employee></data>", http.StatusBadRequest, "is declared")
	set("claim", "<data>7</data>", http.StatusBadRequest, "a child for each field")
	set("totl", "1", http.StatusNotFound)
}

func TestNoticeOfFiring(t *testing.T) {
	r := newRig(t, "", examples(t)...)
	for _, want := range []string{"has+gone+off", "goes+off+once"} {
		id, cookie := r.claim(), r.signIn(token)
		d, err := r.SetBreakpoints(t.Context(), id, []operator.Breakpoint{{Activity: "lapsed"}})
		if check(t, err); want == "goes+off+once" {
			r.want(cookie, "POST /instances", "do=suspend&id="+id, http.StatusSeeOther)
		}
		out := r.want(cookie, "POST /instances/"+id+"/fire", fmt.Sprint("timer=", d.Timers[0].ID), http.StatusSeeOther)
		d, err = r.Debugging(t.Context(), id)
		if check(t, err); d.Status != "suspended" || !strings.Contains(out.Header().Get("Set-Cookie"), want) {
			t.Errorf("it is %s, with the notice %s, want %s", d.Status, out.Header().Get("Set-Cookie"), want)
		}
	}
}
