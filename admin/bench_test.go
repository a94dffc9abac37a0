package admin_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/bpel/activity"
	"github.com/tutti/tutti/internal/store"
	pgstore "github.com/tutti/tutti/internal/store/postgres"
	"github.com/tutti/tutti/internal/store/sqlite"
	"github.com/tutti/tutti/internal/testenv/pgtest"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	_ "github.com/tutti/tutti/listener/webhook"
)

const clients, quotesEach = 32, 32

// quotes opens an engine, and returns a function that times a round of the quote
// workload on it. No socket is in the way, so events weigh more than in service.
func quotes(b *testing.B, kind, config string) func() time.Duration {
	order, err := os.ReadFile("../bench/workloads/order.xml")
	check(b, err)
	body := envelope(string(order))
	r := &rig{TB: b, handler: open(b, config, storeOption(b, kind), tutti.WithProcesses(os.DirFS("../bench/workloads"))).Handler()}
	return func() time.Duration {
		began := time.Now()
		var all sync.WaitGroup
		for range clients {
			all.Go(func() {
				for range quotesEach {
					if out := r.serve(context.Background(), "POST /ode/processes/Quote", body, "Content-Type", "text/xml"); !strings.Contains(out.Body.String(), ">213<") {
						b.Errorf("got %d %s", out.Code, out.Body)
						return
					}
				}
			})
		}
		all.Wait()
		return time.Since(began)
	}
}

func listenerThatIsDown(b *testing.B) string {
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	b.Cleanup(down.Close)
	return fmt.Sprintf("listeners: [{type: webhook, url: %q}]", down.URL)
}

