package store

import (
	"cmp"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/vm"
)

// ID names an instance or a message. It is positive.
type ID int64

// ProcessID names a process, whatever its version, within one store.
type ProcessID int64

// DeploymentID names a version of a process within one store.
type DeploymentID int64

// Deployment is a version of a process.
type Deployment struct {
	ID      DeploymentID
	Process ProcessID
	// Name is that of the process.
	Name string
	Hash string
	// Archive is whatever the process can be compiled from again.
	Archive []byte
}

// Count is the number of a deployment's instances that have a status.
type Count struct {
	Deployment DeploymentID
	Process    ProcessID
	// Name is that of the process, and Hash that of the deployment.
	Name, Hash string
	Status     vm.Status
	Total      int
}

// Live returns the deployments that have instances which have not ended.
func Live(counts []Count) []DeploymentID {
	var ids []DeploymentID
	for _, c := range counts {
		if !c.Status.Ended() {
			ids = append(ids, c.Deployment)
		}
	}
	return slices.Compact(ids)
}

// Instance is all that is stored of an instance, but its state and keys.
type Instance struct {
	// The first five fields never change.
	ID ID
	// Token is the random part of the public id.
	Token      int64
	Process    ProcessID
	Deployment DeploymentID
	Started    time.Time

	// Version is not zero, and is drawn afresh for each write, so that a writer
	// can tell its own write from another's.
	Version int64
	Status  vm.Status
	// Wake is when the instance must be stepped if nothing comes first, or zero.
	Wake  time.Time
	Ended time.Time
	// Calling says that the state holds calls that await an answer. Parked
	// counts those that await an operator.
	Calling bool
	Parked  int
	// Stuck says that the instance cannot be stepped, and awaits an operator. It
	// keeps its keys, but does not count as listening.
	Stuck bool
	// Fault names the fault that ended the instance. Reason explains that, or
	// why it is stuck.
	Fault, Reason string
}

// Record is an instance with its state.
type Record struct {
	Instance
	Root   []byte
	Chunks []vm.Chunk
}

// Key is a correlation key of a process.
type Key struct {
	Process ProcessID
	Text    string
}

// Address is where an instance of a known process may listen.
type Address struct {
	// Route is a [vm.Route] ID, and not empty.
	Route string
	Key   string
}

// Position orders messages by their arrival.
type Position struct {
	Arrived time.Time
	ID      ID
}

// Compare is negative if p is before q, positive if it is after, and else 0.
func (p Position) Compare(q Position) int {
	return cmp.Or(p.Arrived.Compare(q.Arrived), cmp.Compare(p.ID, q.ID))
}

// Message is an incoming message that no instance has taken yet.
type Message struct {
	Position
	Process ProcessID
	// To has no address twice.
	To []Address
	// Start is the route by which the message may start an instance, or "".
	Start string
	// Claims are the keys that keep it from that for as long as one is held.
	// None is there twice.
	Claims []string
	// Request names the caller who awaits a reply, or is "".
	Request string
	Expires time.Time
	Body    []byte
}

// Queues returns the key and route of each queue that m is filed in. One that
// may start an instance and claims nothing is filed under the empty key, which
// is never held.
func (m *Message) Queues() []Address {
	queues := append(make([]Address, 0, len(m.To)+len(m.Claims)+1), m.To...)
	for _, claim := range m.Claims {
		queues = append(queues, Address{Key: claim})
	}
	if m.Start != "" && len(m.Claims) == 0 {
		queues = append(queues, Address{})
	}
	return queues
}

// Head is the first message of a queue.
type Head struct {
	// Route is "" for the queue of messages that may start an instance.
	Route string
	Position
	CanMove bool
}

// DeadLetter is a message that was given up.
type DeadLetter struct {
	Message
	Reason string
}

// Receipt shows that a message with an id was accepted.
type Receipt struct {
	Key string
	// Digest tells the message from another that reuses its id.
	Digest  []byte
	Expires time.Time
	// Reply is nil until there is one.
	Reply []byte
}

// Batch is the events of one step.
type Batch struct {
	Instance   ID
	Token      int64
	Deployment DeploymentID
	Data       []byte
}

// Cursor is an opaque place among all batches. The empty one is the beginning.
type Cursor string
