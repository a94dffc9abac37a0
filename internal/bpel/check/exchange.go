package check

import (
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// A conversation is all requests and replies that could pair up (§10.4.1).
type conversation struct {
	exchange *syntax.MessageExchange
	requests []*syntax.Interaction
	replies  numbers
}

// exchanges applies the rules on pairing requests with replies.
func (c *checker) exchanges() {
	w := newAnswers(c)
	budget := searchBudget
	for _, v := range c.conversations() {
		if len(v.requests) == 0 || len(v.replies) == 0 && v.exchange.Name != "" {
			c.unpaired(v)
			continue
		}
		for i, x := range v.requests {
			c.repeatedRequest(x)
			if i > 0 {
				c.overlappingRequests(v, v.requests[i-1], x, &budget)
			}
		}
		w.check(v)
	}
}

// conversations groups the requests and replies. It returns none if one is not
// resolved, since the one that it pairs with would then be blamed.
func (c *checker) conversations() []*conversation {
	type key struct {
		link      *syntax.PartnerLink
		operation *wsdl.Operation
		exchange  *syntax.MessageExchange
	}
	var list []*conversation
	byKey := map[key]*conversation{}
	for _, x := range c.process.Interactions {
		if x.Kind == syntax.InvokeKind {
			continue
		}
		k := key{x.PartnerLink.Decl, x.Operation.Decl, x.Exchange.Decl}
		if k.link == nil || k.operation == nil || k.exchange == nil {
			return nil
		}
		if k.operation.Pattern != wsdl.RequestResponse {
			continue
		}
		v := byKey[k]
		if v == nil {
			v = &conversation{exchange: k.exchange}
			byKey[k], list = v, append(list, v)
		}
		if x.Kind.Inbound() {
			v.requests = append(v.requests, x)
		} else {
			v.replies = append(v.replies, x.Owner.Base().Number)
		}
	}
	return list
}

// unpaired reports a conversation that lacks its requests or its replies.
func (c *checker) unpaired(v *conversation) {
	for _, x := range v.requests {
		c.Errorf(x.Exchange.Attr, "SA00061", "no <reply> for this operation uses the message exchange %q declared at %s",
			x.Exchange.Name, c.at(v.exchange.Node))
	}
	for _, n := range v.replies {
		reply := c.process.Activities[n].Base().Node
		if name := v.exchange.Name; name != "" {
			c.Errorf(reply, "SA00061", "no request of this operation uses the message exchange %q declared at %s",
				name, c.at(v.exchange.Node))
		} else {
			c.Warnf(reply, CodeUnmatchedReply, "nothing receives a request with this partner link, operation and message exchange")
		}
	}
}

// repeatedRequest warns of a request whose exchange is shared by the branches
// of a parallel forEach.
func (c *checker) repeatedRequest(x *syntax.Interaction) {
	for child, parent := range upwards(x.Owner) {
		if s := lifetime(x); child == s || !s.Contains(child) {
			return
		}
		if f, ok := parent.(*syntax.ForEach); ok && f.Parallel {
			c.Warnf(x.Tag, "SA00060", "the branches of the <forEach> at %s share the message exchange %q; declare it inside",
				c.at(f.Node), x.Exchange.Name)
			return
		}
	}
}

// overlappingRequests warns if b can arrive before a has its reply. Where
// any two requests overlap, so do some that are neighbours in the source.
func (c *checker) overlappingRequests(v *conversation, a, b *syntax.Interaction, budget *int) {
	common, side := meet(a.Owner, b.Owner)
	switch common := common.(type) {
	case *syntax.Sequence:
		if len(v.replies.between(side.Base().Number, b.Owner.Base().Number)) > 0 || isOptionalIn(a.Owner, common) {
			return
		}
	case *syntax.Flow:
		if c.awaitsReply(v.replies.in(common), a.Owner, b.Owner, budget) {
			return
		}
	default:
		return
	}
	c.Warnf(b.Tag, "SA00060", "this request and the one at %s can be open at once; give each pair its own messageExchange", c.at(a.Tag))
}

func isOptionalIn(a, outer syntax.Activity) bool {
	for child, parent := range upwards(a) {
		if isOptional(child) || parent == outer {
			return isOptional(child)
		}
	}
	return false
}

// searchBudget bounds the nodes that all calls of awaitsReply may visit.
const searchBudget = 20_000_000

// awaitsReply reports whether a or b waits, by links or sequence order, for
// one of the replies. Once the budget is spent it assumes so.
func (c *checker) awaitsReply(replies numbers, a, b syntax.Activity, budget *int) bool {
	if *budget -= len(c.order); *budget < 0 {
		return true
	}
	var seeds []int32
	for _, n := range replies {
		seeds = append(seeds, endOf(c.process.Activities[n]))
	}
	after := c.order.reach(seeds)
	return after[startOf(a)] || after[startOf(b)]
}
