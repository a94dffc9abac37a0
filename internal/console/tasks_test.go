package console_test

import (
	"context"
	"errors"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/app"
)

// TestInBrowser does what operators do. The tasks share a browser, which is slow to start.
func TestInBrowser(t *testing.T) {
	r := newRig(t, settings, examples(t)...)
	shared := newBrowser(t, r)
	for _, task := range []struct {
		name string
		do   func(*rig, *browser)
	}{
		{"repair a stuck instance", repairStuckInstance}, {"stop at an unsatisfied join", stopAtJoin}, {"step through a guard", stepThroughGuard},
		{"markup stays text", markupStaysText}, {"answer for a partner", answerForPartner}, {"act in bulk", actInBulk}, {"answer a question", answerQuestion},
	} {
		t.Run(task.name, func(t *testing.T) {
			r.TB = t
			task.do(r, &browser{t, shared.ctx, r.url})
		})
	}
}

func repairStuckInstance(r *rig, b *browser) {
	r.order("A-1000", "bolt")
	r.down.Store(true)
	id := r.order("A-1001", "hinge")
	r.pay("A-1001") // It waits in the inbox.
	b.open("/failures")
	b.sees("#failures", "connection refused")
	b.look("failures")

	b.keys("/")
	b.submit("#find:focus", "A-1001")
	b.sees("#results h2", "1 instance")
	b.sees("#results td", "needs repair")
	b.press("#results a", id)
	b.sees("#why .failed", "invoke reserve waits for an operator")
	b.sees("#why .failed", "connection refused")
	b.sees("#canvas a.failed", "reserve")
	b.sees("#canvas a.done", "place")
	b.sees("#selected [aria-current]", `<invoke name="reserve"`)
	b.sees("#selected [aria-current] span", "77")
	b.sees("#variables", "byOrder orderId = A-1001")
	b.look("stuck")

	r.down.Store(false)
	b.press("#why button", "Retry")
	b.sees("#status", "completed")
	b.sees("#canvas a.done", "reserve")
	b.sees("#canvas a.dead", "throw")
	b.sees("#timeline", "The instance completed")
	b.look("completed")
}

func stopAtJoin(_ *rig, b *browser) {
	b.open("/send?process=Dispatch")
	b.sees("#text", "amount")
	b.fill("#text", `<order xmlns="urn:example:dispatch"><amount>5000</amount><packing>PT0S</packing><country>NL</country></order>`)
	b.press("#debug", "")
	b.press("#break-join", "")
	b.sees("#breakpoints li", "Stop at any unsatisfied join")
	b.keys(kb.F8)
	b.sees("#why .paused", "if ship cannot run, as its join is not satisfied")
	b.sees("#why li", "false paid: empty pay makes it true only if $order/d:amount <= 1000, so this path is dead")
	b.sees("#why li", "true packed")
	b.sees("#canvas .pill.false", "paid")
	b.sees("#canvas .pill.true", "packed")
	b.sees("#canvas .pill.pending", "shipped")
	b.submit("#expression", "$order/d:amount - 1000")
	b.sees("#watch", "4000")
	b.look("join")

	b.press("#breakpoints button", "Remove")
	b.sees("#breakpoints li", "None.")
	b.press("#continue", "")
	b.sees("#status", "completed")
	b.sees("#canvas a.dead", "ship")
	b.sees("#variables summary", "unpaid")
}

func stepThroughGuard(_ *rig, b *browser) {
	b.open("/send?process=expense")
	b.sees("#text", "receipts.0.amount")
	b.fill("#text", `{"employee": "Ada", "receipts": [{"what": "flight", "amount": 420}]}`)
	b.press("#debug", "")
	for _, stop := range []string{"state submitted is about to be entered", "set total is about to start", "its guard: total > 0"} {
		b.sees("#why .paused", stop)
		b.keys(kb.F9)
	}
	b.sees("#why .paused", "its guard: total <= 100")
	b.sees("#why .paused", "The guard is false now, which means changeState(review).")
	b.sees("#selected [aria-current]", `<compare field="total"`)
	b.look("guard")
	b.keys(kb.F9)
	b.sees("#why .paused", "state review is about to be entered")
	b.sees("#canvas a.dead", "triage")
	b.keys(kb.F8)
	b.sees("#why .waiting", "manager.approve")
	b.sees("#selected h2", "state review")
	b.look("flow")
	b.press("#send-event", "")
	b.sees("#why", "It completed in state paid")
}

func markupStaysText(r *rig, b *browser) {
	const markup = `<img src=x onerror="document.title=1"></textarea></pre><script>document.title=1</script>`
	b.open("/instances/" + r.order("&lt;i>7&lt;/i>", "<![CDATA["+markup+"]]>"))
	b.sees("#variables .correlations", "<i>7</i>")
	b.sees("#variables summary", markup)
	b.submit("#expression", "string($order.body/o:item)")
	b.sees("#watch pre", markup)
	b.await("no element from the markup", `!document.querySelector("main :is(img, script, code i)") && document.title !== "1"`)
}

