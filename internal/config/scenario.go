package config

import "time"

// Limits on one test of a process, which end one that would go on for ever.
const (
	// ScenarioTimeout is in real time.
	ScenarioTimeout = 30 * time.Second
	// MaxScenarioCalls limits the calls to partners, all of which a test keeps.
	MaxScenarioCalls = 100_000
)
