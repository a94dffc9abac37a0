package compile

import (
	"slices"

	"github.com/tutti/tutti/internal/bpel/activity"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/vm"
)

// declareCallbacks gives the partner links of a scope their callbacks, if the
// process has such headers.
func (c *compiler) declareCallbacks(s *syntax.Scope) {
	headers := c.process.Options.Callbacks
	if headers == nil {
		return
	}
	if c.callbacks == nil {
		c.callbacks = map[*syntax.PartnerLink]*activity.Callback{}
	}
	for _, l := range s.PartnerLinks {
		callback := &activity.Callback{Headers: headers, Link: c.partnerLinks[l]}
		if callback.Link.Partner != nil {
			callback.Partner = c.scopes[s].Layout.Add(vm.EndpointSlot, "")
		}
		c.callbacks[l] = callback
	}
}

// callback returns that of an activity's link, or nil.
func (c *compiler) callback(link *syntax.PartnerLink, writes bool) *activity.Callback {
	callback := c.callbacks[link]
	if callback != nil && callback.Partner != nil {
		c.use(callback.Partner, writes)
		c.use(callback.Link.Slot, writes)
	}
	return callback
}

// awaitsCallback reports whether an inbound activity has no other way to tell its
// own messages than the conversation that the process began on its link.
func awaitsCallback(n *activity.Inbound) bool {
	return n.Callback != nil && n.Callback.Partner != nil && n.PartnerLink != nil && !n.Start &&
		!slices.ContainsFunc(n.Correlations, func(c *activity.Correlation) bool { return !c.MustInitiate })
}
