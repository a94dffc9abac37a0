package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/wire/rest"
)

// flowFlags are the flags of run that are for flows alone.
type flowFlags struct {
	flow   string
	events []string
}

func (f *flowFlags) addFlowFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.flow, "flow", "", "the id of the flow to start, if not the file's first that is no sub-flow")
	cmd.Flags().StringArrayVar(&f.events, "event", nil, "an event to send when the flow rests, as `NAME` or NAME=JSON; may be repeated")
}

// startsFlow reports whether d is a flow, and refuses flags that do not suit it.
func (f *runFlags) startsFlow(d *deploy.Definition) (bool, error) {
	isFlow := flow.Of(d.Program) != nil
	switch {
	case isFlow && f.operation != "":
		return false, errors.New("--operation is for BPEL processes; choose a flow with --flow")
	case !isFlow && (f.flow != "" || len(f.events) > 0):
		return false, errors.New("--flow and --event are for flows, and this is a BPEL process")
	}
	return isFlow, nil
}

// chooseFlow returns the id of the flow to start, among those of the first file.
func (f *flowFlags) chooseFlow(definitions []*deploy.Definition) (string, error) {
	var ids []string
	inner := map[string]bool{}
	for _, d := range definitions {
		if d.Source == definitions[0].Source {
			ids = append(ids, flow.Of(d.Program).ID)
			for _, id := range flow.Of(d.Program).Subflows {
				inner[id] = true
			}
		}
	}
	if f.flow == "" {
		return ids[max(0, slices.IndexFunc(ids, func(id string) bool { return !inner[id] }))], nil
	}
	if !slices.Contains(ids, f.flow) {
		return "", fmt.Errorf("unknown --flow %q: choose one of %s", f.flow, strings.Join(ids, ", "))
	}
	return f.flow, nil
}

func isFlowNamed(id string) func(*deploy.Definition) bool {
	return func(d *deploy.Definition) bool { return flow.Of(d.Program).ID == id }
}

// flowSettling is how long what a flow has set going may take. One that cycles never settles.
const flowSettling = 5 * time.Second

// runFlow starts a flow, sends it the events, and prints where it stands then.
func (f *runFlags) runFlow(cmd *cobra.Command, a *app.App, definitions []*deploy.Definition) error {
	id, err := f.chooseFlow(definitions)
	if err != nil {
		return err
	}
	data, events, err := f.flowInput(cmd)
	if err != nil {
		return err
	}
	ctx := cmd.Context()
	v, err := a.StartFlow(ctx, id, data, "")
	if errors.Is(err, flow.ErrBadData) && f.input != "" {
		return fmt.Errorf("%s: %w", f.inputName(), err)
	} else if err != nil {
		return err
	}
	var refusal error
	for i := 0; i < len(events) && refusal == nil; i++ {
		_, _, refusal = a.SendEvent(ctx, id, v.ID, events[i], "")
	}
	settling, cancel := context.WithTimeout(ctx, flowSettling)
	defer cancel()
	if err := a.Settle(settling, false); err != nil && settling.Err() == nil {
		return err
	}
	if i := slices.IndexFunc(definitions, isFlowNamed(id)); refusal == nil {
		refusal = f.awaitEnd(ctx, a, definitions[i].Program)
	}
	if v, err = a.ReadFlow(context.WithoutCancel(ctx), id, v.ID); err != nil {
		return err
	}
	if refusal == nil && v.Status == flow.Aborted {
		refusal = fmt.Errorf("the flow was aborted: %s", v.Reason)
	}
	return errors.Join(rest.WriteView(cmd.OutOrStdout(), v), refusal)
}

func (f *runFlags) flowInput(cmd *cobra.Command) (flow.Record, []flow.Event, error) {
	var events []flow.Event
	for _, text := range f.events {
		name, fields, _ := strings.Cut(text, "=")
		data, err := rest.ParseData("--event "+name, []byte(fields))
		if err != nil {
			return data, nil, err
		}
		events = append(events, flow.Event{Name: name, Data: data})
	}
	name, content, err := f.readInput(cmd)
	if err != nil {
		return flow.Record{}, nil, err
	}
	if f.input != "" && len(bytes.TrimSpace(content)) == 0 {
		return flow.Record{}, nil, fmt.Errorf("%s is empty; leave out --input to start the flow with no data", name)
	}
	data, err := rest.ParseData(name, content)
	return data, events, err
}
