package config

import "time"

// Where the engine listens and keeps its state.
const (
	Listen = "127.0.0.1:8080"
	Data   = "tutti-data"
	Store  = "sqlite"
)

// How long things wait and are kept.
const (
	// CallerTimeout is how long a caller waits for its reply.
	CallerTimeout = 120 * time.Second
	// PartnerTimeout is how long a partner may take to answer a call.
	PartnerTimeout = 120 * time.Second
	// PartnerRetries is how often a failed call is tried again before the
	// activity raises tt:partnerFailure.
	PartnerRetries = 0
	// RetryDelay is the wait before the first retry. It doubles up to MaxRetryDelay.
	RetryDelay    = time.Second
	MaxRetryDelay = 5 * time.Minute
	// InboxTTL is how long an early message waits before it is a dead letter.
	InboxTTL = 24 * time.Hour
	// DuplicateTTL is how long the id of an incoming message is remembered.
	DuplicateTTL = 24 * time.Hour
	// Retention is how long finished instances and their events are kept.
	Retention = 30 * 24 * time.Hour
	// RetryAfter is how long a refused caller is asked to stay away.
	RetryAfter = time.Second
	// Poll is the longest that the engine goes without asking the store for work
	// that it has not been told of.
	Poll = time.Minute
)

// Limits on input.
const (
	// MaxMessageSize is in bytes.
	MaxMessageSize = 32 << 20
	// MaxDepth limits the nesting of XML elements.
	MaxDepth = 256
	// MaxWidth limits the branches of one parallel loop.
	MaxWidth = 1_000_000
	// MaxValueSize limits a variable, in bytes, and MaxValueDepth its nesting.
	MaxValueSize  = 64 << 20
	MaxValueDepth = MaxDepth
	// MaxWork limits the work of one expression.
	MaxWork = 1_000_000_000
)

// Limits on load.
const (
	// MaxPending limits the incoming messages that are not yet committed.
	MaxPending = 10_000
	// MaxInbox limits the early messages that wait for one process.
	MaxInbox = 1_000_000
	// PartnerConcurrency limits the calls that are out to one address.
	PartnerConcurrency = 256
	// MaxQueuedCalls is the number of a process's calls, queued behind those,
	// at which it starts no more instances.
	MaxQueuedCalls = 100_000
)

// How work is shared out.
const (
	// StepBudget is the number of activities that an instance may start before
	// it lets others go first.
	StepBudget = 50_000
	// CacheInstances and CacheBytes limit the waiting instances that are kept
	// decoded. The bytes are those of their stored form; decoded, even a small one
	// takes some 10 KB.
	CacheInstances = 1_000
	CacheBytes     = 32 << 20
	// CommitGroup limits the steps that share a transaction.
	CommitGroup = 512
	// SweepBatch limits the due timers, and the keys with early messages, that
	// are worked on at once. SweepBytes limits the size of those messages.
	SweepBatch = 256
	SweepBytes = 32 << 20
)

// What is kept of in-memory processes. The oldest goes first.
const (
	// MemoryHistory limits finished instances, and dead letters.
	MemoryHistory = 10_000
	// MemoryEventBytes limits events.
	MemoryEventBytes = 4 << 20
	// MemoryReceipts limits remembered message ids.
	MemoryReceipts = 100_000
)

// Defaults returns the configuration that says what an empty one means.
func Defaults() *Config {
	return &Config{
		Server: Server{Listen: Listen, Data: Data, Store: NewURL(Store)},
		Options: Options{
			InMemory: new(false), Validate: "off", Events: Events{Level: "activity"},
			Partners: Partner{
				Timeout: PartnerTimeout, Retries: new(PartnerRetries), Backoff: RetryDelay, MaxBackoff: MaxRetryDelay,
				OnFailure: "fault", Redeliver: "always", Session: new(false),
			},
		},
		Limits: Limits{
			MessageSize: MaxMessageSize, MessageDepth: MaxDepth, ForEachWidth: MaxWidth,
			VariableSize: MaxValueSize, VariableDepth: MaxValueDepth, ExpressionWork: MaxWork,
			InboxSize: MaxInbox, OpenRequests: MaxOpenRequests, PendingMessages: MaxPending,
			PartnerConcurrency: PartnerConcurrency, QueuedCalls: MaxQueuedCalls, CallerWait: CallerTimeout,
		},
		Load:  LoadRun{GracefulStop: GracefulStop, MaxActive: MaxActive},
		Hosts: Hosts{Wait: HostsWait},
		Retention: Keep{
			Completed: Retention, Faulted: Retention, Terminated: Retention, Inbox: InboxTTL, Duplicates: DuplicateTTL,
			Events: RetentionEvents, Listeners: ListenerGrace,
		},
	}
}
