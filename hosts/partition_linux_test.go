package hosts_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/tutti/tutti/internal/testenv"
)

// inNamespace is set for a test that runs in a network namespace of its own.
const inNamespace = "TUTTI_TEST_NAMESPACE"

// isolated runs the test again in a new network namespace, and reports whether this
// is that run. Namespaces here have no names, so each goes with its last process.
func isolated(t *testing.T) bool {
	if os.Getenv(inNamespace) != "" {
		ip(t, 0, "link set lo up")
		return true
	}
	testenv.Program(t, "ip")
	testenv.Program(t, "nsenter")
	cmd := command("-test.run=^"+t.Name()+"$", "-test.v")
	cmd.Env = append(cmd.Env, asCommand+"=", inNamespace+"=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := cmd.CombinedOutput()
	if cmd.Process == nil {
		testenv.Missing(t, fmt.Errorf("network namespaces: %w", err))
	}
	if err != nil || !strings.Contains(string(out), "--- PASS") {
		t.Errorf("%v:\n%s", err, out)
	}
	return false
}

// ip configures the network of a process, or with 0 that of this one.
func ip(t *testing.T, pid int, commands ...string) {
	t.Helper()
	cmd := exec.Command("ip", "-batch", "-")
	if pid != 0 {
		cmd = exec.Command("nsenter", "--net", "--target", fmt.Sprint(pid), "ip", "-batch", "-")
	}
	cmd.Stdin = strings.NewReader(strings.Join(commands, "\n"))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("ip %q: %v: %s", commands, err, out)
	}
}

// Host h2 has one wire to the coordinator and one to the partner. When the first is
// cut it still gets the answer to its call, and would go on if nothing fenced it off.
func TestAHostThatIsCutOffAndReturnsCompletesNothingTwice(t *testing.T) {
	t.Parallel()
	if !isolated(t) {
		return
	}
	ip(t, 0, "link add control type veth peer name control2", "address add 10.1.0.1/24 dev control", "link set control up",
		"link add calls type veth peer name calls2", "address add 10.2.0.1/24 dev calls", "link set calls up")
	cut := make(chan struct{})
	p := newPartner(t, "10.2.0.1:0", func(ctx context.Context, call string) {
		if call == "h2:y2" {
			select {
			case <-cut:
			case <-ctx.Done():
			}
		}
	})
	const address, url = "10.1.0.1:4222", "nats://10.1.0.1:4222"
	args := append(p.deployment(t, twoSteps, ""), "--hosts", "h1,h2", "--hosts-listen", address)
	serve(t, args).wantEnd(1, "beyond loopback, hosts need TLS", "--hosts-insecure")
	startDaemon(t, "h1", url).wantEnd(1, "beyond loopback, hosts need TLS", "--insecure")

	coordinator := serve(t, args, flags("--hosts-insecure"))
	startDaemon(t, "h1", url, "--insecure")
	cmd := daemonCommand(t, "h2", url, "--insecure")
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	h2 := launch(t, cmd).cmd.Process.Pid
	ip(t, 0, fmt.Sprint("link set control2 netns ", h2), fmt.Sprint("link set calls2 netns ", h2))
	ip(t, h2, "address add 10.1.0.2/24 dev control2", "link set control2 up", "address add 10.2.0.2/24 dev calls2", "link set calls2 up")

	reply := coordinator.ask()
	p.awaitCall(t, "h2:y2")
	ip(t, h2, "link set control2 down")
	close(cut)
	want(t, <-reply, ">x on h1, y on h1<")

	ip(t, h2, "link set control2 up")
	coordinator.await(`msg="a host joined" host=h2`, 2)
	first := []string{"h1:x1", "h1:x2", "h1:x3", "h2:y1", "h2:y2", "h1:y2", "h1:y3"}
	p.wantCalls(t, first...)
	want(t, <-coordinator.ask(), ">x on h1, y on h2<")
	p.wantCalls(t, append(first, "h1:x1", "h1:x2", "h1:x3", "h2:y1", "h2:y2", "h2:y3")...)
}
