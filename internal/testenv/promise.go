package testenv

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Promise checks what the product offers, a feature on each line, against a file in
// the folder api. Nothing in that may go or change, and nothing new may be left out
// of it. With TUTTI_PROMISE set it adds what is new; it never takes a line away.
func Promise(tb testing.TB, file string, offered []string) {
	tb.Helper()
	name := filepath.Join(Root(tb), "api", file)
	content, err := os.ReadFile(name)
	if err != nil {
		tb.Fatal(err)
	}
	promised := strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range promised {
		if !slices.Contains(offered, line) {
			tb.Errorf("api/%s promises what is no longer offered: %s", file, line)
		}
	}
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(promised, offered))))
	if os.Getenv("TUTTI_PROMISE") != "" {
		if err := os.WriteFile(name, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
			tb.Fatal(err)
		}
		return
	}
	for _, line := range all {
		if !slices.Contains(promised, line) {
			tb.Errorf("api/%s lacks this, which would be kept for good (make promise adds it): %s", file, line)
		}
	}
}
