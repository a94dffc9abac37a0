package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// A [Binding] wraps these in its error to say what it knows of a failed call.
var (
	// ErrNotSent says that the partner cannot have acted on the call.
	ErrNotSent = errors.New("the request was not sent")
	// ErrUnread says that the partner most likely never read the call, as when it
	// had closed an idle connection. The call goes again at once, uncounted,
	// unless it is [Recovery.AtMostOnce].
	ErrUnread = errors.New("the partner closed a kept-alive connection without answering")
)

// Recovery is the policy for a call that fails: that gets neither a reply nor a
// fault. The zero value raises tt:partnerFailure at once.
type Recovery struct {
	// Timeout limits each attempt. Zero means Process.PartnerTimeout.
	Timeout time.Duration
	// Retries is how often the call is sent again, with the same id. The waits
	// between are kept in the store, and cost no memory.
	Retries int
	// Delay is the first wait. Each next one is twice as long, up to MaxDelay.
	// Zero means config.RetryDelay and config.MaxRetryDelay.
	Delay, MaxDelay time.Duration
	// Park leaves the call to an operator when the retries are spent. Otherwise
	// the activity raises Fault or, if that is zero, tt:partnerFailure.
	Park  bool
	Fault tree.Name
	// AtMostOnce parks a call that the partner may have acted on, whatever the
	// fields above say: one that fails with any error but [ErrNotSent], or that
	// was unanswered when an engine stopped. It does not apply to a call to a
	// process of this engine, which takes effect once anyway.
	AtMostOnce bool
	// DeclaredOnly makes a failure of a fault that the operation does not declare,
	// unless that comes from a process of this engine.
	DeclaredOnly bool
	// Unqueued sends a call at once, however many are out, as a partner that keeps
	// one call waiting for others needs.
	Unqueued bool
}

func (p *Process) recovery(c *vm.Call) Recovery {
	if r, ok := p.ActivityRecovery[c.Activity]; ok {
		return r
	}
	if c.Port.Index < len(p.Recovery) {
		return p.Recovery[c.Port.Index]
	}
	return Recovery{}
}

func (c *call) recovery() Recovery {
	r := c.deployment.recovery(&c.Call)
	if c.routes != nil {
		r.AtMostOnce, r.DeclaredOnly = false, false
	}
	return r
}

// mayRepeat reports whether a failed call may be sent again.
func (r Recovery) mayRepeat() bool { return r.Retries > 0 || r.Park }

// delay returns the wait after a call has failed for the nth time.
func (r Recovery) delay(n int) time.Duration {
	d := cmp.Or(r.Delay, config.RetryDelay)
	limit := cmp.Or(r.MaxDelay, max(d, config.MaxRetryDelay))
	for ; n > 1 && d < limit; n-- {
		d += min(d, limit-d)
	}
	return min(d, limit)
}

func (r Recovery) fault(link, reason string) *value.Fault {
	name := cmp.Or(r.Fault, tree.Name{Space: value.Namespace, Local: "partnerFailure"})
	return value.Faultf(name, "partner %s: %s", link, reason)
}

// FailureFault returns what the activity of a failed call raises, unless it is parked.
func (p *Process) FailureFault(c *vm.Call, reason string) *value.Fault {
	return p.recovery(c).fault(c.Port.Link, reason)
}

// faulted returns what comes of a call that the partner answered with a fault.
func (e *Engine) faulted(c *call, f *value.Fault) vm.Input {
	if c.recovery().DeclaredOnly && !slices.ContainsFunc(c.Operation.Faults, func(d *wsdl.Fault) bool { return d.Name == f.Name }) {
		return e.failure(c, fmt.Errorf("it answered with a fault that its operation does not declare: %w", f))
	}
	return &vm.Answer{Call: c.ID, Fault: f}
}

// failure returns what comes of a call that failed: a *vm.Answer or a *vm.Park.
func (e *Engine) failure(c *call, cause error) vm.Input {
	r, failures := c.recovery(), c.Failures+1
	park := &vm.Park{Call: c.ID, Reason: cmp.Or(cause.Error(), "it failed")}
	answer, next := vm.Input(park), "park"
	switch {
	case r.AtMostOnce && !errors.Is(cause, ErrNotSent):
		park.Reason = "the partner may or may not have acted on it: " + park.Reason
	case failures <= r.Retries:
		park.Until, next = e.now().Add(r.delay(failures)), "retry"
	case !r.Park:
		answer, next = &vm.Answer{Call: c.ID, Fault: r.fault(c.Port.Link, park.Reason)}, "fault"
	}
	if c.observed != nil { // The observer counts them, and there may be thousands a second.
		return answer
	}
	e.log.Warn("a call failed", "process", c.deployment.name, "instance", c.name,
		"partnerLink", c.Port.Link, "operation", c.Operation.Name, "attempt", failures, "next", next, "error", cause)
	return answer
}

// errOrphan is the failure of a call that some engine may have sent already.
var errOrphan = errors.New("the engine or host that sent it stopped before it had an answer")

// madeEarlier returns the ids of the calls that are not among the fresh ones.
func madeEarlier(calls, fresh []vm.Call) map[uint64]bool {
	earlier := make(map[uint64]bool, len(calls))
	for _, c := range calls {
		earlier[c.ID] = true
	}
	for _, c := range fresh {
		delete(earlier, c.ID)
	}
	return earlier
}
