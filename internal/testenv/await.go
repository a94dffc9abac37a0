package testenv

import (
	"testing"
	"time"
)

// Await polls for a condition that another process or a database brings about. It
// gives up only after so long that no slow machine explains it.
func Await(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(90 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting for %s", what)
		}
	}
}
