package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/diagram"
	"github.com/tutti/tutti/internal/flow"
)

func newGraph() *cobra.Command {
	var out, name string
	cmd := &cobra.Command{
		Use:   "graph [flags] FILE",
		Short: "Draw a process as SVG",
		Long: "Graph writes the diagram that the console shows, as an SVG file that needs no other and follows the\n" +
			"viewer's light or dark theme. A flow is drawn with its sub-flows.",
		Example: "  tutti graph examples/order/order.bpel > order.svg\n  tutti graph examples/expense/expense.flow.xml -o expense.svg",
		Args:    needs("one file, folder or bundle", 1),
		PreRun:  endOnSignal,
		RunE: func(cmd *cobra.Command, args []string) error {
			if _, err := configured(cmd); err != nil {
				return err
			}
			definitions, findings := read(cmd, args)
			if err := complain(cmd, findings.Errors()); err != nil {
				return err
			}
			d, err := chooseDrawn(definitions, name)
			if err != nil {
				return err
			}
			svg := diagram.Of(d.Program).File()
			if out != "" {
				return replaceFile(out, svg)
			}
			_, err = cmd.OutOrStdout().Write(svg)
			return err
		},
	}
	cmd.Flags().StringVarP(&out, "out", "o", "", "the `FILE` to write, if not standard output")
	cmd.Flags().StringVar(&name, "process", "", "the `NAME` of the process or flow to draw, if there are several")
	addReadingFlags(cmd)
	return cmd
}

// chooseDrawn returns the process with a name or, of one file's flows, the one that run would start.
func chooseDrawn(definitions []*deploy.Definition, name string) (_ *deploy.Definition, err error) {
	if name == "" && len(filesOf(definitions)) == 1 {
		if flow.Of(definitions[0].Program) == nil {
			return definitions[0], nil
		}
		if name, err = new(flowFlags).chooseFlow(definitions); err != nil {
			return nil, err
		}
	}
	var names []string
	for _, d := range definitions {
		names = append(names, d.Program.Name.Local)
	}
	if i := slices.Index(names, name); i >= 0 {
		return definitions[i], nil
	}
	return nil, fmt.Errorf("choose what to draw with --process: one of %s", strings.Join(names, ", "))
}
