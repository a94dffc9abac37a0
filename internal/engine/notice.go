package engine

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/pack"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// nodeMark comes before the node in the id of a request.
const nodeMark = "@"

// The kinds of notice. A node passes over those of a later release.
const (
	// replyNotice has the reply to a request as its text.
	replyNotice = iota + 1
	// buriedNotice says why a request became a dead letter.
	buriedNotice
	// stuckNotice names an instance that will not reply.
	stuckNotice
	// changedNotice says that another node has stepped an instance, or is trying to.
	changedNotice
	// versionsNotice says that another node has arranged versions.
	versionsNotice
)

// A notice is what one node tells another, by the commit that makes it true.
type notice struct {
	kind          uint64
	request, text string
	instance      store.ID
	yield         time.Duration
}

func (w notice) encode() []byte {
	var e pack.Writer
	e.Uint(w.kind)
	e.String(w.request)
	e.String(w.text)
	e.Uint(uint64(w.instance))
	e.Uint(uint64(w.yield))
	return e.Buf
}

// decodeNotice passes over fields that a later release adds, and leaves zero
// those that it cannot read.
func decodeNotice(data []byte) notice {
	d := pack.NewReader(data)
	return notice{kind: d.Uint(), request: d.String(), text: d.String(), instance: store.ID(d.Uint()), yield: time.Duration(d.Uint())}
}

// announce adds to a step's change what other nodes must hear of it.
func (n *node) announce(t *turn) {
	c, step := &t.change, &t.step
	step.Sends = len(t.effects.Calls)+len(t.effects.Shipments) > 0 || t.in.adopting
	for _, r := range t.effects.Replies {
		if to, remote := n.callersOf(r.Request, c); remote {
			to.Data = notice{kind: replyNotice, request: r.Request, text: string(encodeContent(r.Message, r.Fault))}.encode()
			c.Notices = append(c.Notices, to)
		}
	}
	switch {
	case step.New.Stuck || step.New.Status.Ended() && !t.effects.Status.Ended(): // It ended without a step.
		c.Notices = append(c.Notices, store.Notice{Data: notice{kind: stuckNotice, instance: t.in.id, text: t.in.name}.encode()})
	case len(t.effects.Withdrawn)+len(t.effects.Orders) > 0:
		c.Notices = append(c.Notices, store.Notice{Instance: t.in.id, Data: notice{kind: changedNotice, instance: t.in.id}.encode()})
	}
}

// announceBurial adds to c that a request will get no reply.
func (n *node) announceBurial(c *store.Change, request, reason string) {
	if to, remote := n.callersOf(request, c); remote {
		to.Data = notice{kind: buriedNotice, request: request, text: reason}.encode()
		c.Notices = append(c.Notices, to)
	}
}

// callersOf addresses a notice to those who await a request, and reports whether
// any could be on another node.
func (n *node) callersOf(request string, c *store.Change) (store.Notice, bool) {
	if key, ok := strings.CutPrefix(request, receiptRequest); ok {
		return store.Notice{Receipt: key}, !slices.ContainsFunc(c.Receipts, func(r store.Receipt) bool { return r.Key == key })
	}
	_, text, _ := strings.Cut(request, nodeMark)
	id, err := strconv.ParseInt(text, 36, 64)
	return store.Notice{Node: store.NodeID(id)}, err == nil && store.NodeID(id) != n.Node()
}

// heed acts on a notice. It does not block, and may be given one twice.
func (n *node) heed(data []byte) {
	switch w := decodeNotice(data); w.kind {
	case replyNotice:
		content, fault, err := decodeContent([]byte(w.text))
		if err != nil {
			n.callers.tell(w.request, reply{err: n.backend.failed("read a reply", err)})
			return
		}
		n.callers.reply([]vm.Reply{{Request: w.request, Message: content, Fault: fault}})
	case buriedNotice:
		n.callers.tell(w.request, reply{err: fmt.Errorf("%w: %s", ErrDeadLetter, w.text)})
	case versionsNotice:
		n.arranged.ring()
	case stuckNotice:
		n.callers.abandon(w.instance, fmt.Errorf("%w (instance %s)", ErrStuck, w.text))
		fallthrough
	case changedNotice:
		n.table.mu.Lock()
		known := n.table.instances[w.instance] != nil
		n.table.mu.Unlock()
		if known {
			n.send(n.backend, w.instance, mail{jobs: []job{{resend: true, duty: duty{yield: w.yield}, done: func(result) {}}}})
		}
	}
}
