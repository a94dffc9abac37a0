package config

import "time"

// The console and the debugger.
const (
	// SessionTTL is how long a browser stays signed in to the console.
	SessionTTL = 12 * time.Hour
	// ConsoleRows is the number of rows in a page of the console's lists.
	ConsoleRows = 50
	// ReplayedEvents is how many of an instance's first events, and of its last,
	// its diagram is drawn from.
	ReplayedEvents = 2_000
	// ShownText is how many bytes of a value a page shows unless asked for all.
	ShownText = 16 << 10
	// ReplyPatience is how long an operator who sends a request waits for its reply.
	ReplyPatience = 10 * time.Second
	// MaxBreakpoints limits those of one instance, and MaxExpression the bytes of a
	// condition or of an expression to evaluate.
	MaxBreakpoints = 100
	MaxExpression  = 10_000
	// MaxPendingShown limits the branches, timers and calls that the debugger lists,
	// and the nodes of a result.
	MaxPendingShown = 50
)
