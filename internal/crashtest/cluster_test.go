//go:build linux

package crashtest

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store/postgres"
	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/testenv/pgtest"
)

const (
	password      = "hunter2"
	takeoverLimit = 10 * time.Second
)

// onCluster runs a test on three nodes under load.
func onCluster(t *testing.T, url string, harm func(w *world)) {
	w := newWorld(t)
	if !strings.Contains(url, "password") && strings.Contains(url, "postgres://postgres@") { // The server asks for none.
		url = strings.Replace(url, "@", ":"+password+"@", 1)
	}
	for range 3 {
		w.serve("--store", url)
	}
	w.underLoad(func() { harm(w) })
	s, err := postgres.Open(t.Context(), url)
	check(t, err)
	defer s.Close()
	w.settle(s)
	for _, n := range w.nodes {
		if strings.Contains(n.output(), password) {
			t.Errorf("the password is in the log:\n%s", n.output())
		}
	}
}

// takeOver leaves a call and a timer with a node, silences it, and waits until
// the others have sent the one and rung the other.
func (w *world) takeOver(n *node, silence func()) {
	there := func() *node { return n }
	calling := w.open(there, 0)
	call := note{calling, unanswered + calling}
	w.send(there, "put", call)
	testenv.Await(w.t, "the call", func() bool { return w.sends(call) > 0 })
	waiting := w.open(there, time.Second)
	timed := note{waiting, "after" + waiting}
	w.send(there, "put", timed)

	silence()
	began := time.Now()
	testenv.Await(w.t, "the takeover", func() bool { return w.sends(call) > 1 && w.sends(timed) > 0 })
	took := time.Since(began)
	if w.t.Logf("taken over in %.1f s", took.Seconds()); *long && took > takeoverLimit {
		w.t.Errorf("the limit is %v", takeoverLimit)
	}
	w.audit(w.anyNode, calling, call.Text)
	w.audit(w.anyNode, waiting, timed.Text)
}

func TestClusterKills(t *testing.T) {
	t.Parallel()
	onCluster(t, pgtest.URL(t), func(w *world) {
		for i := range scaled(1, 5) {
			n := w.nodes[i%3]
			w.takeOver(n, n.kill)
			n.start()
		}
		for range scaled(2, 50) {
			w.progress()
			n := w.anyNode()
			n.kill()
			n.start()
		}
	})
}

func TestClusterPause(t *testing.T) {
	t.Parallel()
	onCluster(t, pgtest.URL(t), func(w *world) {
		for i := range scaled(1, 10) {
			n := w.nodes[i%3]
			const rejoins = "it joins again"
			before := strings.Count(n.output(), rejoins)
			w.takeOver(n, func() { n.signal(syscall.SIGSTOP) })
			w.progress()
			n.signal(syscall.SIGCONT)
			testenv.Await(t, "the node to join again", func() bool { return strings.Count(n.output(), rejoins) > before })
			there := func() *node { return n }
			w.audit(there, w.open(there, 0))
		}
	})
}

func TestClusterDatabaseRestart(t *testing.T) {
	t.Parallel()
	db := pgtest.NewServer(t)
	onCluster(t, db.URL, func(w *world) {
		for i := range scaled(2, 12) {
			w.progress()
			refused := w.refused.Load()
			[]func(){db.Crash, db.Stop}[i%2]()
			testenv.Await(t, "work to be refused", func() bool { return w.refused.Load() > refused })
			if i%6 == 5 {
				time.Sleep(2 * config.Lease) // The length of the outage is what is tested.
			}
			db.Start()
		}
	})
}
