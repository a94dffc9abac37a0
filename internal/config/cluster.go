package config

import "time"

// Nodes that share a store.
const (
	// Lease is how long a node may be silent before the others take over its work.
	// It renews the lease LeaseRenewals times in that while.
	Lease         = 5 * time.Second
	LeaseRenewals = 10
	// ClusterPoll takes the place of Poll for timers and early messages.
	ClusterPoll = time.Second
	// StoreTimeout is how long the shared store may take over one read or commit.
	StoreTimeout = 30 * time.Second
	// NoticeTTL is how long replies are kept for a node that has gone silent.
	NoticeTTL = 10 * time.Minute
	// StoreConnections is the size of a node's pool, unless its URL says otherwise.
	StoreConnections = 8
)
