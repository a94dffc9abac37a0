package cli

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/host/artifact"
	"github.com/tutti/tutti/internal/host/bus"
	"github.com/tutti/tutti/internal/host/daemon"
	"github.com/tutti/tutti/internal/host/fleet"
)

const joinRemedy = "join a tls:// URL, with --ca if the system does not trust the server; or else give --insecure"

// addJoinFlags adds the flags that say how to reach a coordinator's NATS server.
func addJoinFlags(cmd *cobra.Command, a *bus.Address) {
	a.Token = fleet.Token()
	flags := cmd.Flags()
	flags.StringVar(&a.URL, "join", "nats://"+config.HostsListen, "the `URL` of the coordinator, or of the NATS servers that it uses")
	flags.StringVar(&a.CA, "ca", "", "a PEM `FILE` with the authority of the server's certificate, in place of the system's")
	flags.StringVar(&a.Cert, "cert", "", "a PEM `FILE` with a client certificate")
	flags.StringVar(&a.Key, "key", "", "a PEM `FILE` with that certificate's key")
	flags.BoolVar(&a.Insecure, "insecure", false, "work without TLS beyond loopback")
}

func newDaemon() *cobra.Command {
	var o daemon.Options
	var trust []string
	var cacheSize string
	cmd := &cobra.Command{
		Use:   "daemon [flags]",
		Short: "Lend this machine to coordinators, as a host for their branches",
		Long: "Daemon waits for its coordinator, for as long as it takes, and runs a worker process for each engine\n" +
			"that wants this host. It needs the coordinator's " + config.HostsTokenVariable + ". It runs an executable other\n" +
			"than its own only if that is signed by a key in --trust.",
		Example: "  tutti daemon --name h1 --data /tmp/h1\n" +
			"  tutti daemon --name h2 --join tls://bpel.example.com:4222 --ca ca.pem --trust tutti.key.pub",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			var size config.Size
			if err := size.UnmarshalText([]byte(cacheSize)); err != nil {
				return fmt.Errorf("--cache-size: %w", err)
			}
			if o.Trust, err = artifact.ReadTrust(trust); err != nil {
				return fmt.Errorf("--trust: %w", err)
			}
			machine, _ := os.Hostname() // With none, the name is refused.
			o.Name, o.CacheSize, o.Logger = cmp.Or(o.Name, machine), int64(size), embedded(cmd).Logger
			return withRemedy(daemon.Run(cmd.Context(), o), joinRemedy)
		},
	}
	addJoinFlags(cmd, &o.NATS)
	flags := cmd.Flags()
	flags.StringVar(&o.Name, "name", "", "the host's name (default that of the machine)")
	flags.StringVar(&o.Data, "data", config.DaemonData, "the folder for the cache")
	flags.StringVar(&cacheSize, "cache-size", config.Size(config.DaemonCache).String(), "the `SIZE` past which the least recently used artifacts go")
	flags.StringArrayVar(&trust, "trust", nil, "a `FILE` of public keys from keygen, whose executables may run; may be repeated")
	return cmd
}
