package config

import "time"

// Anyone is the name, among the callers of a process, that admits those who are no user.
const Anyone = "anyone"

// Limits on callers.
const (
	// MaxOpenRequests limits the requests that are being read or answered.
	MaxOpenRequests = 100_000
	// HeaderTimeout and RequestTimeout are how long a caller may take to send the
	// headers of a request, and all of it.
	HeaderTimeout  = 30 * time.Second
	RequestTimeout = 5 * time.Minute
	// IdleTimeout is how long a caller's connection is kept between requests.
	IdleTimeout = 5 * time.Minute
	// ShutdownTimeout is how long a server that is told to stop waits for its work.
	ShutdownTimeout = 30 * time.Second
	// DigestAge is how far the time in a WS-Security header may be from the engine's.
	DigestAge = 5 * time.Minute
	// MaxDigests limits the password digests that are remembered, against replays.
	MaxDigests = 1_000_000
)

// GuardsCallers reports whether any process is closed to anyone.
func (c *Config) GuardsCallers() bool {
	for _, p := range c.Processes {
		if p.Callers != nil {
			return true
		}
	}
	return len(c.Users) > 0 || c.Callers != nil
}
