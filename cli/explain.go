package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/explain"
)

func newExplain() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "explain [flags] PATH",
		Short: "Show what the compiler made: slots, opaque parts, and where each branch may run",
		Long: "Explain compiles a process and shows its slots, which parts of incoming messages are passed on\n" +
			"unparsed, and for each parallel branch what it reads, writes and pins. A shipped branch runs wholly\n" +
			"on its host; of a steered one, only the calls are made there. With --config it knows which partners keep sessions.",
		Example: "  tutti explain examples/order/order.bpel\n  tutti explain --format json --config tutti.yaml order.bpel",
		Args:    needs("one file, folder or bundle", 1),
		PreRun:  endOnSignal,
		RunE: func(cmd *cobra.Command, args []string) error {
			if format != "text" && format != "json" {
				return fmt.Errorf("unknown --format %q: choose text or json", format)
			}
			processes, err := explainPath(cmd, args[0])
			if err != nil {
				return err
			}
			if format == "json" {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(processes)
			}
			t := newTable(cmd.OutOrStdout())
			for i, p := range processes {
				if i > 0 {
					t.row()
				}
				t.explanation(p)
			}
			return t.Flush()
		},
	}
	cmd.Flags().StringVar(&format, "format", "text", "text or json")
	addReadingFlags(cmd)
	return cmd
}

func explainPath(cmd *cobra.Command, path string) (processes []explain.Process, err error) {
	options, err := configured(cmd)
	if err != nil {
		return nil, err
	}
	definitions, findings := read(cmd, []string{path})
	if err := complain(cmd, findings); err != nil {
		return nil, err
	}
	// Only its bindings tell which partners are stateful. The App is never started.
	a := app.New(options)
	defer func() { err = errors.Join(err, a.Close(context.Background())) }()
	for _, d := range definitions {
		bound, err := a.Guest(d)
		if err != nil {
			return nil, err
		}
		processes = append(processes, explain.Program(d.Program, d.Source.Name, bound.Stateful))
	}
	return processes, nil
}

func (t *table) explanation(p explain.Process) {
	t.row(p.File + ": " + p.Name)
	t.section("Slots")
	for _, f := range p.Frames {
		t.row("  " + f.String())
		for _, s := range f.Slots {
			t.row("    "+strconv.Itoa(s.Number), s.Kind, cmp.Or(s.Name, "(implied)"), s.Type)
		}
	}
	if len(p.Parts) > 0 {
		t.section("Parts of incoming messages")
	}
	for _, part := range p.Parts {
		verdict := "opaque: passed on as bytes"
		if !part.Opaque {
			verdict = "parsed: " + part.Why
		}
		t.row(fmt.Sprintf("  %s (line %d)", part.Name, part.Line), verdict)
	}
	if t.section("Branches"); len(p.Spreads) == 0 {
		t.row("  none: it all runs on the coordinator")
	}
	for _, s := range p.Spreads {
		t.row("  " + s.String() + ": shared out by the weights " + cmp.Or(strings.Join(s.Weights, ", "), "of the launch"))
		for _, b := range s.Branches {
			t.branch(b)
		}
	}
}

func (t *table) branch(b explain.Branch) {
	mode := b.Mode
	if b.Batched {
		mode += " in batches"
	} else if b.Why != "" {
		mode += ", since " + b.Why
	}
	t.row("    " + b.String() + ": " + mode)
	t.field("      host", b.Host)
	t.field("      reads", strings.Join(b.Reads, ", "))
	t.field("      writes", strings.Join(b.Writes, ", "))
	for _, link := range b.Pins {
		t.field("      pinned", "to the host of the session of partner link "+link+"; steered until that is open")
	}
}
