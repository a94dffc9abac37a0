package config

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
