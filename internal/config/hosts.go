package config

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Coordinators and their hosts.
const (
	// HostsListen is where a coordinator's own NATS server listens.
	HostsListen = "127.0.0.1:4222"
	// HostsTokenVariable names the secret that a coordinator and its daemons share.
	HostsTokenVariable = "TUTTI_HOSTS_TOKEN"
	// HostsWait is how long a coordinator waits at start for the hosts that it names.
	HostsWait = 15 * time.Second
	// HostBeat is how often a coordinator and a worker show that they are there.
	// After HostSilence with no sign, each gives the other up.
	HostBeat    = 500 * time.Millisecond
	HostSilence = 5 * time.Second
	// WorkerLease is how long a daemon keeps a worker that no coordinator asks for.
	WorkerLease = 15 * time.Second
	// MaxWorkers limits the worker processes of one daemon.
	MaxWorkers = 64
	// DaemonData is a daemon's folder, and DaemonCache bounds the artifacts in it.
	DaemonData  = "tutti-daemon"
	DaemonCache = 1 << 30
	// ArtifactTTL is how long the object store keeps an artifact.
	ArtifactTTL = time.Hour
)

// Hosts says over which machines parallel branches are spread.
type Hosts struct {
	Members  []Member      `yaml:"members" doc:"The hosts to wait for and use, each as NAME or NAME=WEIGHT. With none, all that join are used evenly."`
	Wait     time.Duration `yaml:"wait" doc:"How long to wait at start for the members to join."`
	Listen   string        `yaml:"listen" doc:"The address at which daemons join, on a NATS server that the engine embeds. With only members given, it is 127.0.0.1:4222."`
	NATS     URL           `yaml:"nats" doc:"An existing NATS server or cluster with JetStream, in place of the embedded one."`
	TLS      HostsTLS      `yaml:"tls"`
	Insecure bool          `yaml:"insecure" doc:"Work without TLS beyond loopback."`
	SignKey  Path          `yaml:"sign_key" doc:"A private key from tutti keygen, which signs the executable for daemons of another build."`
	Builds   []Path        `yaml:"builds" doc:"This same program, built for hosts of other systems or architectures."`
}

// HostsTLS secures the connections to NATS.
type HostsTLS struct {
	Cert Path `yaml:"cert" doc:"A PEM file with the embedded server's certificate or, with nats, a client certificate."`
	Key  Path `yaml:"key" doc:"A PEM file with the certificate's private key."`
	CA   Path `yaml:"ca" doc:"A PEM file of the authorities whose certificates daemons must have or, with nats, that of the server."`
}

// With returns h with whatever is set in over. Where that says how hosts join, it alone does.
func (h Hosts) With(over Hosts) Hosts {
	if over.Listen != "" || over.NATS.IsSet() {
		h.Listen, h.NATS = "", URL{}
	}
	return Overlay(h, over)
}

// IsSet reports whether any hosts are to be used.
func (h *Hosts) IsSet() bool { return len(h.Members) > 0 || h.Listen != "" || h.NATS.IsSet() }

// Member is a host, and its part of the branches that a process does not place.
type Member struct {
	Name   string
	Weight float64
}

var hostName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$`)

// CheckHostName refuses a name that could not go in a header or a list of hosts.
func CheckHostName(name string) error {
	if !hostName.MatchString(name) {
		return fmt.Errorf("%.80q cannot name a host: use up to 63 letters, digits, dots, hyphens and underscores", name)
	}
	return nil
}

// UnmarshalText reads NAME, whose weight is 1, or NAME=WEIGHT.
func (m *Member) UnmarshalText(text []byte) (err error) {
	name, weight, weighted := strings.Cut(string(text), "=")
	if *m = (Member{strings.TrimSpace(name), 1}); weighted {
		if m.Weight, err = strconv.ParseFloat(strings.TrimSpace(weight), 64); err != nil {
			return fmt.Errorf("the weight of host %s is %q, not a number", m.Name, weight)
		}
	}
	return m.check()
}

func (m *Member) check() error {
	if m.Weight < 0 || math.IsNaN(m.Weight) || math.IsInf(m.Weight, 0) {
		return fmt.Errorf("the weight of host %s is %v, not a number from 0 up", m.Name, m.Weight)
	}
	return CheckHostName(m.Name)
}

// ParseMembers reads a list such as "h1=75,h2=25".
func ParseMembers(list string) ([]Member, error) {
	var h Hosts
	for item := range strings.SplitSeq(list, ",") {
		var m Member
		if err := m.UnmarshalText([]byte(item)); err != nil {
			return nil, err
		}
		h.Members = append(h.Members, m)
	}
	return h.Members, h.Check()
}

// Check refuses members among which nothing could be shared, and two places to meet them.
func (h *Hosts) Check() error {
	if h.Listen != "" && h.NATS.IsSet() {
		return errors.New("hosts join either at an address to listen on or at an existing NATS server, not both")
	}
	for i, m := range h.Members {
		if err := m.check(); err != nil {
			return err
		}
		if slices.ContainsFunc(h.Members[:i], func(other Member) bool { return other.Name == m.Name }) {
			return fmt.Errorf("host %s is named twice", m.Name)
		}
	}
	if len(h.Members) > 0 && !slices.ContainsFunc(h.Members, func(m Member) bool { return m.Weight > 0 }) {
		return errors.New("the weights of the hosts sum to nothing")
	}
	return nil
}
