package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/load"
	"github.com/tutti/tutti/internal/load/report"
)

// The exit codes of load, besides 0 and 1.
const (
	exitBreached    exitCode = 99
	exitInterrupted exitCode = 130
)

type loadFlags struct {
	runFlags
	planFlags
	json, junit, html string
}

func newLoad() *cobra.Command {
	var f loadFlags
	cmd := &cobra.Command{
		Use:   "load [flags] PATH",
		Short: "Run a process as a load test",
		Long: "Load runs instances of a process in memory and times every invoke. With --users each user runs one\n" +
			"instance after another; with --rate instances start on a schedule; with neither, one instance runs, and\n" +
			"makes its own users with forEach. The input may hold ${user}, ${iteration} and ${row.COLUMN}.\n" +
			"It exits 99 if a threshold is breached, 1 if a verdict fails or a host is lost, and 130 after Ctrl-C.",
		Example: "  tutti load examples/loan/loan.bpel --input examples/loan/request.xml --users 50 --duration 10s --threshold 'p99<50ms'\n" +
			"  tutti load shop.bpel --rate 2000 --duration 1m --hosts h1,h2 --report shop.html",
		Args: needs("one file, folder or bundle", 1),
		RunE: f.run,
	}
	f.add(cmd)
	f.hosts.add(cmd)
	f.addPlanFlags(cmd)
	f.addSteerFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.operation, "operation", "", "the operation to start with, if the input does not tell")
	flags.StringVar(&f.flow, "flow", "", "the id of the flow to start, if not the file's first that is no sub-flow")
	flags.StringVar(&f.input, "input", "", "a `FILE` with the message that starts each instance (default: one made from the schema)")
	flags.StringVar(&f.json, "json", "", "write the result as JSON to a `FILE`; - is standard output")
	flags.StringVar(&f.junit, "junit", "", "write the thresholds and verdicts as JUnit XML to a `FILE`")
	flags.StringVar(&f.html, "report", "", "write a report with plots to one HTML `FILE`")
	return cmd
}

func (f *loadFlags) run(cmd *cobra.Command, args []string) error {
	defer paceCollector(loadGrowth)()
	terminal := &liveWriter{Writer: cmd.ErrOrStderr()}
	cmd.SetErr(terminal)
	options, err := f.options(cmd)
	if err != nil {
		return err
	}
	if err := f.hosts.attach(cmd, &options); err != nil {
		return err
	}
	load.Configure(&options)
	o, err := f.describe(cmd, args[0], &options)
	if err != nil {
		return err
	}
	outputs := []*output{{name: f.json, write: report.JSON}, {name: f.junit, write: report.JUnit}, {name: f.html, write: report.HTML}}
	for _, out := range outputs {
		if err := out.check(); err != nil {
			return err
		}
	}
	live := report.NewLive(terminal.Writer, sizeOf(terminal.Writer), o.Plan)
	terminal.Writer, o.Watch, o.App = live, live.Show, app.New(options)
	result, err := f.conduct(cmd, o, live)
	defer func() {
		ctx, cancel := context.WithTimeout(context.Background(), config.ShutdownTimeout)
		defer cancel()
		_ = o.App.Close(ctx) // It can no longer change the result.
	}()
	if err != nil {
		return err
	}
	summary := cmd.OutOrStdout()
	if slices.ContainsFunc(outputs, func(out *output) bool { return out.name == "-" }) {
		summary = terminal
	}
	err = report.Text(summary, result)
	for _, out := range outputs {
		err = errors.Join(err, out.save(cmd, result))
	}
	if err != nil {
		return err
	}
	return exitOf(result)
}

// describe reads all that the run needs but its App.
func (f *loadFlags) describe(cmd *cobra.Command, path string, options *app.Options) (o load.Options, err error) {
	if o.Plan, err = f.plan(cmd, options.Config); err != nil {
		return o, err
	}
	if o.Thresholds, err = f.allThresholds(options.Config); err != nil {
		return o, err
	}
	if o.Definitions, err = f.readWithPartners(cmd, path); err != nil {
		return o, err
	}
	if err := errors.Join(checkNamesAround(cmd, path, o.Definitions), f.putFirst(o.Definitions)); err != nil {
		return o, err
	}
	if o.Script.File, o.Script.Input, err = f.readInput(cmd); err != nil {
		return o, err
	}
	if err := f.prepare(options); err != nil {
		return o, err
	}
	if o.Script.Operation = f.operation; options.Workbench.Rows != nil {
		o.Script.Columns = options.Workbench.Rows.Columns
	}
	return o, nil
}

// putFirst moves the flow that is to be started to the front.
func (f *loadFlags) putFirst(definitions []*deploy.Definition) error {
	if isFlow, err := f.startsFlow(definitions[0]); !isFlow {
		return err
	}
	id, err := f.chooseFlow(definitions)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(definitions, isFlowNamed(id))
	definitions[0], definitions[i] = definitions[i], definitions[0]
	return nil
}

func (f *loadFlags) conduct(cmd *cobra.Command, o load.Options, live *report.Live) (*load.Result, error) {
	if err := start(cmd, o.App, o.Definitions, false); err != nil {
		return nil, err
	}
	defer live.Hold(true)
	defer f.steer(cmd, o.App, live.Hold)()
	o.Hosts = f.hosts.coordinator
	return load.Run(cmd.Context(), o)
}

func exitOf(r *load.Result) error {
	switch {
	case len(r.LostHosts) > 0:
		return exitCode(1)
	case r.Breached():
		return exitBreached
	case r.Failure() != "":
		return exitCode(1)
	case r.Interrupted:
		return exitInterrupted
	}
	return nil
}

// A liveWriter is standard error, which the live view takes over once there is one.
type liveWriter struct{ io.Writer }

// sizeOf returns nil unless w is a terminal that can be drawn on.
func sizeOf(w io.Writer) func() (columns, rows int) {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	return func() (columns, rows int) {
		if columns, rows, _ = term.GetSize(int(file.Fd())); columns <= 0 {
			return 80, 24
		}
		return columns, rows
	}
}

// An output is a file for the result, if it has a name.
type output struct {
	name  string
	write func(io.Writer, *load.Result) error
}

// check finds out before the run that the file can be written, and leaves it as it was.
func (o *output) check() error {
	if o.name == "" || o.name == "-" {
		return nil
	}
	if _, err := os.Stat(o.name); err != nil {
		defer os.Remove(o.name)
	}
	file, err := os.OpenFile(o.name, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return file.Close()
}

func (o *output) save(cmd *cobra.Command, r *load.Result) error {
	switch o.name {
	case "":
		return nil
	case "-":
		return o.write(cmd.OutOrStdout(), r)
	}
	file, err := os.Create(o.name)
	if err != nil {
		return err
	}
	return errors.Join(o.write(file, r), file.Close())
}
