package hosts_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/testenv"
)

// BenchmarkFanout ships 100,000 iterations, each with a SOAP call, to two daemons. The
// times are the CPU of whole processes, from their start, and the coordinator's
// includes its NATS server.
func BenchmarkFanout(b *testing.B) {
	const iterations = 100_000
	stock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "text/xml")
		fmt.Fprint(w, envelope(`<result xmlns="urn:tutti:workloads"><id>1</id><total>1</total></result>`))
	}))
	defer stock.Close()
	for _, events := range []string{"off", "activity"} {
		b.Run("events="+events, func(b *testing.B) {
			settings := write(b, b.TempDir(), "tutti.yaml",
				fmt.Sprintf("events: {level: '%s'}\nprocesses: {Fanout: {links: {stock: {address: '%s'}}}}", events, stock.URL))
			process := filepath.Join(testenv.Root(b), "bench", "workloads", "fanout.bpel")
			coordinator := serve(b, flags("--store", "memory", "--hosts", "h1,h2", "--config", settings, process))
			h1, h2 := startDaemon(b, "h1", coordinator.natsURL()), startDaemon(b, "h2", coordinator.natsURL())
			job := fmt.Sprintf(`<job xmlns="urn:tutti:workloads"><n>%d</n></job>`, iterations)
			for b.Loop() {
				want(b, <-coordinator.post("/ode/processes/Fanout", job), fmt.Sprintf(">%d<", iterations))
			}
			home, away := coordinator.spent(), h1.spent()+h2.spent()
			b.ReportMetric(float64(home.Nanoseconds())/float64(b.N*iterations), "coordinator-ns/iteration")
			b.ReportMetric(float64(away.Nanoseconds())/float64(b.N*iterations), "worker-ns/iteration")
			b.ReportMetric(100*home.Seconds()/away.Seconds(), "coordinator-%")
		})
	}
}

// spent stops a program, and returns the CPU time of it and its workers.
func (p *program) spent() time.Duration {
	p.signal(syscall.SIGTERM)
	return p.cmd.ProcessState.UserTime() + p.cmd.ProcessState.SystemTime()
}
