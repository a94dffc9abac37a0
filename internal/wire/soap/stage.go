package soap

import "runtime"

// nextStage lets the other goroutines that can run go first. A message passes through
// more code than a processor's cache holds: HTTP and the kernel, XML, and the engine.
// If each goroutine yields between those, a busy server does each stage for many
// messages in turn, which takes a seventh less CPU. An idle one loses next to nothing.
func nextStage() { runtime.Gosched() }

// manyCalls is how many other calls must be out for a reply to wait for theirs.
const manyCalls = 8
