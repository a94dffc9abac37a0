package upgradetest

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/tutti/tutti"
	greeter "github.com/tutti/tutti/internal/upgradetest/testdata/generated/1"
)

func TestReleasedBundlesRun(t *testing.T) {
	bundles := filepath.Join("testdata", "bundles")
	entries, err := os.ReadDir(bundles)
	check(t, err)
	for _, entry := range entries {
		t.Run(entry.Name(), func(t *testing.T) { greet(t, os.DirFS(filepath.Join(bundles, entry.Name()))) })
	}
}

func TestReleasedGeneratedPackageRuns(t *testing.T) { greet(t, greeter.Program()) }

type welcome struct{}

func (welcome) Greet(_ context.Context, card *greeter.Card) (*greeter.Card, error) {
	return &greeter.Card{Text: "Welcome, " + card.Text}, nil
}

func greet(t *testing.T, processes fs.FS) {
	e, err := tutti.Open(t.Context(), tutti.WithProcesses(processes), tutti.WithBinding(greeter.BindGreeting(welcome{})))
	check(t, err)
	defer func() { check(t, e.Close(t.Context())) }()
	card, err := greeter.NewGreetingClient(e).Greet(t.Context(), &greeter.Card{Text: "Ann"})
	check(t, err)
	if want := "Welcome, Ann!"; card.Text != want {
		t.Errorf("got %q, want %q", card.Text, want)
	}
}
