package app

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/wire/jsonmap"
	"github.com/tutti/tutti/internal/wire/rest"
)

// ReadStart reads a message that starts an instance of a deployed process or flow,
// from the content of a file. With no content, it makes one up from the schema.
func (a *App) ReadStart(d *deploy.Definition, operation, file string, data []byte) (engine.Inbound, error) {
	if f := flow.Of(d.Program); f != nil {
		record, err := rest.ParseData(file, data)
		if err != nil {
			return engine.Inbound{}, err
		}
		m, err := f.StartMessage(f.Start, record)
		if err != nil {
			return engine.Inbound{}, fmt.Errorf("%s: %w", file, err)
		}
		return engine.Inbound{Routes: []*vm.Route{f.Start}, Message: m}, nil
	}
	if len(data) > 0 {
		r, err := a.ReadRequest(d.Program.Name, operation, file, data)
		if err != nil {
			return engine.Inbound{}, err
		}
		return engine.Inbound{Routes: r.routes, Message: r.Message}, nil
	}
	var starts []*vm.Route
	var names []string
	for _, port := range d.Program.Ports {
		for _, r := range port.Routes {
			if r.Starts {
				starts, names = append(starts, r), append(names, r.Operation.Name)
			}
		}
	}
	i := slices.Index(names, operation)
	if operation == "" && len(names) == 1 {
		i = 0
	}
	if i < 0 {
		return engine.Inbound{}, fmt.Errorf("choose with --operation how %s starts: %s", d.Program.Name.Local, strings.Join(names, ", "))
	}
	return engine.Inbound{Routes: starts[i : i+1], Message: jsonmap.Sample(starts[i].Operation.Input)}, nil
}
