package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/host/bus"
	"github.com/tutti/tutti/internal/host/daemon"
)

func newHosts() *cobra.Command {
	var address bus.Address
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "hosts [flags]",
		Short: "List the daemons that have joined, with their versions and load",
		Long: "Hosts asks every daemon at a coordinator, or on a NATS cluster, to describe itself. It joins as a\n" +
			"daemon does, and needs the same " + config.HostsTokenVariable + ". LOAD is the machine's load average over a minute.",
		Example: "  tutti hosts\n  tutti hosts --join tls://bpel.example.com:4222 --ca ca.pem --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			b, err := bus.Dial(address, embedded(cmd).Logger)
			if err != nil {
				return withRemedy(err, joinRemedy)
			}
			defer b.Close()
			daemons, err := daemon.List(cmd.Context(), b)
			if err != nil {
				return err
			}
			if asJSON {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(append([]daemon.Description{}, daemons...))
			}
			w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			_, err = fmt.Fprintln(w, "HOST\tVERSION\tBUILD\tPLATFORM\tCPUS\tLOAD\tWORKERS\tCACHED")
			for _, d := range daemons {
				fmt.Fprintf(w, "%s\t%s\t%.12s\t%s\t%d\t%.2f\t%d\t%d\n", d.Name, d.Version, d.Executable, d.Platform, d.CPUs, d.Load, len(d.Workers), len(d.Cached))
			}
			return errors.Join(err, w.Flush())
		},
	}
	addJoinFlags(cmd, &address)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
