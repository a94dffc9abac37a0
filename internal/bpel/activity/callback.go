package activity

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"

	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

// Callback ties the messages of a partner link to one conversation by their
// headers, which the standard leaves to the engine (§9). A nil Callback does nothing.
type Callback struct {
	Headers syntax.CallbackHeaders
	Link    *data.PartnerLink
	// Partner holds the id by which the partner knows the conversation. It is nil if
	// the link has no partner role.
	Partner *vm.Slot
	// Awaited says that some activity listens under the conversation's key.
	Awaited bool
}

// callbackTag is added to the tag of an inbound activity for its second listen,
// which is under the key of its conversation. It is part of the stored format.
const callbackTag = 1 << 20

// CallbackKey returns the key of a conversation.
func CallbackKey(id string) string {
	return PropertyKey(tree.Name{Space: value.Namespace, Local: "conversation"}, id)
}

// id is another for each run of the link's scope. It is a hash, so that a partner
// does not learn the id of the instance.
func (c *Callback) id(x *vm.Execution) string {
	text := x.Env().Instance + " " + c.Link.Slot.Name
	if layout := c.Link.Slot.Layout(); layout.Number != 0 {
		text += " " + strconv.FormatUint(x.Frame(layout).Serial(), 10)
	}
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// send returns m with the headers for a call.
func (c *Callback) send(x *vm.Execution, m *value.Message) *value.Message {
	if c == nil {
		return m
	}
	callback := syntax.Callback{To: x.Get(c.Partner).Text()}
	if mine := c.Link.Mine; mine != nil {
		callback.From, callback.Address = c.id(x), x.Env().Addresses[mine.Index]
	}
	if c.Awaited {
		x.Index(CallbackKey(callback.From))
	}
	if callback == (syntax.Callback{}) || m == nil {
		return m
	}
	return &value.Message{Parts: m.Parts, Headers: slices.Concat(m.Headers, c.Headers.Write(callback))}
}

// receive notes where the sender of m listens, and returns m without those
// headers: they must not travel on with its variable.
func (c *Callback) receive(x *vm.Execution, m *value.Message) *value.Message {
	if c == nil {
		return m
	}
	callback, others := c.Headers.Read(m.Headers)
	if len(others) == len(m.Headers) {
		return m
	}
	converses := c.Partner != nil && c.Link.Mine != nil
	if converses && callback.From != "" {
		x.Set(c.Partner, value.Text(callback.From))
	}
	if converses && callback.Address != "" {
		// The address of the deployment is not kept, since it may change.
		var address value.Value
		if callback.Address != x.Env().Addresses[c.Link.Partner.Index] {
			address = value.Text(callback.Address)
		}
		x.Set(c.Link.Slot, address)
	}
	return &value.Message{Parts: m.Parts, Headers: others}
}
