package sqlite

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/store/storetest"
	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/vm"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustOpen(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(t.Context(), dir)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func creation(id store.ID, size int) []*store.Change {
	return []*store.Change{{Step: &store.Step{
		New:   store.Instance{ID: id, Version: 1, Started: time.Now()},
		State: vm.Snapshot{Root: make([]byte, size)},
	}}}
}

func TestSuite(t *testing.T) {
	storetest.Run(t, func(t *testing.T) (store.Store, store.Store) {
		dir := t.TempDir()
		a := mustOpen(t, dir)
		b, err := open(t.Context(), dir)
		check(t, err)
		t.Cleanup(func() { check(t, b.Close()) })
		return a, b
	})
}

func TestCommitsAreSynced(t *testing.T) {
	s := mustOpen(t, t.TempDir())
	for pragma, want := range map[string]string{"journal_mode": "wal", "synchronous": "2"} {
		var got string
		check(t, s.writer.QueryRowContext(t.Context(), "PRAGMA "+pragma).Scan(&got))
		if got != want {
			t.Errorf("%s is %s, want %s", pragma, got, want)
		}
	}
}

func TestOddPaths(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, dir := range []string{"my data/é 漢", "a?mode=ro&x=1", "100%25 #1", "file:x", "it's;+"} {
		s := mustOpen(t, dir)
		_, err := s.Commit(t.Context(), creation(1, 1))
		check(t, err)
		check(t, s.Close())
		_, err = os.Stat(filepath.Join(dir, databaseFile))
		check(t, err)
		_, err = mustOpen(t, dir).Load(t.Context(), 1)
		check(t, err)
	}
}

// TestKilled runs itself in a second process, which holds the folder.
func TestKilled(t *testing.T) {
	const variable = "TUTTI_TEST_HOLD"
	if dir := os.Getenv(variable); dir != "" {
		_, err := mustOpen(t, dir).Commit(t.Context(), creation(1, 1))
		check(t, err)
		fmt.Println("committed")
		_, err = io.ReadAll(os.Stdin)
		check(t, err)
		return
	}
	dir := t.TempDir()
	holder := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestKilled$")
	holder.Env = append(os.Environ(), variable+"="+dir)
	_, err := holder.StdinPipe()
	check(t, err)
	out, err := holder.StdoutPipe()
	check(t, err)
	check(t, holder.Start())
	if line, _ := bufio.NewReader(out).ReadString('\n'); line != "committed\n" {
		t.Fatalf("the holder said %q", line)
	}

	if _, err := Open(t.Context(), dir); !errors.Is(err, ErrInUse) || !strings.Contains(err.Error(), dir) {
		t.Fatalf("a second open gave %v", err)
	}
	check(t, holder.Process.Kill())
	_ = holder.Wait() // It was killed.
	_, err = mustOpen(t, dir).Load(t.Context(), 1)
	check(t, err)
}

func TestNewerIsRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	s := mustOpen(t, dir)
	_, err := s.writer.ExecContext(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)`)
	check(t, err)
	check(t, s.Close())
	before, err := os.ReadFile(filepath.Join(dir, databaseFile))
	check(t, err)
	for range 2 { // The first refusal must give up the lock.
		if _, err := Open(t.Context(), dir); !errors.Is(err, ErrNewer) {
			t.Fatalf("got %v", err)
		}
	}
	after, err := os.ReadFile(filepath.Join(dir, databaseFile))
	check(t, err)
	if !bytes.Equal(before, after) {
		t.Error("the database was changed")
	}
}

func TestNotADatabase(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, databaseFile), bytes.Repeat([]byte("text "), 1000), 0o600))
	if _, err := Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "not a database") {
		t.Fatalf("got %v", err)
	}
}

func TestFullDisk(t *testing.T) {
	s := mustOpen(t, t.TempDir())
	limit := func(pages int) {
		_, err := s.writer.ExecContext(t.Context(), fmt.Sprintf("PRAGMA max_page_count = %d", pages))
		check(t, err)
	}
	limit(100)
	group := append(creation(1, 1), creation(2, 1<<20)...)
	if _, err := s.Commit(t.Context(), group); err == nil || errors.Is(err, store.ErrUnknownOutcome) {
		t.Fatalf("got %v, want a sure failure", err)
	}
	if _, err := s.Load(t.Context(), 1); !errors.Is(err, store.ErrNotFound) {
		t.Fatalf("part of the failed group: %v", err)
	}
	limit(1000)
	outcomes, err := s.Commit(t.Context(), group)
	check(t, err)
	if outcomes[0].Conflict || outcomes[1].Conflict {
		t.Errorf("with room again: %+v", outcomes)
	}
}

// A log that has filled the disk starts over only after a checkpoint.
func TestAFailedCommitHasTheLogCopied(t *testing.T) {
	dir := t.TempDir()
	s := mustOpen(t, dir)
	_, err := s.Commit(t.Context(), creation(1, 1<<20))
	check(t, err)
	_, err = s.writer.ExecContext(t.Context(), "PRAGMA max_page_count = 1")
	check(t, err)
	if _, err := s.Commit(t.Context(), creation(2, 1<<20)); err == nil {
		t.Fatal("the store is not full")
	}
	testenv.Await(t, "the checkpoint", func() bool {
		info, err := os.Stat(filepath.Join(dir, databaseFile))
		return err == nil && info.Size() > 1<<20
	})
}

// TestNoScans holds the statements that the suite ran to plans whose cost does
// not grow with what is stored.
func TestNoScans(t *testing.T) {
	used := map[string]bool{}
	storetest.Run(t, func(t *testing.T) (store.Store, store.Store) {
		s := mustOpen(t, t.TempDir())
		t.Cleanup(func() {
			for _, statements := range []*statements{&s.read, &s.write} {
				for text := range statements.prepared.Range {
					used[text.(string)] = true
				}
			}
		})
		return s, s
	})
	// These read a table that stays small, or stop at a limit in an index's order.
	// There is one bookmark for each listener, so those may be sorted too.
	allowed := map[string]bool{
		"SCAN found": true, "SCAN 2-ROW VALUES CLAUSE": true, "SCAN ids": true, "SCAN counts": true, "SCAN ready": true, "SCAN queues": true, "SCAN CONSTANT ROW": true,
		"SCAN json_each VIRTUAL TABLE INDEX 1:": true, "SCAN m USING INDEX messages_by_expiry": true,
		"SCAN d": true,
	}
	r := mustOpen(t, t.TempDir()).reader(t.Context())
	for text := range used {
		for scan := range r.rows("EXPLAIN QUERY PLAN "+text, make([]any, strings.Count(text, "?"))...) {
			var ignored int
			var plan string
			scan(&ignored, &ignored, &ignored, &plan)
			if (strings.HasPrefix(plan, "SCAN") || strings.Contains(plan, "TEMP B-TREE")) && !allowed[plan] && !strings.Contains(text, "FROM bookmarks") {
				t.Errorf("%s\n\t%s", text, plan)
			}
		}
	}
	check(t, r.err)
}
