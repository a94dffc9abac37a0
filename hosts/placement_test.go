package hosts_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	b "github.com/tutti/tutti/internal/bpel/bpeltest"
	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/testenv/pgtest"
)

const loopback = "127.0.0.1:0"

// startNATS starts a server as its users would have, and returns its URL. With no
// token it admits anyone.
func startNATS(t *testing.T, token string, jetStream bool) string {
	t.Helper()
	s, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, Authorization: token, JetStream: jetStream, StoreDir: t.TempDir(), NoSigs: true, AuthTimeout: 60,
	})
	if err != nil {
		t.Fatal(err)
	}
	s.Start()
	t.Cleanup(func() {
		s.Shutdown()
		s.WaitForShutdown()
	})
	return s.ClientURL()
}

// shares returns the calls of a forEach whose branches go to h1 up to a counter, and then to h2.
func shares(first, all int) (calls []string) {
	for i := 1; i <= all; i++ {
		calls = append(calls, fmt.Sprintf("h%d:%d", min(2, 1+(i-1)/first), i))
	}
	return calls
}

func TestPlacement(t *testing.T) {
	t.Parallel()
	url := startNATS(t, token, true)
	daemons := []*program{startDaemon(t, "h1", url), startDaemon(t, "h2", url), startDaemon(t, "h3", url)}
	on := func(hosts string) []string { return flags("--nats", url, "--hosts", hosts, "--hosts-wait", "2m") }

	t.Run("T1 a flow is spread evenly", func(t *testing.T) {
		variables, invokes := strings.Fields("a b c d e f"), []string(nil)
		for _, v := range variables {
			invokes = append(invokes, b.Ask("'"+v+"'", v))
		}
		process := b.Script(variables, b.In("flow", invokes...), b.Set("s", "concat($a, $b, $c, $d, $e, $f)"))
		here, there := newPartner(t, loopback, nil), newPartner(t, loopback, nil)
		run(t, 1, here.deployment(t, process, "")).wantEnd(0, ">a!b!c!d!e!f!<")
		here.wantCalls(t, ":a", ":b", ":c", ":d", ":e", ":f")
		run(t, 1, there.deployment(t, process, ""), on("h1,h2,h3")).wantEnd(0, ">a!b!c!d!e!f!<")
		there.wantCalls(t, "h1:a", "h1:b", "h2:c", "h2:d", "h3:e", "h3:f")
	})

	weights := b.In("tt:weights", `<tt:weight host="'h1'" value="75"/><tt:weight host="'h2'" value="100 - 75"/>`)
	for _, c := range []struct {
		name, weights, hosts string
		users, onFirst       int
	}{
		{"T2 weights at launch", "", "h1=75,h2=25", 100, 75},
		{"T2 the largest remainder", weights, "h1,h2", 10, 8},
		{"T3 the process overrides the launch", weights, "h1=50,h2=50", 100, 75},
		{"T3 with no extension", "", "h1=50,h2=50", 100, 50},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := newPartner(t, loopback, nil)
			run(t, c.users, p.deployment(t, b.Script(nil, b.Each("user", "$k", b.Ask("$user", ""), c.weights)), ""), on(c.hosts)).wantEnd(0)
			p.wantCalls(t, shares(c.onFirst, c.users)...)
		})
	}

	t.Run("T4 a session pins", func(t *testing.T) {
		invoke := func(initiate string) string {
			correlations := b.In("correlations", `<correlation set="user" pattern="request" initiate="`+initiate+`"/>`)
			return strings.Replace(b.Ask("'"+initiate+"'", ""), `outputVariable="call"/>`, `outputVariable="call">`+correlations+`</invoke>`, 1)
		}
		conversation := b.In(`scope tt:host="'h2'"`, b.In("correlationSets", `<correlationSet name="user" properties="t:key"/>`),
			b.In("sequence", invoke("yes"), b.In("flow", slices.Repeat([]string{invoke("no")}, 4)...)))
		p := newPartner(t, loopback, nil)
		run(t, 1, p.deployment(t, b.Script(nil, b.In("flow", conversation)), "partners: {session: true}"), on("h1,h2")).wantEnd(0)
		p.wantCalls(t, "h2:yes", "h2:no", "h2:no", "h2:no", "h2:no")

		atHome := b.Script(nil, strings.Replace(conversation, ` tt:host="'h2'"`, "", 1))
		p = newPartner(t, loopback, nil)
		run(t, 1, p.deployment(t, atHome, "partners: {session: true}"), on("h1,h2")).wantEnd(0)
		p.wantCalls(t, ":yes", ":no", ":no", ":no", ":no")
		p = newPartner(t, loopback, nil)
		run(t, 1, p.deployment(t, atHome, "hosts: {members: [h1, h2], nats: '"+url+"', wait: 2m}")).wantEnd(0)
		p.wantCalls(t, ":yes", "h1:no", "h1:no", "h2:no", "h2:no")
	})

	t.Run("the example", func(t *testing.T) {
		example := filepath.Join(testenv.Root(t), "examples", "spread")
		run(t, 1, flags(example, "--input", filepath.Join(example, "request.xml")), on("h1,h2")).
			wantEnd(0, "all 500500 [h1], odd 250000 [h1], even 250500 [h2]")
	})

	t.Run("an unknown host", func(t *testing.T) {
		process := b.Script(nil, b.In("flow", `<empty tt:host="'h3'"/>`))
		run(t, 1, newPartner(t, loopback, nil).deployment(t, process, ""), on("h1,h2")).wantEnd(1, `there is no host "h3"; the hosts are h1, h2`)
	})

	t.Run("the list of hosts", func(t *testing.T) {
		var listed []struct {
			Name, Version string
			Workers       []string
		}
		testenv.Await(t, "three daemons with no worker", func() bool {
			list := launch(t, command("hosts", "--join", url, "--json"))
			list.wantEnd(0)
			return json.Unmarshal([]byte(list.output()), &listed) == nil && len(listed) == 3 && len(listed[0].Workers) == 0
		})
		if listed[0].Name != "h1" || listed[2].Name != "h3" || listed[1].Version == "" {
			t.Errorf("the hosts are %+v", listed)
		}
	})
	for _, d := range daemons {
		d.signal(syscall.SIGTERM)
		d.wantEnd(0)
	}
}

