package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/host/bus"
	"github.com/tutti/tutti/internal/host/fleet"
	"github.com/tutti/tutti/internal/host/spread"
)

// hostsFlags are the flags of every command that can spread its work over hosts.
type hostsFlags struct {
	config.Hosts
	members, nats string
	builds        []string
	// coordinator is set once the App has started, if there are hosts.
	coordinator *spread.Coordinator
}

func (f *hostsFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.members, "hosts", "", "the hosts to spread branches over, as `h1,h2` or h1=75,h2=25")
	flags.StringVar(&f.Listen, "hosts-listen", "", "the `ADDRESS` at which daemons join (default "+config.HostsListen+" with --hosts)")
	flags.StringVar(&f.nats, "nats", "", "the `URL` of an existing NATS server with JetStream, in place of --hosts-listen")
	flags.DurationVar(&f.Wait, "hosts-wait", 0, fmt.Sprintf("how long to wait for the hosts to join (default %v)", config.HostsWait))
	flags.StringVar((*string)(&f.TLS.Cert), "hosts-cert", "", "a PEM `FILE` with the certificate for --hosts-listen, or a client certificate for --nats")
	flags.StringVar((*string)(&f.TLS.Key), "hosts-key", "", "a PEM `FILE` with that certificate's key")
	flags.StringVar((*string)(&f.TLS.CA), "hosts-ca", "", "a PEM `FILE` with the authority of the daemons' certificates, or of the server at --nats")
	flags.BoolVar(&f.Insecure, "hosts-insecure", false, "work with hosts without TLS beyond loopback")
	flags.StringVar((*string)(&f.SignKey), "sign-key", "", "a `FILE` from keygen, to sign this executable for daemons of another build")
	flags.StringArrayVar(&f.builds, "hosts-build", nil, "a `FILE` of this program for hosts of another system or architecture; may be repeated")
}

// attach has an App with these options wait for its hosts as it starts, if the flags,
// the configuration or the program name any. Only under serve does the work of a lost
// host move to another.
func (f *hostsFlags) attach(cmd *cobra.Command, o *app.Options) (err error) {
	if cmd.Flags().Changed("hosts") {
		if f.Members, err = config.ParseMembers(f.members); err != nil {
			return fmt.Errorf("--hosts: %w", err)
		}
	}
	f.NATS = config.NewURL(f.nats)
	for _, file := range f.builds {
		f.Builds = append(f.Builds, config.Path(file))
	}
	s := &o.Spreading
	s.Hosts, s.Volatile = s.Hosts.With(f.Hosts), cmd.Name() != "serve"
	switch all := o.Config.Hosts.With(s.Hosts); {
	case cmd.Flags().Changed("hosts-wait") && f.Wait <= 0:
		return errors.New("--hosts-wait must be above zero")
	case !all.IsSet() && s.Attach == nil:
		return nil
	case s.Volatile && len(all.Members) == 0:
		return fmt.Errorf("%s needs --hosts, to know which hosts to wait for", cmd.Name())
	}
	s.Attach = func(ctx context.Context, a *app.App) (err error) {
		f.coordinator, err = fleet.Attach(ctx, a)
		return withRemedy(err, "give --hosts-cert and --hosts-key to listen, or a tls:// URL to --nats; or else --hosts-insecure")
	}
	return f.Check()
}

// withRemedy names the flags that answer a refusal to work without TLS.
func withRemedy(err error, remedy string) error {
	if errors.Is(err, bus.ErrInsecure) {
		return fmt.Errorf("%w: %s", err, remedy)
	}
	return err
}
