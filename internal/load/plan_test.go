package load

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/vm"
)

// Whatever the stages and the weights, the hosts' arrivals together follow the rate.
func TestArrivalsFollowTheStages(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		p, hosts := Plan{Model: Open}, make([]vm.Host, 1+random.IntN(4))
		for range 1 + random.IntN(4) {
			p.Stages = append(p.Stages, Stage{time.Duration(random.IntN(4)) * time.Second, float64(random.IntN(3) * 70)})
		}
		for i := range hosts {
			hosts[i].Weight = float64(1 + random.IntN(5))
		}
		var due []time.Duration
		for _, s := range shares(p.size(), hosts) {
			for i := range s.Count {
				due = append(due, p.timeOf(s.position(i)))
			}
		}
		slices.Sort(due)
		equal(t, "arrivals", int64(len(due)), p.size())
		var want float64
		for at := time.Duration(0); at <= p.Duration(); at += time.Millisecond {
			if got, _ := slices.BinarySearch(due, at); math.Abs(float64(got)-want) > float64(len(hosts))+0.1 {
				t.Fatalf("%+v on %+v: %d arrivals by %v, want %.1f", p.Stages, hosts, got, at, want)
			}
			want += p.level(at+time.Millisecond/2) / 1000
		}
	}
}

func TestAPlanIsDescribedWithNoExponent(t *testing.T) {
	equal(t, "users", users(1e6, 0, time.Second).String(), "1000000 users for 1s")
	equal(t, "a high rate", rate(2.5e6, time.Second).String(), "2500000 arrivals a second for 1s")
	equal(t, "a low rate", rate(0.5, time.Minute).String(), "0.5 arrivals a second for 1m0s")
}

func TestMergedPercentilesAreThoseOfAllTheTimes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 20 {
		h := fine()
		var all []time.Duration
		for range 1 + random.IntN(5) {
			var part tally
			for range 200 {
				d := time.Duration(math.Exp(7 + 20*random.Float64())).Truncate(time.Microsecond)
				part.add(d)
				all = append(all, d)
			}
			h.add(part)
		}
		slices.Sort(all)
		for _, p := range []int{1, 50, 90, 99, 100} {
			if got, want := h.percentile(float64(p)), millis(all[len(all)*p/100-1]); math.Abs(got-want) > want/1000 {
				t.Errorf("p%d is %v, want %v", p, got, want)
			}
		}
	}
}

func TestThresholds(t *testing.T) {
	c := newCollector()
	s := sample{Calls: []*callTally{{Activity: "a:b c", Errors: 2}}, Instances: Instances{Started: 8, Completed: 6, Failed: 2, Dropped: 2}}
	for i := range 100 {
		s.Calls[0].Times.add(time.Duration(i+1) * 10 * time.Microsecond)
	}
	s.Took.add(2 * time.Second)
	c.add(Local, s)
	for text, want := range map[string]string{
		"p50<500us":          "false 0.5 ms",
		"p50<=500us":         "true 0.5 ms",
		" p(99.9) < 1.5ms ":  "true 1 ms",
		"min>0s":             "true 0.01 ms",
		"mean>=1ms":          "false 0.505 ms",
		"a:b c:max<1s":       "true 1 ms",
		"other:p50<1s":       "false nothing to measure",
		"other:errors<1%":    "false nothing to measure",
		"other:errors<1":     "false nothing to measure",
		"other:calls<1":      "true 0",
		"errors<2%":          "false 2%",
		"errors<3":           "true 2",
		"rate>49/s":          "true 50/s",
		"failed<=25%":        "true 25%",
		"dropped<20%":        "false 20%",
		"instance.p95<1s":    "false 2 s",
		"p99":                "is not a threshold such as",
		"p99<500":            `"500" is not a duration`,
		"p101<1s":            "p101 is not a percentile",
		"median<1s":          "there is no measure median",
		"p99<1%":             "cannot be a percentage",
		"errors<few":         "is not a number",
		"errors<NaN":         "is not a number",
		"buy:failed<1":       "about whole instances",
		"instance.errors<1%": "goes with a time",
	} {
		threshold, err := ParseThreshold(text)
		if err != nil {
			if !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %s", text, err, want)
			}
			continue
		}
		j := threshold.judge(c, 2*time.Second)
		equal(t, text, fmt.Sprint(j.Passed, " ", j.Actual), want)
	}
}

func FuzzSettings(f *testing.F) {
	for _, seed := range []string{"buy:p99.9<=1s", "errors<1%", "1s-2s", "$${a}${user}${row.a}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if threshold, err := ParseThreshold(text); err == nil {
			threshold.judge(newCollector(), time.Second)
		}
		if think, err := ParseThink(text); err == nil {
			if d := think.draw(); d < think.Min || d > think.Max {
				t.Errorf("drew %v from %+v", d, think)
			}
		}
		message := template{columns: []string{"a"}}
		if fill := message.text(strings.ReplaceAll(text, "$", "") + "${row.a}"); message.err != nil || !strings.HasSuffix(fill(&blanks{row: []string{text}}), text) {
			t.Errorf("the value did not stay as it was (%v)", message.err)
		}
		if fill := message.text(text); fill != nil && message.err == nil {
			fill(&blanks{row: []string{""}})
		}
	})
}
