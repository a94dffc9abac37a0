package cli

import (
	"encoding/json"
	"fmt"
	"strconv"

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
			t := newTable(cmd.OutOrStdout())
			t.row("HOST", "VERSION", "BUILD", "PLATFORM", "CPUS", "LOAD", "WORKERS", "CACHED")
			for _, d := range daemons {
				t.row(d.Name, d.Version, fmt.Sprintf("%.12s", d.Executable), d.Platform,
					strconv.Itoa(d.CPUs), fmt.Sprintf("%.2f", d.Load), strconv.Itoa(len(d.Workers)), strconv.Itoa(len(d.Cached)))
			}
			return t.Flush()
		},
	}
	addJoinFlags(cmd, &address)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
