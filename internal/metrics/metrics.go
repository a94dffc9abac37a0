// Package metrics serves an engine's figures to Prometheus. The root package
// must not import it.
package metrics

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/vm"
)

// Handler begins to measure an engine that has not started, and returns the
// handler of /metrics.
func Handler(e *engine.Engine) http.Handler {
	m := &meter{
		steps: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "tutti_steps_total", Help: "Steps of instances that were committed.",
		}, []string{"process"}),
		commits: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "tutti_commit_seconds", Help: "How long a transaction of the store took.",
			Buckets: prometheus.ExponentialBuckets(0.000125, 2, 16),
		}),
		calls: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "tutti_calls_total", Help: "Attempts at calls to partners, by outcome: ok, fault or failure.",
		}, []string{"process", "partner_link", "outcome"}),
		callTimes: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "tutti_call_seconds", Help: "How long an attempt at a call took.",
			Buckets: prometheus.ExponentialBuckets(0.001, 2, 18),
		}, []string{"process", "partner_link"}),
	}
	e.Measure(m)
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		m.steps, m.commits, m.calls, m.callTimes, newReader(e),
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: config.MaxScrapes})
}

// meter has the figures that are added up as the engine works.
type meter struct {
	steps, calls *prometheus.CounterVec
	commits      prometheus.Histogram
	callTimes    *prometheus.HistogramVec
}

func (m *meter) Stepped(process string)       { m.steps.WithLabelValues(process).Inc() }
func (m *meter) Committed(took time.Duration) { m.commits.Observe(took.Seconds()) }

func (m *meter) Called(process, partnerLink string, outcome engine.CallOutcome, took time.Duration) {
	m.calls.WithLabelValues(process, partnerLink, string(outcome)).Inc()
	m.callTimes.WithLabelValues(process, partnerLink).Observe(took.Seconds())
}

// reader has the figures that are asked of the engine at each scrape.
type reader struct {
	engine *engine.Engine

	storeUp, instances, inbox, pending, queued  *prometheus.Desc
	lag, delivered, rejected, failures, dropped *prometheus.Desc
}

func newReader(e *engine.Engine) *reader {
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc("tutti_"+name, help, labels, nil)
	}
	return &reader{
		engine:    e,
		storeUp:   describe("store_up", "Whether the store answered this scrape."),
		instances: describe("instances", "Instances in the store.", "process", "status"),
		inbox:     describe("inbox_messages", "Messages that wait for their receive.", "process"),
		pending:   describe("pending_messages", "Incoming messages that are not yet committed."),
		queued:    describe("queued_calls", "Calls that wait for others to the same partner."),
		lag:       describe("listener_lag_seconds", "The age of the oldest event that the listener has not taken.", "listener"),
		delivered: describe("listener_events_total", "Events that the listener took.", "listener"),
		rejected:  describe("listener_rejected_events_total", "Events that its receiver refused for good.", "listener"),
		failures:  describe("listener_failures_total", "Attempts to feed the listener that failed.", "listener"),
		dropped:   describe("listener_dropped_steps_total", "Steps whose events the listener will never get.", "listener"),
	}
}

// Describe names nothing, as a collector may.
func (*reader) Describe(chan<- *prometheus.Desc) {}

// Collect leaves out what a store that is down would have told: the rest is most
// wanted just then.
func (r *reader) Collect(out chan<- prometheus.Metric) {
	gauge := func(d *prometheus.Desc, v float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(d, prometheus.GaugeValue, v, labels...)
	}
	for _, l := range r.engine.Listeners() {
		gauge(r.lag, l.Lag.Seconds(), l.Name)
		for d, n := range map[*prometheus.Desc]uint64{r.delivered: l.Delivered, r.rejected: l.Rejected, r.failures: l.Failures, r.dropped: l.Dropped} {
			out <- prometheus.MustNewConstMetric(d, prometheus.CounterValue, float64(n), l.Name)
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), config.ScrapeTimeout)
	defer cancel()
	backlog, errBacklog := r.engine.Backlog(ctx)
	gauge(r.pending, float64(backlog.Pending))
	gauge(r.queued, float64(backlog.QueuedCalls))
	counts, err := r.engine.Counts(ctx)
	if err != nil || errBacklog != nil {
		gauge(r.storeUp, 0)
		return
	}
	gauge(r.storeUp, 1)
	for process, n := range backlog.Inbox {
		gauge(r.inbox, float64(n), process)
		if counts[process] == nil {
			counts[process] = map[vm.Status]int{}
		}
	}
	for process, totals := range counts {
		for status := vm.Running; status <= vm.Terminated; status++ {
			gauge(r.instances, float64(totals[status]), process, status.String())
		}
	}
}