func answerForPartner(_ *rig, b *browser) {
	b.open("/send?process=Order")
	b.press("#debug", "")
	b.press("#canvas a.card", "invoke reserve")
	b.sees("#selected h2", "invoke reserve")
	b.submit("#condition", "$task/o:action = 'reserve'")
	b.sees("#breakpoints li", "Stop before invoke reserve if $task/o:action = 'reserve'")
	b.keys(kb.F8)
	b.sees("#why .paused", "invoke reserve is about to start")

	b.press("#variables summary", "task")
	b.press("[id^=edit-task] summary", "")
	b.fill("[id^=value-task]", "<task/>")
	b.press("[id^=edit-task] button", "")
	b.sees("#notice .failed", "task")
	b.fill("[id^=value-task]", `<o:task xmlns:o="urn:example:order"><o:action>reserve</o:action><o:subject>a piano</o:subject></o:task>`)
	b.press("[id^=edit-task] button", "")
	b.sees("#variables ins", "a piano")

	b.keys(kb.F9)
	b.sees("#pending pre", "a piano")
	b.look("call")
	b.fill("#pending textarea", `<message><body><receipt xmlns="urn:example:order"><text>by hand</text></receipt></body></message>`)
	b.press("#pending button", "Answer")
	b.sees("#notice", "Answered")
	b.keys(kb.F8)
	b.sees("#why .waiting", "pick awaitPayment waits for a message for operation pay")
	b.sees("#variables summary", "placed; by hand; done")
	b.await("the pick to be scrolled into view", `document.querySelector("#canvas .selected").getBoundingClientRect().top < innerHeight`)
	b.look("waiting")

	b.await("questions to be answered with yes", "window.confirm = () => true")
	b.press("#pending button", "Fire now")
	b.sees("#canvas a.faulted", "expired")
	b.sees("#canvas a.done", "release")
}

func actInBulk(r *rig, b *browser) {
	first := r.order("B-1", "nail")
	r.order("B-2", "nail")
	b.open("/instances?process=Order&status=running")
	b.focus("#tick-"+first, "")
	b.keys(" ")
	b.press("#suspend", "")
	b.sees("#notice", "Suspended.")
	b.open("/instances?status=suspended")
	b.sees("#results h2", "1 instance")
	b.focus("#scope", "")
	b.keys("A")
	b.press("#resume", "")
	b.sees("#notice", "Resumed 1 instance.")
	b.sees("#results", "No instance matches")
}

func answerQuestion(r *rig, b *browser) {
	b.open("/questions")
	id := r.tally(3)
	b.sees("#questions h2", "Is <b>3</b> enough?") // with no reload
	b.look("questions")
	b.submit("#questions [name=text]", "plenty")
	b.sees("#questions", "No question is open")
	b.open("/instances/" + id)
	b.sees("#variables summary", "plenty")
	b.sees("#canvas .runs", "×3")
}

func TestEveryPage(t *testing.T) {
	empty := newRig(t, "")
	b := newBrowser(t, empty)
	for _, page := range []string{"", "processes", "instances", "failures", "undelivered", "hosts", "questions", "send"} {
		b.open("/" + page)
		b.sees(".empty h2", "")
		b.look("empty-" + page)
	}
	b.press("button", "Sign out")
	b.sees("h1", "Sign in")
	b.look("signin")

	deaf := event.ListenerFunc(func(context.Context, []event.Event) error { return errors.New("connection refused") })
	hosts := []app.Host{{Name: "alto", Joined: true, Weight: 2, Branches: 14, Version: "1.0", Platform: "linux/amd64", CPUs: 8, Workers: 1, Load: 1.5},
		{Name: "bass", Problem: "it has not answered for 5s", Weight: 1}}
	r := newRig(t, settings+"retention: {inbox: 1ms}", append(examples(t), tutti.WithListener("audit", deaf, event.Filter{}),
		atStart(func(a *app.App) { a.SetHosts(func() []app.Host { return hosts }) }))...)
	r.order("A-1", "bolt")
	r.pay("A-2")
	r.down.Store(true)
	r.order("A-3", "hinge")
	r.send("/Dispatch/shop", `<order xmlns="urn:example:dispatch"><amount>1</amount><packing>soon</packing><country>NL</country></order>`)
	b.url = r.url
	b.open("/undelivered")
	b.submit("[name=token]", token)
	b.press("#undelivered a", "pay")
	b.sees("#undelivered pre", "A-2")
	b.look("undelivered")
	for _, page := range [][3]string{
		{"overview", "/", "failing"}, {"processes", "/processes", "urn:example:order"}, {"process", "/process?name=Order", "Retire"},
		{"instances", "/instances", "3 instances"}, {"hosts", "/hosts", "has not answered"}, {"missing", "/instances/1-2", "no such instance"},
	} {
		b.open(page[1])
		b.await(page[2], `document.querySelector("main").textContent.toLowerCase().includes("`+page[2]+`".toLowerCase())`)
		b.look(page[0])
	}
	b.open("/instances?status=faulted")
	b.press("#results a.id", "")
	b.sees("#why .faulted", "wait pack raised the fault invalidExpressionValue")
	b.look("faulted")
	b.do(chromedp.EmulateViewport(420, 800))
	b.look("narrow")
	b.do(chromedp.EmulateViewport(1360, 900))
	b.open("/send?process=Warehouse")
	b.press("#send", "")
	b.sees("#receipt pre", "receipt")
	b.look("send")
}
