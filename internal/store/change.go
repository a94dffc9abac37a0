package store

import "github.com/tutti/tutti/internal/vm"

// Change is a unit of work. If any of its conditions fails, it has no effect.
type Change struct {
	// Step is nil if no instance is written.
	Step *Step

	// Post adds messages to the inbox.
	Post []Message
	// Consume removes messages from the inbox, on condition that they are there.
	Consume []ID
	// Bury does the same, and keeps them as dead letters.
	Bury []Burial
	// Discard removes dead letters, on condition that they are there.
	Discard []ID
	// Recheck touches keys, so that those no longer ready are struck off.
	Recheck []Key

	// Receipts are added, on condition that none with their keys is there.
	Receipts []Receipt
	// Replies are then set in those of their receipts that exist.
	Replies []Reply

	// Notices go to other nodes.
	Notices []Notice
}

// Step writes an instance.
type Step struct {
	// Old is zero for a new instance. Otherwise the step is on condition that
	// its Version is still the stored one.
	Old, New Instance
	// Claims makes the step conditional on no instance holding one of these keys
	// and, unless the change consumes a message, on none of them being ready.
	Claims []string
	// State with no Root leaves the stored root as it is.
	State vm.Snapshot
	// Keys replace what the instance holds and listens on, for those keys. An
	// instance that has ended holds none and listens on none, whatever they say.
	Keys   []vm.KeyState
	Events []byte
	// Sends says that this node is to send some of the instance's calls. It counts
	// as a sender for as long as the instance is Calling.
	Sends bool
}

// Burial gives up a message.
type Burial struct {
	Message ID
	Reason  string
}

// Reply is the answer to the message that a receipt was made for.
type Reply struct {
	Receipt string
	Data    []byte
	// From is the instance that answered.
	From ID
}

// Outcome is what became of a change.
type Outcome struct {
	// Conflict says that a condition failed.
	Conflict bool
	// Ready says that a key that it touched is ready.
	Ready bool
}
