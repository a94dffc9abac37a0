package cli

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/workbench"
)

// steerFlags are the flags by which run and load give a process data, and let
// people and tools reach it.
type steerFlags struct {
	listen, rows string
	reuseRows    bool

	listener net.Listener // nil without --listen
	secure   *tls.Config  // nil without TLS
}

func (f *steerFlags) addSteerFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", "", "an `ADDRESS` at which to serve the process and the workbench while it runs")
	flags.StringVar(&f.rows, "data-rows", "", "a CSV `FILE` whose first row names its columns; each row is handed out once")
	flags.BoolVar(&f.reuseRows, "reuse-rows", false, "start again at the first data row after the last")
}

// prepare reads the data rows and opens the socket, for an App with these options.
func (f *steerFlags) prepare(o *app.Options) (err error) {
	settings, bench := o.Config.Load, &o.Workbench
	bench.ReuseRows = f.reuseRows || settings.ReuseRows
	if name := cmp.Or(f.rows, string(settings.DataRows)); name != "" {
		if bench.Rows, err = readRows(name); err != nil {
			return err
		}
	}
	if f.listen == "" {
		return nil
	}
	if f.secure, err = o.Config.TLS.Load(); err != nil {
		return err
	}
	if f.listener, err = net.Listen("tcp", f.listen); err != nil {
		return err
	}
	o.ListenURL, bench.Served = listenURL(f.listener, f.secure != nil), true
	return nil
}

func readRows(name string) (*workbench.Table, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return workbench.ReadTable(name, file)
}

// steer serves a started App, and puts its questions to the person at the terminal,
// until stop is called. The terminal is held while a question is on it.
func (f *steerFlags) steer(cmd *cobra.Command, a *app.App, hold func(bool)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	go relayQuestions(ctx, a.Workbench(), cmd.InOrStdin(), cmd.ErrOrStderr(), hold)
	if f.listener == nil {
		return cancel
	}
	o := a.Options()
	server := newServer(a, f.secure, o.Logger)
	for _, u := range a.URLs() {
		o.Logger.Info("serving", "url", u)
	}
	o.Logger.Info("ready", "url", o.ListenURL)
	go func() {
		if err := serveUntilDone(ctx, server, f.listener); err != nil {
			o.Logger.Error("cannot serve", "error", err)
		}
	}()
	return func() {
		cancel()
		closing, cancel := context.WithTimeout(context.Background(), config.ShutdownTimeout)
		defer cancel()
		_ = server.Shutdown(closing) // The run is over, whoever is still connected.
	}
}

// endPoll is how often awaitEnd looks.
const endPoll = 20 * time.Millisecond

// awaitEnd waits, with --listen, until no instance of a program is left to steer.
func (f *steerFlags) awaitEnd(ctx context.Context, a *app.App, p *vm.Program) error {
	for tick := time.Tick(endPoll); f.listener != nil; {
		counts, err := a.Options().Store.Counts(ctx)
		if !slices.ContainsFunc(counts, func(c store.Count) bool { return c.Name == p.Name.String() && !c.Status.Ended() }) {
			return err
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// relayQuestions asks each open question in turn, and takes a line as its answer.
func relayQuestions(ctx context.Context, bench *workbench.Bench, in io.Reader, out io.Writer, hold func(bool)) {
	var lines chan string // Standard input is left alone until there is a question.
	var prompt string
	if file, ok := in.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		prompt = "> "
	}
	for asked := ""; ; {
		open, changed := bench.Questions()
		var answers <-chan string
		if len(open) > 0 {
			if lines == nil {
				lines = make(chan string)
				go readLines(ctx, in, lines)
			}
			if answers = lines; open[0].ID != asked {
				hold(true)
				fmt.Fprint(out, diag.Printable(open[0].Text), "\n", prompt)
			}
			asked = open[0].ID
		} else if asked != "" {
			asked = ""
			hold(false)
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case line, ok := <-answers:
			if ok {
				bench.Answer(asked, line)
			} else {
				bench.Decline(asked, "standard input has ended, so no one can answer")
			}
		}
	}
}

func readLines(ctx context.Context, in io.Reader, lines chan<- string) {
	defer close(lines)
	for scanner := bufio.NewScanner(in); scanner.Scan(); {
		select {
		case lines <- scanner.Text():
		case <-ctx.Done():
			return
		}
	}
}

// failedVerdicts returns an error that lists them, or nil if there is none.
func failedVerdicts(bench *workbench.Bench) error {
	var reasons []string
	for _, v := range slices.DeleteFunc(bench.Findings().Verdicts, func(v workbench.Verdict) bool { return v.Failed == 0 }) {
		reasons = append(reasons, fmt.Sprintf("%q", v.Reason))
	}
	if reasons == nil {
		return nil
	}
	return fmt.Errorf("a verdict failed: %s", strings.Join(reasons, ", "))
}
