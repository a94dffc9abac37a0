package console_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/testenv"
)

// signIn returns the cookie, as a header, that a token is exchanged for.
func (r *rig) signIn(token string) string {
	r.Helper()
	cookies := r.serve(r.Context(), "GET /console/?token="+token, "").Result().Cookies()
	if len(cookies) != 1 || !cookies[0].HttpOnly || cookies[0].SameSite != http.SameSiteLaxMode || strings.Contains(cookies[0].Value, token) {
		r.Fatalf("the token was exchanged for %v", cookies)
	}
	return cookies[0].Name + "=" + cookies[0].Value
}

// want makes a request of the console, and checks its status and that it says each text.
func (r *rig) want(cookie, request, form string, status int, texts ...string) *httptest.ResponseRecorder {
	r.Helper()
	out := r.serve(r.Context(), strings.Replace(request, " ", " /console", 1), form, "Cookie", cookie, "Content-Type", "application/x-www-form-urlencoded")
	if out.Code != status {
		r.Fatalf("%s: got status %d, want %d: %s", request, out.Code, status, out.Body)
	}
	for _, text := range texts {
		if !strings.Contains(out.Body.String(), text) {
			r.Fatalf("%s: no %s in %s", request, text, out.Body)
		}
	}
	return out
}

func TestGuards(t *testing.T) {
	r := newRig(t, settings, examples(t)...)
	id, full := r.order("A-1", "bolt"), r.signIn(token)
	suspend := "do=suspend&id=" + id

	expires, signature, _ := strings.Cut(full, ".")
	for _, cookie := range []string{"", "tutti-session=" + token, expires + "0." + signature, "tutti-session=1." + signature} {
		out := r.want(cookie, "GET /instances/"+id, "", http.StatusUnauthorized, "Sign in")
		if policy := out.Header().Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("the policy is %q", policy)
		}
		r.want(cookie, "POST /instances", suspend, http.StatusUnauthorized)
	}
	r.want("", "GET /?token=wrong", "", http.StatusUnauthorized, "not this engine")
	if out := r.serve(t.Context(), "GET /api/v1/instances", "", "Cookie", full); out.Code != http.StatusUnauthorized {
		t.Errorf("the API took the console's cookie, with status %d", out.Code)
	}

	for request, want := range map[[2]string]string{
		{"GET /instances?q=A-1&token=" + token}:                                                 "/console/instances?q=A-1",
		{"POST /signin", "token=" + token + "&next=/console/hosts"}:                             "/console/hosts",
		{"POST /signin", "token=" + token + "&next=" + url.QueryEscape("//elsewhere/console/")}: "/console/",
	} {
		if got := r.want("", request[0], request[1], http.StatusSeeOther).Header().Get("Location"); got != want {
			t.Errorf("%s led to %s, want %s", request, got, want)
		}
	}

	readOnly := r.signIn(readOnlyToken)
	r.want(readOnly, "GET /instances/"+id, "", http.StatusOK, "read-only")
	r.want(readOnly, "POST /instances", suspend, http.StatusForbidden)
	for _, foreign := range [][2]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "http://elsewhere.test"}} {
		out := r.serve(t.Context(), "POST /console/instances", suspend, "Cookie", full, "Content-Type", "application/x-www-form-urlencoded", foreign[0], foreign[1])
		if out.Code != http.StatusForbidden {
			t.Errorf("a form with %s got status %d", foreign, out.Code)
		}
	}
	r.want(full, "GET /instances?status=suspended", "", http.StatusOK, "No instance matches")
	r.want(full, "POST /instances", suspend, http.StatusSeeOther)
	r.want(full, "GET /instances?status=suspended", "", http.StatusOK, id)
}

func TestBadInput(t *testing.T) {
	r := newRig(t, "processes: {Order: {events: {mask: [order]}}}", examples(t)...)
	id, cookie := r.order("A-1", "secret-item"), r.signIn(token)
	page := "/instances/" + id
	r.want(cookie, "GET /nowhere", "", http.StatusNotFound)
	r.want(cookie, "GET /instances?status=odd", "", http.StatusBadRequest, "Unknown status")
	r.want(cookie, "GET /instances?within=long", "", http.StatusBadRequest, "a duration")
	r.want(cookie, "GET /instances?q="+id, "", http.StatusSeeOther)
	r.want(cookie, "GET /instances?q=orderId:+A-1", "", http.StatusOK, id)
	r.want(cookie, "POST /instances", "do=terminate", http.StatusBadRequest, "Select an instance")
	r.want(cookie, "POST /send?process=Order", "text=%3Corder", http.StatusBadRequest, "request:1:")
	r.want(cookie, "POST "+page+"/go", "", http.StatusConflict, "not paused")
	r.want(cookie, "POST "+page+"/breakpoints", "condition=1+%2B", http.StatusBadRequest, "is not XPath")
	r.want(cookie, "GET "+page+"/variables/status", "", http.StatusOK, "awaiting payment")
	out := r.want(cookie, "GET "+page+"?activity=9999&watch=$order.body", "", http.StatusOK, "$order is masked")
	if strings.Contains(out.Body.String(), "&lt;item&gt;secret-item") {
		t.Error("the page shows a masked variable")
	}
}

func TestVersionsAndMessages(t *testing.T) {
	r := newRig(t, "retention: {inbox: 1ms}", examples(t)...)
	cookie := r.signIn(token)
	r.pay("A-9")
	testenv.Await(t, "the message to be given up", func() bool {
		return strings.Contains(r.want(cookie, "GET /undelivered", "", http.StatusOK).Body.String(), "A-9")
	})
	r.want(cookie, "POST /undelivered", "do=discard&scope=all", http.StatusSeeOther)
	r.want(cookie, "GET /undelivered", "", http.StatusOK, "No message is undelivered")

	page := r.want(cookie, "GET /process?name=Tally", "", http.StatusOK).Body.String()
	version := regexp.MustCompile(`name="retire" value="(\d+)"`).FindStringSubmatch(page)[1]
	r.want(cookie, "POST /versions", "retire="+version, http.StatusSeeOther)
	r.want(cookie, "GET /process?name=Tally", "", http.StatusOK, "Activate")
	r.want(cookie, "POST /versions", "activate="+version, http.StatusSeeOther)
	r.tally(1)
}

// TestLongInstance has more events than are replayed, and pages back through them.
func TestLongInstance(t *testing.T) {
	r := newRig(t, "", examples(t)...)
	page := r.want(r.signIn(token), "GET /instances/"+r.tally(3000), "", http.StatusOK, `rel="next"`,
		`id="partial"`, "<code>events: {level: variables}</code>", `class="card done" id="activity-2"`, `class="frame done" id="activity-3"`, `class="card waiting selected" id="activity-6"`)
	if size := page.Body.Len(); size > 40<<10 || strings.Contains(page.Body.String(), `class="runs"`) {
		t.Errorf("the page has %d bytes, or counts runs that it has not seen", size)
	}
	if short := r.want(r.signIn(token), "GET /instances/"+r.tally(3), "", http.StatusOK); strings.Contains(short.Body.String(), `id="partial"`) {
		t.Error("a short instance is said to be drawn in part")
	}
}

func BenchmarkInstancePage(b *testing.B) {
	for _, events := range []int{100, 10_000, 100_000} {
		b.Run(strconv.Itoa(events), func(b *testing.B) {
			r := newRig(b, "retention: {events: 1000000}", examples(b)...)
			cookie, id := r.signIn(token), r.tally(events/2)
			for b.Loop() {
				r.want(cookie, "GET /instances/"+id, "", http.StatusOK)
			}
		})
	}
}
