package config

import "time"

const (
	// RetentionEvents is how many of a live instance's events are kept.
	RetentionEvents = 10_000
	// ListenerGrace is how much longer events are kept for a listener that has not had them.
	ListenerGrace = 7 * 24 * time.Hour
	// RetentionPause is the least time between two passes of retention. The most is Poll.
	RetentionPause = time.Second
)
