package store

import (
	"context"
	"errors"
	"time"
)

// NodeID names one engine among those that share a store. It is positive.
type NodeID int64

// ErrEvicted says that the other nodes have given this one up for dead.
var ErrEvicted = errors.New("the node's lease ran out")

// Cluster is a store that several engines use at once. Each has a Cluster of its
// own, and is a node for as long as it renews its lease.
//
// Versions alone keep stored state right. Leases only say who does what: Due
// lists the instances that this node wrote last, Ready the keys that it made
// ready, and both list its share of those of nodes that are gone.
//
// Join, Renew, Receive and Leave are for one goroutine.
type Cluster interface {
	Node() NodeID
	// Join takes a new lease. Whatever the node held under an older one is anyone's.
	Join(ctx context.Context, lease time.Duration) error
	// Renew extends the lease or returns [ErrEvicted], evicts the nodes whose
	// lease has run out, and reports whether nodes have come or gone.
	Renew(ctx context.Context) (changed bool, err error)
	// Leased waits until the node is sure of its lease, or ctx ends.
	Leased(ctx context.Context) error
	// Leave gives up the lease.
	Leave(ctx context.Context) error

	// Adopt makes this node the sender for up to limit instances whose sender is
	// gone (see [Step.Sends]), and returns them. It is for one goroutine.
	Adopt(ctx context.Context, limit int) ([]ID, error)
	// Await is as [Inbox.Receipt], and has this node sent the receipt's notices
	// from then on, as is the node that added it.
	Await(ctx context.Context, key string) (Receipt, error)
	// Receive returns the Data of notices for this node. It waits for some until a
	// time. After an error some may come twice.
	Receive(ctx context.Context, until time.Time) ([][]byte, error)
}

// Notice is a word to other nodes. It goes to those that its first field that
// is set selects or, if none is, to all. A store that is no [Cluster] ignores it.
type Notice struct {
	Node NodeID
	// Receipt selects the nodes that added or await a receipt.
	Receipt string
	// Instance selects, as of before the change, the node that last wrote an
	// instance and those that send its calls.
	Instance ID

	Data []byte
}
