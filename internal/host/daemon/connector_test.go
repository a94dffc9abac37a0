package daemon

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/host/bus"
)

func TestAMissingHostIsBlamedOnATokenThatTheServerRefused(t *testing.T) {
	quiet := slog.New(slog.DiscardHandler)
	b, url, err := bus.Embed("127.0.0.1:0", "token", config.ServerTLS{}, false, quiet)
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	c := &Connector{bus: b}
	if got := c.Status("h1").Problem.Error(); strings.Contains(got, "refused") {
		t.Errorf("before anyone has come, the problem is %q", got)
	}
	if _, err := bus.Dial(bus.Address{URL: url, Token: "another"}, quiet); !errors.Is(err, bus.ErrToken) {
		t.Fatalf("joining with another token gave %v", err)
	}
	if got := c.Status("h1").Problem.Error(); !strings.Contains(got, "refused, as it has another TUTTI_HOSTS_TOKEN") {
		t.Errorf("the problem is %q", got)
	}
}
