package config

import "time"

const (
	// RetireGrace is how long a version with no live instances takes messages after
	// it is retired, as a start may be about to commit, here or on another node.
	RetireGrace = time.Minute
	// WatchQuiet is how long watched files must be left alone before they are read.
	WatchQuiet = 200 * time.Millisecond
)
