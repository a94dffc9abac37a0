package spread_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/event"
	b "github.com/tutti/tutti/internal/bpel/bpeltest"
	"github.com/tutti/tutti/internal/store/memory"
	"github.com/tutti/tutti/internal/testenv"
)

var seeds = flag.Uint64("seeds", 60, "how many random processes to run")

// A generator writes random processes. Whatever they do follows a wait of its own
// length, so on a fake clock even branches that race have just one outcome.
type generator struct {
	*rand.Rand
	names int
}

// A view is what an activity may use.
type view struct {
	variables, counters []string
	depth               int
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// micros returns an expression that differs for each branch of the loops around.
func (g *generator) micros(v view) string {
	e := fmt.Sprint(1e6 + g.IntN(1e8))
	for _, counter := range v.counters {
		e += fmt.Sprintf(" + $%s * %d", counter, g.IntN(1e7))
	}
	return "(" + e + ")"
}

func (g *generator) duration(v view) string {
	return b.In("for", "concat('PT', "+g.micros(v)+" div 1000000, 'S')")
}

func (g *generator) after(v view, activity string) string {
	return b.In("sequence", b.In("wait", g.duration(v)), activity)
}

func (g *generator) variable(v view) string { return v.variables[g.IntN(len(v.variables))] }

func (g *generator) leaf(v view) string {
	to, text := g.variable(v), fmt.Sprintf("concat(substring($%s, 1, 40), '%s')", g.variable(v), g.name("."))
	switch n := g.IntN(40); {
	case n < 18:
		return g.after(v, b.Set(to, text))
	case n < 35:
		return g.after(v, b.Ask("concat("+g.micros(v)+", 'us ', "+text+")", to))
	case n < 37:
		return g.after(v, b.Ask("'refuse'", to))
	case n < 39 || g.IntN(4) > 0:
		return g.after(v, `<throw faultName="t:`+g.name("oops")+`"/>`)
	}
	return g.after(v, "<exit/>")
}

func (g *generator) activity(v view) string {
	if v.depth--; v.depth < 0 {
		return g.leaf(v)
	}
	switch g.IntN(8) {
	case 0, 1:
		return g.flow(v)
	case 2:
		return g.loop(v)
	case 3, 4:
		return g.scope(v)
	case 5:
		return b.In("if", b.In("condition", "string-length($"+g.variable(v)+") mod 2 = 0"), g.activity(v), b.In("else", g.activity(v)))
	}
	return b.In("sequence", g.activity(v), g.activity(v))
}

// flow mostly shares the variables out, so that its branches can be shipped.
func (g *generator) flow(v view) string {
	branches := make([]string, 2+g.IntN(2))
	for i := range branches {
		own := v
		if n := len(v.variables) / len(branches); n > 0 && g.IntN(6) > 0 {
			own.variables = v.variables[i*n : (i+1)*n]
		}
		branches[i] = g.activity(own)
	}
	if g.IntN(4) > 0 {
		return b.In("flow", branches...)
	}
	link := g.name("l")
	branches[0] = b.In("sequence", b.In("sources", `<source linkName="`+link+`"/>`), branches[0])
	branches[1] = b.In("sequence", b.In("targets", `<target linkName="`+link+`"/>`), branches[1])
	return b.In(`flow suppressJoinFailure="yes"`, append([]string{b.In("links", `<link name="`+link+`"/>`)}, branches...)...)
}

func (g *generator) loop(v view) string {
	counter, own, n, condition := g.name("i"), g.name("own"), 2+g.IntN(3), ""
	if g.IntN(5) == 0 && v.counters == nil {
		n = 40 // enough for batches
		v.depth = min(v.depth, 1)
	}
	if v.counters = append(slices.Clip(v.counters), counter); g.IntN(4) > 0 {
		v.variables = []string{own}
	}
	if g.IntN(4) == 0 {
		condition = b.In("completionCondition", b.In("branches", fmt.Sprint(n-1)))
	}
	declared := b.In("variables", b.In(`variable name="`+own+`" type="xs:string"`, b.In("from", "$"+counter)))
	return b.Each(counter, fmt.Sprint(n), condition+b.In("scope", declared, g.activity(v)))
}

func (g *generator) scope(v view) string {
	var handlers []string
	tell := func(what string) string { return b.Ask("'"+g.name(what)+"'", "") }
	if g.IntN(3) > 0 {
		handlers = append(handlers, b.In("faultHandlers", b.In("catchAll", b.In("sequence", "<compensate/>", g.after(v, tell("caught"))))))
	}
	if g.IntN(2) == 0 {
		handlers = append(handlers, b.In("compensationHandler", b.In("sequence", tell("undo"), "<compensate/>")))
	}
	if g.IntN(3) == 0 {
		handlers = append(handlers, b.In("terminationHandler", g.after(v, tell("stopped"))))
	}
	if g.IntN(4) == 0 {
		handlers = append(handlers, b.In("eventHandlers", b.In("onAlarm", g.duration(v), b.In("scope", g.leaf(v)))))
	}
	return b.In("scope", append(handlers, g.activity(v))...)
}

func (g *generator) process() string {
	v := view{variables: strings.Fields("a b c d e f g h"), depth: 3}
	caught := b.In("faultHandlers", b.In("catchAll", "<compensate/>"))
	return b.Script(v.variables, b.In("scope", caught, g.flow(v)), b.Set("s", "concat($"+strings.Join(v.variables, ", '|', $")+")"))
}

// An outcome is all that can be seen of a run, but for where it was.
type outcome struct {
	reply         string
	took          time.Duration
	calls, events []string
	remote        int
}

func runOnce(t *testing.T, s setup) (o outcome) {
	testenv.Bubble(t, func(t *testing.T) {
		r, began := newRig(t, s), time.Now()
		o.reply, o.took = r.ask(), time.Since(began)
		for _, c := range r.seen() {
			host, text, _ := strings.Cut(c, ":")
			if o.calls = append(o.calls, text); host != "" {
				o.remote++
			}
		}
		for i, e := range r.events() {
			if e.Seq != uint64(i+1) {
				t.Errorf("event %d has the number %d", i+1, e.Seq)
			}
			// An instance that exits waits for no host to say what it had under way.
			if e.Type == event.ActivityTerminated && strings.Contains(o.reply, "instanceTerminated") {
				continue
			}
			o.events = append(o.events, fmt.Sprint(e.Type, " ", e.ActivityPath, " ", e.Fault, e.Variables[event.New]))
		}
	})
	slices.Sort(o.calls)
	slices.Sort(o.events)
	return o
}

// without returns what is in one sorted list and not in another.
func without(all, some []string) (rest []string) {
	for _, s := range all {
		if i, found := slices.BinarySearch(some, s); found {
			some = some[i+1:]
		} else {
			rest = append(rest, s)
		}
	}
	return rest
}

func TestRandomProcessesMeanTheSameWhenSpread(t *testing.T) {
	remote := 0
	for seed := range *seeds {
		s := setup{process: (&generator{Rand: rand.New(rand.NewPCG(seed, 7))}).process()}
		local := runOnce(t, s)
		if s.hosts = []string{"h1", "h2"}; seed%2 == 0 {
			s.store = memory.New()
		}
		spread := runOnce(t, s)
		remote += spread.remote
		if spread.reply != local.reply || spread.took != local.took {
			t.Errorf("seed %d: it replies %q after %v, but locally %q after %v", seed, spread.reply, spread.took, local.reply, local.took)
		}
		for what, lists := range map[string][2][]string{"calls": {local.calls, spread.calls}, "events": {local.events, spread.events}} {
			if !slices.Equal(lists[0], lists[1]) {
				t.Errorf("seed %d: it lacks the %s %q, and has besides %q", seed, what, without(lists[0], lists[1]), without(lists[1], lists[0]))
			}
		}
	}
	if remote < int(*seeds) {
		t.Errorf("only %d calls were made from hosts", remote)
	}
}
