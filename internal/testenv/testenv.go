// Package testenv finds what tests need from outside the checkout. A test
// that lacks something is skipped on a contributor's machine and fails in CI,
// so that a green CI run means that every test ran.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Root returns the top folder of the checkout.
func Root(tb testing.TB) string {
	tb.Helper()
	dir, err := os.Getwd()
	if err != nil {
		tb.Fatal(err)
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "internal", "testenv")); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			tb.Fatal("the working directory is outside the checkout")
		}
		dir = parent
	}
}

// Shared returns a path in the folder of outside test suites, which lies
// beside the checkout.
func Shared(tb testing.TB, elem ...string) string {
	tb.Helper()
	path := filepath.Join(Root(tb), "..", "shared", filepath.Join(elem...))
	if _, err := os.Stat(path); err != nil {
		Missing(tb, err)
	}
	return path
}

// Program returns the path of an installed executable.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(tb, err)
	}
	return path
}

// Missing ends a test that lacks something: it fails in CI and skips elsewhere.
func Missing(tb testing.TB, why error) {
	tb.Helper()
	if os.Getenv("CI") != "" {
		tb.Fatalf("CI must provide this: %v", why)
	}
	tb.Skip(why)
}
