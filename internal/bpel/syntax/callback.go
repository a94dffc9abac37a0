package syntax

import "github.com/tutti/tutti/internal/xml/tree"

// A Callback is what the headers of a message say of the conversation that it is
// part of. With it, a receive needs no correlation set to find its partner's answer.
type Callback struct {
	// To is the id by which the receiver knows the conversation.
	To string
	// From is the id by which the sender knows it, and Address where the sender listens.
	From, Address string
}

// CallbackHeaders is a way to write a [Callback]. Its methods must be pure.
type CallbackHeaders interface {
	// Read also returns the headers that are no part of the callback.
	Read(headers []*tree.Node) (c Callback, others []*tree.Node)
	Write(Callback) []*tree.Node
}
