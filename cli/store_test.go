package cli_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/testenv"
)

func TestBackupWhileServing(t *testing.T) {
	t.Parallel()
	data, backup := t.TempDir(), filepath.Join(t.TempDir(), "mon jour 100%", "l'aube?")
	s := serve(t, "--data", data, example(t, "order"))
	s.order("request", "kept").want(t, http.StatusOK, "awaiting payment")
	s.operate("store", "backup", "--data", data, backup)
	s.order("cancel", "kept").want(t, http.StatusOK, ">cancelled<")
	wantTexts(t, s.refused("store", "backup", "--data", data, backup), "is not empty")
	wantTexts(t, s.refused("store", "backup", "--data", t.TempDir(), t.TempDir()), "there is no store")
	wantTexts(t, s.refused("store", "backup", "--store", "postgres://db/tutti", t.TempDir()), "pg_dump")

	serve(t, "--data", backup).order("track", "kept").want(t, http.StatusOK, "awaiting payment")
}

func TestEraseLeavesNothingOnDisk(t *testing.T) {
	t.Parallel()
	const secret = "Wilhelmina-Oglethorpe"
	data := t.TempDir()
	onDisk := func() bool {
		files, _ := filepath.Glob(filepath.Join(data, "tutti.db*"))
		return slices.ContainsFunc(files, func(file string) bool { return strings.Contains(readFile(t, file), secret) })
	}
	s := serve(t, "--data", data, "--config", writeConfig(t, t.TempDir(), "events: {level: variables}"), example(t, "order"))
	s.order("request", "other").want(t, http.StatusOK, "awaiting payment")
	s.order("request", secret).want(t, http.StatusOK, "awaiting payment")
	id := strings.Fields(s.operate("instances", "list", "--process", "Order", "--limit", "1"))
	live := id[slices.IndexFunc(id, func(word string) bool { return len(word) > 16 && word[len(word)-17] == '-' })]
	wantTexts(t, s.refused("instances", "erase", live), "has not ended")
	s.order("cancel", secret).want(t, http.StatusOK, ">cancelled<")
	if !onDisk() {
		t.Fatal("the test cannot see into the store")
	}
	wantTexts(t, s.operate("instances", "erase", live), "erased")
	wantTexts(t, s.refused("instances", "show", live), "no such instance")
	s.operate("instances", "erase", "--process", "Warehouse")
	if onDisk() {
		t.Error("what was erased is still on disk")
	}
	s.order("track", "other").want(t, http.StatusOK, "awaiting payment")
}

func TestRetentionWhileServing(t *testing.T) {
	t.Parallel()
	s := serve(t, "--data", t.TempDir(), "--config", writeConfig(t, t.TempDir(), "retention: {completed: 1s}"), example(t, "order"))
	s.order("request", "live").want(t, http.StatusOK, "awaiting payment")
	s.order("request", "over").want(t, http.StatusOK, "awaiting payment")
	s.order("cancel", "over").want(t, http.StatusOK, ">cancelled<")
	testenv.Await(t, "only the live instance to be left", func() bool {
		return strings.Contains(s.do(http.MethodGet, "/api/v1/instances", "", "Authorization", "Bearer "+token).body, `"total":1}`)
	})
	s.order("track", "live").want(t, http.StatusOK, "awaiting payment")
}

func TestReadOnlyToken(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	if err := os.WriteFile(filepath.Join(data, "read-token"), []byte("\ufeffjust-looking\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s := serve(t, "--data", data, example(t, "order"))
	s.do(http.MethodGet, "/api/v1/versions", "", "Authorization", "Bearer just-looking").want(t, http.StatusOK, "Order")
	s.do(http.MethodPost, "/api/v1/processes/Order/retire", "", "Authorization", "Bearer just-looking").want(t, http.StatusForbidden, "read-only")
	s.order("request", "one").want(t, http.StatusOK, "awaiting payment")
}
