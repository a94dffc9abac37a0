package cli

import (
	"net/http"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/api"
	"github.com/tutti/tutti/internal/operator"
)

func newProcesses() *cobra.Command {
	cmd := &cobra.Command{
		Use: "processes", Short: "List the processes and flows of a running engine, with their numbers of instances",
		Example: "  tutti processes --url https://bpel.example.com",
		Args:    cobra.NoArgs,
	}
	c := newClient(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return show(cmd.Context(), c, at(http.MethodGet, nil, "processes"), func(t *table, list api.List[operator.Process]) {
			t.row("PROCESS", "RUNNING", "SUSPENDED", "COMPLETED", "FAULTED", "TERMINATED")
			for _, p := range list.Items {
				n := func(status string) string { return strconv.Itoa(p.Instances[status]) }
				t.row(p.Name, n("running"), n("suspended"), n("completed"), n("faulted"), n("terminated"))
			}
		})
	}
	return cmd
}
