// Package store says what the engine needs of a database. Its subpackages
// implement it, and storetest holds them all to one suite.
//
// A store keeps instances, the correlation keys that they hold and listen on,
// the inbox of early messages, receipts of messages, events and deployments.
// It decodes neither state nor messages, and reads no clock.
//
// # Many writers
//
// All that changes is written by [Store.Commit]. Each [Change] names its
// conditions, and is applied whole or not at all. Reads are only hints: a
// writer that acts on a stale one gets a conflict. Changes must appear to run
// one after another for each instance, receipt and [Key] that they name, and no
// more is asked, so a store may lock just those.
//
// # Ready keys
//
// Waiting messages are filed in queues: one for each key and route at which they
// could be received, and, if they may start an instance, one with no route for
// each of their claims. The head of a queue can move if an instance listens at
// its key and route or, with no route, if none of the head's claims is held.
//
// Whenever a change touches a key, by a step or by adding or removing a
// message, the store decides in the same transaction whether any head under
// that key can move, and lists the key as ready if so. A message and a listen
// therefore meet whichever is committed first, and no crash loses the meeting.
package store

import (
	"context"
	"errors"
	"time"
)

// ErrNotFound says that there is no such instance, receipt, dead letter or deployment.
var ErrNotFound = errors.New("not found")

// ErrUnknownOutcome marks a failed commit that may have been applied all the
// same. It is over, though: a read that follows sees it or never will.
var ErrUnknownOutcome = errors.New("the outcome is unknown")

// Store is safe for concurrent use. It keeps times to the microsecond, and may
// keep the slices that it is given: no one may change those, or any it returns.
type Store interface {
	// Reserve sets aside n ascending ids for good, and returns the first.
	Reserve(ctx context.Context, n int) (ID, error)
	// Commit applies the changes in order, in one transaction, and returns an
	// outcome for each once that is durable. After an error none was applied,
	// unless the error is [ErrUnknownOutcome].
	Commit(ctx context.Context, changes []*Change) ([]Outcome, error)

	Deployments
	Instances
	Inbox
	Journal
	Bookmarks
	Listings
	Retention

	Close() error
}

// Deployments keeps the versions of processes.
type Deployments interface {
	// Deploy stores d unless its process already has that hash, and returns it
	// with its ids.
	Deploy(ctx context.Context, d Deployment) (Deployment, error)
	Deployment(ctx context.Context, id DeploymentID) (Deployment, error)
	// Versions returns every deployment, in order of ID.
	Versions(ctx context.Context) ([]Version, error)
	// Arrange writes versions, in order and in one transaction. One that is Current
	// retires the one that was, and one that is Named is the only one of its process.
	Arrange(ctx context.Context, versions []Version) error
	// Counts returns the totals that are not zero, in order of deployment and
	// status. Its cost does not grow with them.
	Counts(ctx context.Context) ([]Count, error)
}

// Instances reads instances.
type Instances interface {
	// Instance reads an instance without its state.
	Instance(ctx context.Context, id ID) (Instance, error)
	// Load reads an instance with its state, as of one moment.
	Load(ctx context.Context, id ID) (Record, error)
	// Due returns the instances whose Wake has come, the earliest first, but for
	// those of some deployments. Unless it returns limit of them, next is the
	// earliest Wake after now, or zero.
	Due(ctx context.Context, now time.Time, limit int, except []DeploymentID) (due []ID, next time.Time, err error)
	// Calling returns, in order, the instances that are Calling.
	Calling(ctx context.Context, after ID, limit int) ([]ID, error)
	// Find returns, in order, the instances that ever indexed a key.
	Find(ctx context.Context, key Key, after ID, limit int) ([]ID, error)
}

// Inbox reads what messages are routed by.
type Inbox interface {
	// Lookup returns the oldest listener at the first address that has one, or
	// 0, and whether the key of any address is ready.
	Lookup(ctx context.Context, p ProcessID, to []Address) (listener ID, ready bool, err error)
	// Listening returns, in order, all the listeners at an address.
	Listening(ctx context.Context, p ProcessID, to Address) ([]ID, error)
	// Ready returns ready keys, those that were touched longest ago first.
	Ready(ctx context.Context, limit int) ([]Key, error)
	// Heads describes each queue under a key, in order of route.
	Heads(ctx context.Context, key Key) ([]Head, error)
	// Queue returns the front of a queue. It stops at limit messages, or after
	// the one that takes their bodies to maxBytes.
	Queue(ctx context.Context, key Key, route string, limit, maxBytes int) ([]Message, error)
	// Waiting counts the messages of a process, at a cost that does not grow.
	Waiting(ctx context.Context, p ProcessID) (int, error)
	// Expired is as Due, for waiting messages. They come without their Body.
	Expired(ctx context.Context, now time.Time, limit int) (expired []Message, next time.Time, err error)
	// DeadLetters returns, in order of ID, the messages that were given up. They
	// come without their Body.
	DeadLetters(ctx context.Context, after ID, limit int) ([]DeadLetter, error)

	Receipt(ctx context.Context, key string) (Receipt, error)
	// Purge deletes up to limit receipts that have expired, and says how many.
	Purge(ctx context.Context, now time.Time, limit int) (int, error)
}
