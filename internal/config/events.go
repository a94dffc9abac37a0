package config

import "time"

// How events reach listeners and subscribers.
const (
	// EventSteps limits the steps whose events are read from the store at once.
	// The reading stops early at the step that takes them to EventBytes.
	EventSteps = 512
	EventBytes = 4 << 20
	// EventPage limits the events that a listener is given at once. So does
	// EventBytes, by the size of their values.
	EventPage = 1000
	// EventLinger is how long a reader that has caught up lets events gather.
	EventLinger = 20 * time.Millisecond
	// EventPoll is how often it looks at a store that other engines write too.
	EventPoll = 200 * time.Millisecond

	// ListenerFirstPause and ListenerLastPause bound the back-off after a failure.
	ListenerFirstPause = 100 * time.Millisecond
	ListenerLastPause  = 30 * time.Second
	// ListenerTimeout is how long the receiver of a built-in listener may take.
	ListenerTimeout = 30 * time.Second
	// ListenerSave is how often a listener's place is stored, and so about how
	// much it is given again after a crash.
	ListenerSave = time.Second
	// ListenerDrain is how long an engine that stops lets its listeners catch up.
	ListenerDrain = 5 * time.Second
	// OpenTraces limits the live instances that the otlp listener keeps in memory.
	// It reads the history of any other when that goes on.
	OpenTraces = 10_000
	// TraceEvents limits the events that run --trace tells of.
	TraceEvents = 100_000

	// MaxScrapes limits the requests for /metrics at one time, and ScrapeTimeout is
	// how long one waits for the store.
	MaxScrapes    = 8
	ScrapeTimeout = 5 * time.Second
)
