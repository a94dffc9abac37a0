package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/flow"
)

// chooseProcess picks the file to run among those of a folder or bundle: the one
// that the input starts or, of several, the one that no other calls. It returns
// that file's processes and then their partners.
func (f *runFlags) chooseProcess(cmd *cobra.Command, all []*deploy.Definition) ([]*deploy.Definition, error) {
	_, input, err := f.readInput(cmd)
	if err != nil {
		return nil, err
	}
	options := embedded(cmd)
	starts := func(d *deploy.Definition) bool {
		if compiled := flow.Of(d.Program); compiled != nil {
			return f.operation == "" && (f.flow == "" || f.flow == compiled.ID) && !strings.HasSuffix(f.input, ".xml")
		}
		return f.flow == "" && len(f.events) == 0 && options.Starts(d, f.operation, input)
	}
	uncalled := func(d *deploy.Definition) bool {
		return !slices.ContainsFunc(all, func(other *deploy.Definition) bool { return slices.Contains(app.Partners(other, all), d) })
	}
	candidates := all
	for _, prefer := range []func(*deploy.Definition) bool{starts, uncalled} {
		if preferred := those(candidates, prefer); len(preferred) > 0 {
			candidates = preferred
		}
	}
	if files := filesOf(candidates); len(files) > 1 {
		return nil, fmt.Errorf("more than one process could run; name one of %s", strings.Join(files, ", "))
	}
	return withPartners(those(all, func(d *deploy.Definition) bool { return d.Source == candidates[0].Source }), all), nil
}

func those(definitions []*deploy.Definition, keep func(*deploy.Definition) bool) []*deploy.Definition {
	return slices.DeleteFunc(slices.Clone(definitions), func(d *deploy.Definition) bool { return !keep(d) })
}

func filesOf(definitions []*deploy.Definition) []string {
	var files []string
	for _, d := range definitions {
		files = append(files, d.Source.Name)
	}
	return slices.Compact(files)
}

// withPartners returns the processes of a file, which may hold many flows, and
// then those of the neighbours that they call.
func withPartners(own, neighbours []*deploy.Definition) []*deploy.Definition {
	all := slices.Clone(own)
	for _, d := range own {
		for _, partner := range app.Partners(d, neighbours) {
			if !slices.ContainsFunc(all, func(other *deploy.Definition) bool { return other.Program.Name == partner.Program.Name }) {
				all = append(all, partner)
			}
		}
	}
	return all
}
