package cli

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/operator"
)

func newInstances() *cobra.Command {
	cmd := group("instances", "Find, inspect and act on the instances of a running engine",
		"  tutti instances list --property orderId:42\n  tutti instances retry --process Order")
	c := newClient(cmd)
	cmd.AddCommand(newInstancesList(c), newInstancesShow(c), newFailures(c), newVariableGet(c), newVariableSet(c))
	cmd.AddCommand(newActions(c)...)
	return cmd
}

func addFilterFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.String("process", "", "only those of the process or flow with this `NAME`")
	flags.String("version", "", "only those of the version with this number or hash")
	flags.String("status", "", "only those that are running, suspended, completed, faulted or terminated; commas go between several")
	flags.String("since", "", "only those that started since a `TIME`, such as 2027-01-05 or 2027-01-05T10:00:00Z, or within an age such as 2h or 7d")
	flags.String("property", "", "only those with this correlation value, as `NAME:VALUE`")
	flags.Bool("failed", false, "only those that await an operator")
}

// filterOf returns the query for the flags of addFilterFlags, and some others.
func filterOf(cmd *cobra.Command, others ...string) (url.Values, error) {
	query := queryOf(cmd, append(others, "process", "version", "status", "since", "property", "failed")...)
	if text := query.Get("since"); text != "" {
		since, err := parseSince(text)
		if err != nil {
			return nil, err
		}
		query.Set("since", since.Format(time.RFC3339Nano))
	}
	return query, nil
}

func parseSince(text string) (time.Time, error) {
	if ago, err := config.ParseDuration(strings.TrimPrefix(text, "-")); err == nil {
		return time.Now().Add(-ago), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, time.DateOnly} {
		if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("--since %q is not a time such as 2027-01-05 or 2027-01-05T10:00:00Z, nor an age such as 2h or 7d", text)
}

// newSearch returns a command that prints a page of what passes a filter.
func newSearch[T any](c *client, cmd *cobra.Command, subject string, text func(*table, T)) *cobra.Command {
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		query, err := filterOf(cmd, "limit", "cursor")
		if err != nil {
			return err
		}
		return show(cmd.Context(), c, at(http.MethodGet, query, subject), text)
	}
	addFilterFlags(cmd)
	addPagingFlags(cmd)
	return cmd
}

func newInstancesList(c *client) *cobra.Command {
	return newSearch(c, &cobra.Command{
		Use: "list", Short: "List instances, the newest first",
		Example: "  tutti instances list --process Order --status running\n  tutti instances list --property orderId:42 --json",
	}, "instances", func(t *table, page operator.Instances) {
		t.row("ID", "PROCESS", "STATUS", "STARTED", "NOTE")
		for _, in := range page.Items {
			t.row(in.ID, localName(in.Process), in.Status, moment(in.Started), noteOn(in))
		}
		t.more(page.Next)
	})
}

func noteOn(in operator.Instance) string {
	switch {
	case in.Stuck:
		return "stuck"
	case in.Parked > 0:
		return fmt.Sprintf("failed activities: %d", in.Parked)
	}
	return localName(in.Fault)
}

func newFailures(c *client) *cobra.Command {
	return newSearch(c, &cobra.Command{
		Use: "failures", Short: "List the failed activities that await an operator",
		Example: "  tutti instances failures --process Order",
	}, "failures", func(t *table, page operator.Page[operator.Failure]) {
		t.row("ID", "PROCESS", "ACTIVITY", "ATTEMPTS", "REASON")
		for _, f := range page.Items {
			t.row(f.ID, localName(f.Process), title(cmp.Or(f.Activity, &operator.Activity{})), strconv.Itoa(f.Attempts), f.Reason)
		}
		t.more(page.Next)
	})
}

func title(a *operator.Activity) string { return strings.TrimSpace(a.Kind + " " + a.Name) }

func newInstancesShow(c *client) *cobra.Command {
	return &cobra.Command{
		Use: "show ID", Short: "Show what an instance waits for, and its variables, correlation values and links",
		Example: "  tutti instances show 17-5f0c2a9be1d34c77",
		Args:    needs("the id of one instance", 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return show(cmd.Context(), c, at(http.MethodGet, nil, "instances", args[0]), describe)
		},
	}
}

func describe(t *table, d operator.Description) {
	for _, f := range [][2]string{
		{"id", d.ID}, {"process", d.Process}, {"version", d.Version}, {"status", d.Status}, {"state", d.State},
		{"started", moment(d.Started)}, {"ended", moment(d.Ended)}, {"fault", d.Fault}, {"reason", d.Reason}, {"note", d.Note},
	} {
		t.field(f[0], f[1])
	}
	describeExecutions(t, d.Executions)
	if len(d.Correlations) > 0 {
		t.section("CORRELATION SET", "PROPERTY", "VALUE")
	}
	for _, c := range d.Correlations {
		t.row(c.Set, localName(c.Property), c.Value)
	}
	if len(d.Links) > 0 {
		t.section("LINK", "STATE")
	}
	for _, l := range d.Links {
		t.row(l.Name, l.State)
	}
	if len(d.Variables) > 0 {
		t.section("VARIABLE", "RUN", "VALUE")
	}
	for _, v := range d.Variables {
		t.row(v.Name, strconv.FormatUint(v.Run, 10), glimpse(v))
	}
}

func describeExecutions(t *table, executions []operator.Execution) {
	if len(executions) > 0 {
		t.section("ACTIVITY", "WAITS FOR")
	}
	indents := map[uint64]string{}
	for _, x := range executions {
		indents[x.Run] = indents[x.Parent] + "  "
		name := indents[x.Parent] + title(&x.Activity)
		if len(x.Waiting) == 0 {
			t.row(name, "")
		}
		for _, w := range x.Waiting {
			t.row(name, w.For)
			name = ""
		}
	}
}
