package testenv

import (
	"runtime"
	"testing"
	"testing/synctest"
)

// Bubble is synctest.Test on one processor. Go 1.26 runs a bubble's due timers
// on whichever goroutine meets them, all under one race detector context, so
// two processors that do it at once crash the detector. The detector works from
// the order of synchronisation, and finds the same races on one.
//
// The setting is the whole program's: the test must not be a parallel one.
func Bubble(t *testing.T, test func(*testing.T)) {
	t.Helper()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	synctest.Test(t, test) //nolint:forbidigo // The one place that may.
}
