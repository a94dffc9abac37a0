package load

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/bpel/activity"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/host/spread"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/workbench"
)

// Local is what a report calls the machine that runs the command.
const Local = "local"

// Script is the work of each instance.
type Script struct {
	// Operation, File and Input are as for [app.App.ReadStart]. Input may have placeholders.
	Operation, File string
	Input           []byte
	// Columns are those of the data rows, if there are any.
	Columns []string
}

// Options are what a run needs.
type Options struct {
	// App is started, and was made with [Configure]. The run stops its engine.
	App *app.App
	// Definitions are those deployed on it. The first is the one to run.
	Definitions []*deploy.Definition
	// Hosts is nil to run on this machine alone.
	Hosts      *spread.Coordinator
	Script     Script
	Plan       Plan
	Thresholds []Threshold
	// Watch, unless nil, is told four times a second how the run stands.
	Watch func(Progress)
}

// Configure suits the options of an App to a load run. Nothing is stored, no call
// waits for another unless the configuration says so, and no event is made that
// no one listens to.
func Configure(o *app.Options) {
	c := o.Config
	o.Store, o.OpenStore, o.CallerTimeout, o.Workbench.Reported = nil, nil, Endless, true
	c.Flags.InMemory = new(true)
	c.Limits = config.Overlay(config.Limits{PartnerConcurrency: config.MaxUsers}, c.Limits)
	if len(c.Listeners)+len(o.Listeners) == 0 {
		c.Flags.Events.Level = "off"
	}
}

// Run makes a load run. If ctx ends, it returns the result so far. An error means
// that the run did not begin.
func Run(ctx context.Context, o Options) (*Result, error) {
	for _, t := range o.Thresholds {
		if err := t.check(activityNames(o.Definitions)); err != nil {
			return nil, err
		}
	}
	// It is made even if the hosts do the work, so that a bad input is refused here.
	own, err := newGenerator(o.App, o.Definitions[0], o.App.Workbench(), Local, order{Script: o.Script, Plan: o.Plan})
	if err != nil {
		return nil, err
	}
	r := &run{Options: o, collector: newCollector()}
	if err := r.enlist(ctx); err != nil {
		return nil, err
	}
	defer r.dismiss()
	if len(r.remotes) == 0 || o.Plan.Model == Once {
		own.share, r.own = shares(o.Plan.size(), []vm.Host{{Weight: 1}})[0], own
	}
	if r.own == nil && o.App.Options().Workbench.Served {
		o.App.Options().Logger.Warn("the instances run on the hosts, where --listen cannot reach them; it serves the workbench")
	}
	return r.conduct(ctx), nil
}

// A run is the coordinator's side of one.
type run struct {
	Options
	collector *collector
	own       *generator // nil if only the hosts start instances
	remotes   []*remote
}

func (r *run) conduct(interrupt context.Context) *Result {
	result := &Result{
		Process: r.Definitions[0].Program.Name.Local, Model: r.Plan.Model, Plan: r.Plan.String(), Started: time.Now(),
		LostHosts: []string{}, Warnings: []string{},
	}
	// ctx ends when the run is to stop at once.
	ctx, stop := context.WithCancel(interrupt)
	defer stop()
	stopWatching := r.watch(result.Started)
	awaitHosts := r.release(ctx, stop)
	if r.own != nil {
		r.own.runToEnd(ctx, func(s sample) { r.collector.add(Local, s) })
		stop() // The hosts only time the branches of its instance.
	}
	awaitHosts()
	stopWatching()

	var hosts []string
	for _, h := range r.remotes {
		if hosts = append(hosts, h.name); h.err != nil {
			result.LostHosts = append(result.LostHosts, h.name)
			result.Warnings = append(result.Warnings, "The run is incomplete: host "+h.name+" was lost ("+h.err.Error()+").")
		}
	}
	r.collector.result(result, time.Since(result.Started), hosts, r.Thresholds)
	result.Findings, result.Interrupted = r.App.Workbench().Findings(), interrupt.Err() != nil
	result.Complete = !result.Interrupted && len(result.LostHosts) == 0
	return result
}

func (r *run) watch(began time.Time) (stop func()) {
	if r.Watch == nil {
		return func() {}
	}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for tick := time.Tick(sampleInterval); ; {
			select {
			case <-tick:
				r.Watch(r.collector.progress(r.Plan, time.Since(began)))
			case <-stopping:
				return
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}

// An order is what one host is to do.
type order struct {
	Script Script
	Plan   Plan
	Share  share
}

func newGenerator(a *app.App, d *deploy.Definition, bench workbench.Service, host string, o order) (*generator, error) {
	start, err := a.ReadStart(d, o.Script.Operation, o.Script.File, o.Script.Input)
	if err != nil {
		return nil, err
	}
	t, err := newTemplate(start.Message, o.Script.Columns)
	if bad, ok := errors.AsType[*placeholderError](err); ok {
		return nil, bad.in(o.Script.File, o.Script.Input)
	}
	return &generator{
		plan: o.Plan, share: o.Share, engine: a.Engine(), routes: start.Routes, template: t, bench: bench,
		recorder: recorder{host: host, process: d.Program.Name, patience: max(o.Plan.GracefulStop, time.Second)},
	}, nil
}

// runToEnd runs the generator, stops its engine, and hands over the last sample.
func (g *generator) runToEnd(ctx context.Context, hand func(sample)) {
	g.run(ctx, hand)
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), config.ShutdownTimeout)
	defer cancel()
	if g.engine.Close(closing) == nil && ctx.Err() == nil {
		g.engine.GiveUp(errCutOff)
	}
	hand(g.sample())
}

// activityNames returns what a report may call the invokes of some processes.
func activityNames(definitions []*deploy.Definition) (names []string) {
	main := definitions[0].Program.Name
	for _, d := range definitions {
		add := func(c vm.Call) {
			if !c.Port.Served && c.Port.Type.Name != workbench.PortType() {
				names = append(names, activityName(main, d.Program, &c))
			}
		}
		isFlow := flow.Of(d.Program) != nil
		for site := range d.Program.Activities() {
			if n, ok := site.Node().(*activity.Invoke); ok {
				add(vm.Call{Activity: site.Number, Port: n.PartnerLink.Partner, Operation: n.Operation})
			} else if isFlow && site.Name != "" {
				names = append(names, qualified(main, d.Program, site.Name))
			}
		}
		if isFlow { // Any of its actions may call, and may have no name.
			for _, port := range d.Program.Ports {
				for _, o := range port.Type.Operations {
					add(vm.Call{Activity: -1, Port: port, Operation: o})
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
