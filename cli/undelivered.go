package cli

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/operator"
)

func newUndelivered() *cobra.Command {
	cmd := group("undelivered", "List, redeliver or discard the messages that no instance took",
		"  tutti undelivered list\n  tutti undelivered redeliver --process Order")
	c := newClient(cmd)
	cmd.AddCommand(
		newUndeliveredList(c), newUndeliveredShow(c),
		newMessageAction(c, "redeliver", "redelivered", "Put messages back in the inbox, as if they had just arrived"),
		newMessageAction(c, "discard", "discarded", "Delete messages"),
	)
	return cmd
}

func newUndeliveredList(c *client) *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Short: "List undelivered messages, the oldest first", Example: "  tutti undelivered list --process Order",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			r := at(http.MethodGet, queryOf(cmd, "process", "limit", "cursor"), "undelivered")
			return show(cmd.Context(), c, r, func(t *table, page operator.Page[operator.Message]) {
				t.row("ID", "PROCESS", "OPERATION", "PROPERTIES", "ARRIVED", "REASON")
				for _, m := range page.Items {
					t.row(m.ID, localName(m.Process), m.Operation, propertiesOf(m), moment(m.Arrived), m.Reason)
				}
				t.more(page.Next)
			})
		},
	}
	cmd.Flags().String("process", "", "only those for the process with this `NAME`")
	addPagingFlags(cmd)
	return cmd
}

func propertiesOf(m operator.Message) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(m.Properties)) {
		pairs = append(pairs, localName(name)+":"+m.Properties[name])
	}
	return strings.Join(pairs, " ")
}

func newUndeliveredShow(c *client) *cobra.Command {
	return &cobra.Command{
		Use: "show ID", Short: "Show an undelivered message with its content", Example: "  tutti undelivered show 42",
		Args: needs("the id of one message", 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return show(cmd.Context(), c, at(http.MethodGet, nil, "undelivered", args[0]), func(t *table, m operator.Message) {
				t.field("process", m.Process)
				t.field("partner link", m.PartnerLink)
				t.field("operation", m.Operation)
				t.field("properties", propertiesOf(m))
				t.field("arrived", moment(m.Arrived))
				t.field("reason", m.Reason)
				t.row()
				for line := range strings.SplitSeq(m.Content, "\n") {
					t.row(line)
				}
			})
		},
	}
}

func newMessageAction(c *client, name, done, short string) *cobra.Command {
	cmd := &cobra.Command{
		Use: name + " [ID...]", Short: short,
		Example: fmt.Sprintf("  tutti undelivered %[1]s 42\n  tutti undelivered %[1]s --process Order", name),
		RunE: func(cmd *cobra.Command, ids []string) error {
			return act(cmd, c, "undelivered", ids, queryOf(cmd, "process", "all"), func(t *table, id string, _ operator.Tally) { t.row(id, done) })
		},
	}
	cmd.Flags().String("process", "", "act on all those for the process with this `NAME`")
	cmd.Flags().Bool("all", false, "act on every undelivered message")
	return cmd
}