// BenchmarkEventCost gives three engines rounds by turns, and reports the ratios of
// their throughputs.
func BenchmarkEventCost(b *testing.B) {
	for _, kind := range []string{"sqlite", "memory"} {
		b.Run(kind, func(b *testing.B) {
			rounds := [...]func() time.Duration{quotes(b, kind, "events: {level: off}"), quotes(b, kind, ""), quotes(b, kind, listenerThatIsDown(b))}
			var took [len(rounds)]time.Duration
			for n := 0; b.Loop(); n++ {
				for i := range rounds {
					i = (i + n) % len(rounds)
					took[i] += rounds[i]()
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(took[0].Seconds()/took[1].Seconds(), "default/off")
			b.ReportMetric(took[1].Seconds()/took[2].Seconds(), "down/default")
		})
	}
}

// BenchmarkHeapWhileAListenerIsDown reports the live heap once all that is bounded
// has filled, and again after the timed rounds.
func BenchmarkHeapWhileAListenerIsDown(b *testing.B) {
	heap := func() float64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.GC() // The second empties the pools.
		runtime.ReadMemStats(&m)
		return float64(m.HeapAlloc) / 1e6
	}
	for _, kind := range []string{"sqlite", "memory"} {
		b.Run(kind, func(b *testing.B) {
			round := quotes(b, kind, listenerThatIsDown(b))
			for range 100 {
				round()
			}
			before := heap()
			for b.Loop() {
				round()
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(before, "MB-before")
			b.ReportMetric(heap(), "MB-after")
			b.ReportMetric(float64(b.N*clients*quotesEach), "instances-between")
		})
	}
}

// BenchmarkMillionInstances times requests to the API, each with its total.
func BenchmarkMillionInstances(b *testing.B) {
	for _, kind := range []string{"sqlite", "postgres"} {
		b.Run(kind, func(b *testing.B) {
			var s store.Store
			var address string
			stored := tutti.Option(app.NewOption(func(o *app.Options) error {
				o.OpenStore = func(ctx context.Context) (_ store.Store, err error) {
					if kind == "sqlite" {
						s, err = sqlite.Open(ctx, b.TempDir())
					} else {
						address = pgtest.URL(b)
						s, err = pgstore.Open(ctx, address)
					}
					return s, err
				}
				return nil
			}))
			r := &rig{TB: b, handler: open(b, "", stored, tutti.WithProcesses(os.DirFS("testdata/job"))).Handler()}
			first, end := fill(r, s)
			if address != "" {
				analyse(b, address)
			}
			ago := func(d time.Duration) string { return end.Add(-d).UTC().Format(time.RFC3339) }
			for _, c := range [][2]string{
				{"all", ""}, {"process", "process=Job"}, {"rare-process", "process=chore"},
				{"running", "status=running"}, {"faulted", "status=faulted&process=Job"}, {"completed", "status=completed"},
				{"failed", "failed=true"}, {"since-an-hour", "since=" + ago(time.Hour)}, {"since-a-week", "since=" + ago(7*24*time.Hour)},
				{"running-for-a-day", "status=running&since=" + ago(24*time.Hour)}, {"rare-for-a-week", "process=chore&since=" + ago(7*24*time.Hour)},
				{"deep-page", fmt.Sprintf("cursor=%d-0", first+1000)}, {"property", "property=number:500001"},
			} {
				b.Run(c[0], func(b *testing.B) {
					for r := (&rig{TB: b, handler: r.handler}); b.Loop(); {
						r.want("GET /instances?"+c[1], "", http.StatusOK, `"items":[{`)
					}
				})
			}
			b.Run("console", func(b *testing.B) { consolePages(b, r) })
		})
	}
}

// consolePages times the pages of the console that depend on the number of instances.
func consolePages(b *testing.B, r *rig) {
	cookie, _, _ := strings.Cut(r.serve(b.Context(), "GET /console/?token="+token, "").Header().Get("Set-Cookie"), ";")
	for _, page := range [][2]string{
		{"overview", ""}, {"processes", "processes"}, {"instances", "instances"}, {"search", "instances?q=500001"}, {"failures", "failures"},
	} {
		b.Run(page[0], func(b *testing.B) {
			for b.Loop() {
				equal(b, page[1], r.serve(b.Context(), "GET /console/"+page[1], "", "Cookie", cookie).Code, http.StatusOK)
			}
		})
	}
}

// analyse does what autovacuum would have, had the table filled over days.
func analyse(b *testing.B, address string) {
	conn, err := pgx.Connect(b.Context(), address)
	check(b, err)
	defer conn.Close(b.Context())
	_, err = conn.Exec(b.Context(), "VACUUM ANALYZE")
	check(b, err)
}

// fill stores a million instances, a second apart, with no state. A tenth are
// running, and one in a thousand is faulted, or parked, or of the flow.
func fill(r *rig, s store.Store) (first store.ID, end time.Time) {
	const instances, batch = 1_000_000, 2_000
	versions, err := s.Versions(r.Context())
	check(r, err)
	if versions[0].Name == "chore" {
		versions[0], versions[1] = versions[1], versions[0]
	}
	first, err = s.Reserve(r.Context(), instances)
	check(r, err)
	end = time.Now()
	var changes []*store.Change
	for n := range instances {
		v, at := versions[0], end.Add(time.Duration(n-instances)*time.Second)
		in := store.Instance{ID: first + store.ID(n), Token: int64(n), Version: 1, Started: at, Ended: at, Status: vm.Completed}
		switch {
		case n%1000 == 0:
			in.Status, in.Ended, in.Parked = vm.Running, time.Time{}, 1
		case n%10 == 0:
			in.Status, in.Ended = vm.Running, time.Time{}
		case n%1000 == 2:
			in.Status = vm.Faulted
		case n%1000 == 3:
			v = versions[1]
		}
		in.Process, in.Deployment = v.Process, v.ID
		key := activity.PropertyKey(tree.Name{Space: "urn:job", Local: "number"}, strconv.Itoa(n))
		changes = append(changes, &store.Change{Step: &store.Step{New: in, Keys: []vm.KeyState{{Key: key, Indexed: true}}}})
		if len(changes) == batch {
			_, err := s.Commit(r.Context(), changes)
			check(r, err)
			changes = nil
		}
	}
	return first, end
}