// twoSteps has a branch for each of two hosts. Each makes three calls.
var twoSteps = b.Script(strings.Fields("x y"),
	b.In("flow",
		b.In("sequence", b.Ask("'x1'", ""), b.Ask("'x2'", ""), b.Ask("'x3'", ""), b.Set("x", "concat($x, 'x on ', tt:host())")),
		b.In("sequence", b.Ask("'y1'", ""), b.Ask("'y2'", ""), b.Ask("'y3'", ""), b.Set("y", "concat($y, 'y on ', tt:host())"))),
	b.Set("s", "concat($x, ', ', $y)"))

// never keeps a call waiting for as long as its caller lives.
func never(which string) func(context.Context, string) {
	return func(ctx context.Context, call string) {
		if call == which {
			<-ctx.Done()
		}
	}
}

func TestT10AHostIsKilledMidBranch(t *testing.T) {
	t.Parallel()
	p := newPartner(t, loopback, never("h2:y2"))
	coordinator := serve(t, p.deployment(t, twoSteps, ""), flags("--hosts", "h1,h2"))
	startDaemon(t, "h1", coordinator.natsURL())
	h2 := startDaemon(t, "h2", coordinator.natsURL())
	reply := coordinator.ask()
	p.awaitCall(t, "h2:y2")
	h2.signal(os.Kill) // It returns only when the worker has gone too.
	want(t, <-reply, ">x on h1, y on h1<")
	p.wantCalls(t, "h1:x1", "h1:x2", "h1:x3", "h2:y1", "h2:y2", "h1:y2", "h1:y3")
}

func TestAnotherNodeTakesOverShippedBranches(t *testing.T) {
	t.Parallel()
	url, database := startNATS(t, token, true), pgtest.URL(t)
	startDaemon(t, "h1", url)
	var held atomic.Bool
	p := newPartner(t, loopback, func(ctx context.Context, call string) {
		if call == "h1:y2" && !held.Swap(true) {
			<-ctx.Done()
		}
	})
	process := b.Script(nil, b.In("flow", b.In("sequence", b.Ask("'y1'", ""), b.Ask("'y2'", ""), b.Ask("'y3'", ""))))
	args := append(p.deployment(t, process, ""), "--hosts", "h1", "--hosts-listen=", "--nats", url, "--store", database)
	first := serve(t, args)
	first.ask()
	p.awaitCall(t, "h1:y2")
	serve(t, args).await("msg=ready", 1)
	first.signal(os.Kill)
	p.awaitCall(t, "h1:y3")
	p.wantCalls(t, "h1:y1", "h1:y2", "h1:y2", "h1:y3")
}

func TestInMemoryALostHostFailsTheRun(t *testing.T) {
	t.Parallel()
	p := newPartner(t, loopback, never("h1:y2"))
	coordinator := run(t, 1, p.deployment(t, twoSteps, ""), flags("--hosts", "h1", "--hosts-listen", loopback, "--hosts-wait", "2m"))
	h1 := startDaemon(t, "h1", coordinator.natsURL())
	p.awaitCall(t, "h1:y2")
	p.awaitCall(t, "h1:x3")
	kill(t, h1.worker(1))
	coordinator.wantEnd(1, "hostLost", "host h1 was lost")
	p.wantCalls(t, "h1:x1", "h1:x2", "h1:x3", "h1:y1", "h1:y2")
}

func TestADaemonOutlastsCoordinatorsAndWorkers(t *testing.T) {
	t.Parallel()
	// Until the coordinator has the port, something that is no NATS server does.
	l, err := net.Listen("tcp", loopback)
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		for c, err := l.Accept(); err == nil; c, err = l.Accept() {
			c.Close()
		}
	}()
	address, data := l.Addr().String(), t.TempDir()
	h1 := startDaemon(t, "h1", "nats://"+address, "--data", data)
	h1.await("waiting for the coordinator", 1)
	startDaemon(t, "h2", "nats://"+address, "--data", data).wantEnd(1, "another daemon is using")
	p := newPartner(t, loopback, nil)
	args := append(p.deployment(t, twoSteps, ""), "--hosts", "h1", "--hosts-listen", address)
	l.Close()

	coordinator := serve(t, args)
	want(t, <-coordinator.ask(), ">x on h1, y on h1<")
	kill(t, h1.worker(1))
	h1.await(`msg="a worker died" .* how="signal: killed"`, 1)
	coordinator.await("a host joined", 2)
	want(t, <-coordinator.ask(), ">x on h1, y on h1<")
	coordinator.signal(syscall.SIGTERM)
	coordinator.wantEnd(0)

	coordinator = serve(t, args)
	want(t, <-coordinator.ask(), ">x on h1, y on h1<")
	h1.signal(syscall.SIGTERM)
	if left, err := os.ReadDir(filepath.Join(data, "workers")); err != nil || len(left) > 0 {
		t.Errorf("the workers left %v (%v)", left, err)
	}
}
