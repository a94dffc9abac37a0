//go:build linux

package crashtest

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tutti/tutti/internal/store/sqlite"
	"github.com/tutti/tutti/internal/testenv"
)

func (w *world) settleFolder(data string) {
	w.nodes[0].kill()
	s, err := sqlite.Open(w.t.Context(), data)
	check(w.t, err)
	defer s.Close()
	w.settle(s)
}

func TestKills(t *testing.T) {
	t.Parallel()
	w, data := newWorld(t), t.TempDir()
	n := w.serve("--data", data)
	w.underLoad(func() {
		for i := range scaled(5, 200) {
			w.progress()
			if n.kill(); i%5 == 0 { // Once more, while it recovers.
				n.launch()
				time.Sleep(rand.N(100 * time.Millisecond))
				n.kill()
			}
			n.start()
		}
	})
	w.settleFolder(data)
}

// A disk makes writes to a node's data folder fail, until room is called.
type disk func(n *node) (room func())

// smallDisk mounts a small file system on the folder if it may, which takes root.
// Otherwise it limits the size of the node's files.
func smallDisk(t *testing.T, data string) disk {
	if err := unix.Mount("tmpfs", data, "tmpfs", 0, "size=64m"); err != nil {
		t.Logf("limiting the size of files, as there is no mounting: %v", err)
		return func(n *node) func() {
			limit := func(bytes uint64) {
				check(t, unix.Prlimit(n.cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
			}
			log, err := os.Stat(filepath.Join(data, "tutti.db-wal"))
			check(t, err)
			limit(uint64(log.Size()/2 + rand.Int64N(log.Size()/2+100_000)))
			return func() { limit(unix.RLIM_INFINITY) }
		}
	}
	t.Cleanup(func() { check(t, unix.Unmount(data, unix.MNT_DETACH)) })
	return func(*node) func() {
		ballast := filepath.Join(data, "ballast")
		if os.WriteFile(ballast, make([]byte, 64<<20), 0o600) == nil {
			t.Fatal("the disk did not fill up")
		}
		return func() { check(t, os.Remove(ballast)) }
	}
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	w, data := newWorld(t), t.TempDir()
	fill := smallDisk(t, data)
	n := w.serve("--data", data)
	w.underLoad(func() {
		for range scaled(2, 20) {
			room, refused := fill(n), w.refused.Load()
			// The clients may all be waiting for replies, so this one starts ledgers.
			var keys []string
			var last note
			testenv.Await(t, "work to be refused", func() bool {
				if last.Key == "" {
					last = w.opening(0)
				}
				if _, ok := w.try(n, "open", last, last.Key+last.Text); ok {
					keys, last = append(keys, last.Key), note{}
				}
				return last.Key != "" && w.refused.Load() > refused+10
			})
			room()
			w.send(w.anyNode, "open", last)
			for _, key := range append(keys, last.Key) {
				w.audit(w.anyNode, key)
			}
			w.progress()
		}
	})
	w.settleFolder(data)
}
