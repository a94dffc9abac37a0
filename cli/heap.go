package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// headroom is the least garbage between two collections. Without it an engine with
// a small live heap would collect every few hundred requests.
const headroom = 24 << 20

// The further garbage that is allowed, in percent of the live heap. A load run keeps
// all its users in memory, so it is there that a large heap must stay small.
const (
	serveGrowth = 100
	loadGrowth  = 30
)

// paceCollector sets when garbage is collected, unless GOGC does, until undo is called.
func paceCollector(growth int) (undo func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	floor := make([]byte, headroom/growth*100) // It is never touched, and so takes no memory.
	before := debug.SetGCPercent(growth)
	return func() {
		debug.SetGCPercent(before)
		runtime.KeepAlive(floor)
	}
}
