package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/store/memory"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

// forever stands for no timeout: the person at the terminal has Ctrl-C.
const forever = 100 * 365 * 24 * time.Hour

type runFlags struct {
	engineFlags
	flowFlags
	steerFlags
	hosts            hostsFlags
	operation, input string
	trace, debug     bool
	// piped is standard input, which can be read only once.
	piped []byte
}

func newRun() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [flags] PATH",
		Short: "Run one instance in memory and print its reply",
		Long: "Run starts one instance of a process and prints its reply. It exits 1 on a fault. Processes in the\n" +
			"same folder that are its partners run too. After the reply it lets calls finish but waits for no\n" +
			"alarm; a one-way operation runs to its end. For a flow it prints, as JSON, where that rests or ends.",
		Example: "  tutti run examples/loan/loan.bpel --input examples/loan/request.xml\n" +
			"  tutti run examples/expense/expense.flow.xml --input examples/expense/large.json --event manager.approve",
		Args: unlessCompiledIn(needs("one file, folder or bundle", 1)),
		RunE: f.run,
	}
	f.add(cmd)
	f.hosts.add(cmd)
	f.addFlowFlags(cmd)
	f.addSteerFlags(cmd)
	cmd.Flags().StringVar(&f.operation, "operation", "", "the operation to start with, if the input does not tell")
	cmd.Flags().StringVar(&f.input, "input", "", "a file with a message body or a whole envelope, or JSON for a flow; - is standard input")
	cmd.Flags().BoolVar(&f.trace, "trace", false, "print the instance's story as an indented tree, on standard error")
	cmd.Flags().BoolVar(&f.debug, "debug", false, "pause the instance before its first activity, and print a link to the debugger")
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, args []string) error {
	options, err := f.options(cmd)
	if err != nil {
		return err
	}
	if err := f.hosts.attach(cmd, &options); err != nil {
		return err
	}
	definitions, err := f.toRun(cmd, args)
	if err != nil {
		return err
	}
	isFlow, err := f.startsFlow(definitions[0])
	if err != nil {
		return err
	}
	options.Store, options.CallerTimeout, options.Events = memory.New(), forever, event.LevelInstance
	// The store is how run sees an instance end.
	options.NeedsOutcomes, options.Config.Flags.InMemory = true, new(false)
	if f.debug {
		if err := f.prepareDebugger(&options); err != nil {
			return err
		}
	}
	// No operator is there for a call that a dialect would park.
	options.Config.Partners.OnFailure = cmp.Or(options.Config.Partners.OnFailure, "fault")
	if f.trace {
		defer withTrace(&options).write(cmd.ErrOrStderr())
	}
	if err := f.prepare(&options); err != nil {
		return err
	}
	a := app.New(options)
	if err := start(cmd, a, definitions, false); err != nil {
		return errors.Join(err, a.Close(context.Background()))
	}
	defer f.steer(cmd, a, func(bool) {})()
	run := func() error {
		if isFlow {
			return f.runFlow(cmd, a, definitions)
		}
		return f.send(cmd, a, definitions[0])
	}
	if f.debug {
		err = f.underDebugger(cmd, a, run)
	} else {
		err = run()
	}
	return errors.Join(err, failedVerdicts(a.Workbench()), a.Close(context.Background()))
}

// readWithPartners returns the process in a file, and then its partners from
// the same folder. A folder or bundle may stand for the file.
func (f *runFlags) readWithPartners(cmd *cobra.Command, file string) ([]*deploy.Definition, error) {
	definitions, findings := read(cmd, []string{file})
	if err := complain(cmd, findings); err != nil {
		return nil, err
	}
	if len(filesOf(definitions)) > 1 {
		return f.chooseProcess(cmd, definitions)
	}
	if !slices.ContainsFunc(definitions[0].Program.Ports, func(p *vm.Port) bool { return !p.Served }) {
		return definitions, nil
	}
	neighbours, _ := read(cmd, deploy.Beside(deploy.Disk{}, filepath.ToSlash(file)))
	return withPartners(definitions, neighbours), nil
}

func (f *runFlags) send(cmd *cobra.Command, a *app.App, d *deploy.Definition) error {
	name, data, err := f.readInput(cmd)
	if f.debug && f.input == "" {
		name, data, err = f.sampleInput(cmd, a, d)
	}
	if err != nil {
		return err
	}
	request, err := a.ReadRequest(d.Program.Name, f.operation, name, data)
	if err != nil && f.input == "" {
		return f.withoutInput(a, d, err)
	} else if err != nil {
		return err
	}
	body, err := a.Send(cmd.Context(), request)
	if len(body) > 0 {
		fmt.Fprintf(cmd.OutOrStdout(), "%s\n", bytes.TrimSpace(body))
	}
	if err != nil {
		return err
	}
	if err := a.Settle(cmd.Context(), request.Operation.Output == nil); err != nil {
		return err
	}
	if err := f.awaitEnd(cmd.Context(), a, d.Program); err != nil {
		return err
	}
	return outcome(cmd, a, d)
}

// withoutInput words the refusal of a request that is in no file.
func (f *runFlags) withoutInput(a *app.App, d *deploy.Definition, refusal error) error {
	if offer, err := a.Offer(d.Program.Name.String(), f.operation); err == nil && offer.NeedsMessage() {
		return fmt.Errorf("operation %q of %s needs an input: give one with --input", offer.Operation, d.Program.Name.Local)
	}
	if placed, ok := errors.AsType[*tree.Error](refusal); ok {
		return errors.New(placed.Message)
	}
	return refusal
}

// inputName is what errors call the input.
func (f *runFlags) inputName() string {
	return cmp.Or(map[string]string{"": "no input", "-": "standard input"}[f.input], f.input)
}

func (f *runFlags) readInput(cmd *cobra.Command) (name string, data []byte, err error) {
	switch name = f.inputName(); f.input {
	case "":
		return name, nil, nil
	case "-":
		if f.piped == nil {
			f.piped, err = readMessage(cmd, name, cmd.InOrStdin())
		}
		return name, f.piped, err
	default:
		file, err := os.Open(name)
		if err != nil {
			return name, nil, err
		}
		defer file.Close()
		data, err = readMessage(cmd, name, file)
		return name, data, err
	}
}

func readMessage(cmd *cobra.Command, name string, r io.Reader) ([]byte, error) {
	limit := int(cmp.Or(embedded(cmd).Config.Limits.MessageSize, config.MaxMessageSize))
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if len(data) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d bytes (limits.message_size)", name, limit)
	}
	return data, err
}

// outcome says how the instance ended, if that was not well.
func outcome(cmd *cobra.Command, a *app.App, d *deploy.Definition) error {
	var instance string
	for cursor := ""; ; {
		events, next, err := a.Engine().Feed(cmd.Context(), cursor, config.SweepBatch)
		if err != nil {
			return err
		}
		if len(events) == 0 {
			fmt.Fprintln(cmd.ErrOrStderr(), "tutti: the instance is still waiting; use --listen or serve to let it go on")
			return nil
		}
		for _, e := range events {
			if instance == "" && e.Process == d.Program.Name.String() {
				instance = e.Instance
			}
			switch {
			case e.Instance != instance:
			case e.Type == event.Faulted:
				return fmt.Errorf("the instance ended with fault %s %s", e.Fault, e.Reason)
			case e.Type == event.Completed, e.Type == event.Terminated:
				return nil
			}
		}
		cursor = next
	}
}
