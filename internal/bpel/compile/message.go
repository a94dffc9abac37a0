package compile

import (
	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/bpel/activity"
	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

func (c *compiler) inbound(in *syntax.Interaction) *activity.Inbound {
	n := &activity.Inbound{
		Route:   c.matcher(in).route,
		Start:   isStart(in),
		Payload: c.payload(&in.In, event.Input, true),
	}
	if n.Start {
		n.Started = c.started
	}
	if link := in.PartnerLink.Decl; !ownScope(in, link.Scope) {
		n.PartnerLink = c.partnerLinks[link].Slot
	}
	if in.Operation.Decl.Output != nil {
		n.Request = c.request(in)
	}
	for _, correlation := range in.Correlations {
		n.Correlations = append(n.Correlations, c.correlation(correlation, correlation.In))
	}
	n.Callback = c.callback(in.PartnerLink.Decl, true)
	c.key(in, n)
	return n
}

func (c *compiler) reply(site vm.Site, a *syntax.Reply) vm.Node {
	n := &activity.Reply{Site: site, Request: c.request(&a.Interaction), Fault: a.Fault.Decl, Payload: c.payload(&a.Out, event.Output, false)}
	if n.Fault != nil {
		n.Payload.Use = event.Fault
	}
	for _, correlation := range a.Correlations {
		n.Correlations = append(n.Correlations, c.correlation(correlation, correlation.Out))
	}
	return n
}

func (c *compiler) invoke(site vm.Site, a *syntax.Invoke) vm.Node {
	n := &activity.Invoke{
		Site:        site,
		PartnerLink: c.partnerLink(a.PartnerLink.Decl, false),
		Operation:   a.Operation.Decl,
		Failure:     c.process.Options.PartnerFailure,
		Request:     c.payload(&a.Out, event.Input, false),
		Response:    c.payload(&a.In, event.Output, true),
		Session:     c.session(a),
		Callback:    c.callback(a.PartnerLink.Decl, a.Operation.Decl.Output != nil && c.partnerLinks[a.PartnerLink.Decl].Mine != nil),
	}
	for _, correlation := range a.Correlations {
		if correlation.Out != nil {
			n.OnRequest = append(n.OnRequest, c.correlation(correlation, correlation.Out))
		}
		if correlation.In != nil {
			response := c.correlation(correlation, correlation.In)
			if correlation.Out != nil { // the request has initiated the set (§9.2)
				response.MayInitiate, response.MustInitiate = false, false
			}
			n.OnResponse = append(n.OnResponse, response)
		}
	}
	return n
}

// requestKey is what pairs a reply with its request (§10.4.1).
type requestKey struct {
	exchange  *syntax.MessageExchange
	link      *syntax.PartnerLink
	operation *wsdl.Operation
}

// request returns the slot for an open request. It lives no longer than the
// message exchange or the partner link does.
func (c *compiler) request(in *syntax.Interaction) *vm.Slot {
	key := requestKey{in.Exchange.Decl, in.PartnerLink.Decl, in.Operation.Decl}
	if c.requests[key] == nil {
		layout := c.scopes[inner(key.exchange.Scope, key.link.Scope)].Layout
		c.requests[key] = layout.Add(vm.RequestSlot, key.link.Name+"."+key.operation.Name)
	}
	return c.requests[key]
}

func (c *compiler) correlation(s *syntax.Correlation, aliases []*wsdl.Alias) *activity.Correlation {
	n := &activity.Correlation{
		Set:          c.sets[s.Set.Decl],
		MayInitiate:  s.Initiate != syntax.InitiateNo,
		MustInitiate: s.Initiate == syntax.InitiateYes,
		Lax:          c.process.Options.LaxCorrelations,
	}
	for _, alias := range aliases {
		n.Aliases = append(n.Aliases, c.alias(alias))
	}
	return n
}

func (c *compiler) payload(s *syntax.Payload, use event.Use, writes bool) data.Payload {
	p := data.Payload{Message: s.Message, Use: use}
	switch v := c.variable(s.Variable.Decl, writes); {
	case v == nil || s.Message == nil:
	case v.Message != nil:
		p.Variable = v
	default:
		p.Parts = []data.PartCopy{{Place: v.Place(nil), KeepName: true}}
	}
	for _, part := range s.Parts {
		p.Parts = append(p.Parts, data.PartCopy{
			Index: part.Part.Decl.Index,
			Shape: data.PartShape(part.Part.Decl),
			Place: c.variable(part.Variable.Decl, writes).Place(nil),
		})
	}
	return p
}
