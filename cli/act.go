package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/operator"
)

func newActions(c *client) []*cobra.Command {
	terminate := newAction(c, "instances", "terminate", "End instances at once, with no handler run")
	terminate.Flags().String("reason", "", "why, to be kept with the instances")
	fault := newAction(c, "failures", "fault", "Have failed activities raise a fault")
	fault.Flags().String("fault", "", "its `{namespace}name`, if not the one that the failure would have raised")
	return []*cobra.Command{
		newAction(c, "instances", "suspend", "Stop instances: their messages, timers and answers wait"),
		newAction(c, "instances", "resume", "Let suspended instances go on"),
		terminate,
		newAction(c, "failures", "retry", "Send the calls of failed activities again"),
		newAction(c, "failures", "skip", "Complete failed activities with no answer"),
		fault,
		newErase(c),
	}
}

func newErase(c *client) *cobra.Command {
	return newActionSaying(c, "instances", "erase", "Delete all that is stored of instances that have ended",
		func(t *table, id string, _ operator.Outcome) { t.row(id, "erased") })
}

func newAction(c *client, subject, name, short string) *cobra.Command {
	return newActionSaying(c, subject, name, short, func(t *table, _ string, o operator.Outcome) {
		if o.Changed {
			t.row(o.ID, o.Status)
		} else {
			t.row(o.ID, o.Status, "(nothing to do)")
		}
	})
}

func newActionSaying(c *client, subject, name, short string, text func(*table, string, operator.Outcome)) *cobra.Command {
	cmd := &cobra.Command{
		Use: name + " [ID...]", Short: short,
		Long:    short + ".\n\nIt acts on those with the ids, or on all that pass a filter. Repeating it does no harm.",
		Example: fmt.Sprintf("  tutti instances %[1]s 17-5f0c2a9be1d34c77\n  tutti instances %[1]s --process Order --since 2h", name),
		RunE: func(cmd *cobra.Command, ids []string) error {
			filter, err := filterOf(cmd, "all")
			if err != nil {
				return err
			}
			return act(cmd, c, subject, ids, filter, text)
		},
	}
	addFilterFlags(cmd)
	cmd.Flags().Bool("all", false, "act on every instance")
	return cmd
}

// act does what a command is named for, to each id or to all that pass a filter.
// An id that is refused does not hold back the rest.
func act[T any](cmd *cobra.Command, c *client, subject string, ids []string, filter url.Values, text func(*table, string, T)) error {
	query := queryOf(cmd, "reason", "fault")
	if (len(ids) == 0) == (len(filter) == 0) {
		return fmt.Errorf("%s needs either ids, or a filter or --all (see '%s --help')", cmd.Name(), cmd.CommandPath())
	}
	var errs []error
	for _, id := range ids {
		err := show(cmd.Context(), c, at(http.MethodPost, query, subject, id, cmd.Name()), func(t *table, answer T) { text(t, id, answer) })
		if r, ok := errors.AsType[*refusal](err); ok && (r.status == http.StatusNotFound || r.status == http.StatusConflict) {
			errs = append(errs, fmt.Errorf("%s: %w", id, err))
		} else if err != nil {
			return errors.Join(append(errs, err)...)
		}
	}
	if len(ids) > 0 {
		return errors.Join(errs...)
	}
	for name, values := range filter {
		query[name] = values
	}
	return actInBulk(cmd, c, at(http.MethodPost, query, subject, cmd.Name()))
}

func actInBulk(cmd *cobra.Command, c *client, r request) error {
	tally, err := ask[operator.Tally](cmd.Context(), c, r)
	if err != nil {
		return err
	}
	if c.json {
		err = json.NewEncoder(c.out).Encode(tally)
	} else {
		_, err = fmt.Fprintln(c.out, "changed:", tally.Changed)
	}
	if tally.Failed > 0 {
		return fmt.Errorf("%d could not be acted on:\n%s", tally.Failed, strings.Join(tally.Errors, "\n"))
	}
	return err
}
