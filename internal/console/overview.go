package console

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/operator"
)

// Rates are worked out from the newest instances in the store: those of the last
// rateWindow, or rateSample of them if that is less. So they hold for a whole
// cluster, outlast a restart, and cost the same at any size.
const (
	rateWindow = 15 * time.Minute
	rateSample = 2_000
	bars       = 30
	barHeight  = 40
)

type overview struct {
	Rates     rates
	Processes []processRow
	Live      int
	// Failed counts the instances that await an operator.
	Failed      int
	Undelivered int
	Faulted     []operator.Instance
	Listeners   []operator.Listener
	Backlog     engine.Backlog
}

type processRow struct {
	operator.Process
	Rates rates
}

type rates struct {
	Window           time.Duration
	Started, Faulted int
	// Median is how long those took that have ended.
	Median time.Duration
	Bars   [bars]bar
}

type bar struct{ X, Started, Height int }

// PerMinute is the rate of starts.
func (r rates) PerMinute() string {
	rate := float64(r.Started) / r.Window.Minutes()
	if rate >= 10 || rate == 0 {
		return count(int(rate + 0.5))
	}
	return strconv.FormatFloat(rate, 'g', 2, 64)
}

func ratesOf(instances []operator.Instance, now time.Time, window time.Duration) rates {
	r, most := rates{Window: window}, 1
	var took []time.Duration
	for _, in := range instances {
		age := max(now.Sub(in.Started), 0)
		if age > window {
			continue
		}
		if r.Started++; in.Status == "faulted" {
			r.Faulted++
		}
		if !in.Ended.IsZero() {
			took = append(took, max(in.Ended.Sub(in.Started), time.Microsecond))
		}
		b := &r.Bars[bars-1-age*bars/(window+1)]
		b.Started++
		most = max(most, b.Started)
	}
	for i := range r.Bars {
		r.Bars[i].X, r.Bars[i].Height = 6*i, 1+r.Bars[i].Started*(barHeight-1)/most
	}
	if slices.Sort(took); len(took) > 0 {
		r.Median = took[len(took)/2]
	}
	return r
}

func (s *server) overviewRoutes() { s.page("GET /{$}", s.overview) }

func (s *server) overview(r *http.Request) (view, error) {
	ctx, o := r.Context(), s.operator
	processes, errProcesses := o.Processes(ctx)
	newest, errNewest := o.List(ctx, operator.Filter{}, operator.Paging{Limit: rateSample})
	failed, errFailed := o.List(ctx, operator.Filter{Failed: true}, operator.Paging{Limit: 1})
	faulted, errFaulted := o.List(ctx, operator.Filter{Status: "faulted"}, operator.Paging{Limit: 5})
	letters, errLetters := o.Undelivered(ctx, "", operator.Paging{Limit: config.PageSize})
	backlog, errBacklog := s.app.Engine().Backlog(ctx)
	if err := errors.Join(errProcesses, errNewest, errFailed, errFaulted, errLetters, errBacklog); err != nil {
		return view{}, err
	}
	now, window := time.Now(), rateWindow
	if newest.Next != "" {
		window = min(window, max(now.Sub(newest.Items[len(newest.Items)-1].Started), time.Millisecond))
	}
	data := overview{
		Rates: ratesOf(newest.Items, now, window), Failed: failed.Total, Undelivered: len(letters.Items),
		Faulted: faulted.Items, Listeners: o.Listeners(), Backlog: backlog,
	}
	slices.SortFunc(processes, func(a, b operator.Process) int { return byLocalName(a.Name, b.Name) })
	byProcess := map[string][]operator.Instance{}
	for _, in := range newest.Items {
		byProcess[in.Process] = append(byProcess[in.Process], in)
	}
	for _, p := range processes {
		data.Processes = append(data.Processes, processRow{p, ratesOf(byProcess[p.Name], now, window)})
		data.Live += p.Instances["running"] + p.Instances["suspended"]
	}
	return view{template: "overview", Section: "overview", Title: "Overview", Refresh: leisurely, Data: data}, nil
}

// Early counts the messages that wait in the inbox.
func (o overview) Early() (n int) {
	for _, waiting := range o.Backlog.Inbox {
		n += waiting
	}
	return n
}

// MoreFailed and MoreUndelivered say that counting stopped at a limit.
func (o overview) MoreFailed() bool      { return o.Failed == config.MaxTotal }
func (o overview) MoreUndelivered() bool { return o.Undelivered == config.PageSize }
