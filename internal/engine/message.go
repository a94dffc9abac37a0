package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/tutti/tutti/internal/pack"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/trace"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

// A message is on its way to an instance, from a caller or from the inbox.
type message struct {
	// Message has a Body only if the message is from the inbox.
	store.Message
	content *value.Message
	trace   trace.Context
	watch   *Watch
	// receipt, if not nil, must be committed with whatever accepts the message.
	receipt *store.Receipt
	// alias, if not nil, is the receipt of its other id, and goes with that.
	alias *store.Receipt
	// refusal, if not nil, is its answer unless it repeats an earlier message.
	refusal error
	// repeat says that it was accepted before, perhaps by another process at its
	// endpoint. It is not applied, and only waits for the reply of its receipt.
	repeat bool
	// toAll has every listener get it. The copies for that are fleeting: one that
	// is not taken at once is dropped.
	toAll, fleeting bool
}

func (m *message) fromInbox() bool { return m.Body != nil }

// address works out where a message may go. Each version has its say, as old
// instances may listen under keys that the newest version no longer uses.
func (e *Engine) address(f family, in Inbound) (*message, error) {
	m := &message{content: in.Message}
	var firstErr error
	for _, d := range f.versions {
		for _, given := range in.Routes {
			r := d.Program.Route(given.ID)
			if r == nil {
				continue
			}
			match, err := e.match(r, in.Message)
			if err != nil {
				firstErr = cmp.Or(firstErr, err)
				continue
			}
			m.add(r, match, d == f.current)
		}
	}
	if m.Start == "" && len(m.To) == 0 {
		if firstErr == nil && f.current == nil && len(f.versions) > 0 {
			firstErr = errors.New("the process is retired, and starts no instances")
		}
		return nil, unroutable(firstErr)
	}
	// A listener with the message's own key goes before one that takes any.
	slices.SortStableFunc(m.To, func(a, b store.Address) int { return min(len(b.Key), 1) - min(len(a.Key), 1) })
	return m, nil
}

func unroutable(cause error) error {
	if cause == nil {
		return fmt.Errorf("%w: no deployed process takes it", ErrUnroutable)
	}
	// Only the text is kept: a fault of Match is not one that the process raised.
	return fmt.Errorf("%w: %s", ErrUnroutable, cause.Error())
}

func (e *Engine) match(r *vm.Route, content *value.Message) (match vm.Match, err error) {
	defer e.rescue(&err, "matching a message")
	return r.Match(content)
}

func (m *message) add(r *vm.Route, match vm.Match, current bool) {
	m.toAll = m.toAll || r.ToAll
	for _, key := range match.Keys {
		to := store.Address{Route: r.ID, Key: key}
		if (key != "" || !r.Starts) && !slices.Contains(m.To, to) {
			m.To = append(m.To, to)
		}
	}
	if r.Starts && current && m.Start == "" {
		m.Start = r.ID
	}
	if m.Start == "" {
		return
	}
	for _, claim := range match.Claims {
		if !slices.Contains(m.Claims, claim) {
			m.Claims = append(m.Claims, claim)
		}
	}
}

// stamp gives a message that has just arrived its place in line. If it awaits a
// reply, its id names the request too.
func (e *Engine) stamp(m *message, wantsReply bool) error {
	id, err := e.ids.take()
	if err != nil {
		return e.backends[0].failed("reserve ids", err)
	}
	m.ID, m.Arrived = id, e.arrivals.at(e.now())
	m.Expires = m.Arrived.Add(e.options.InboxTTL)
	switch {
	case !wantsReply:
	case m.receipt != nil:
		m.Request = receiptRequest + m.receipt.Key
	default:
		m.Request = strconv.FormatInt(int64(id), 10)
		if n := e.backends[0].node; n != nil {
			m.Request += n.suffix
		}
	}
	return nil
}

// delivery offers m to an instance of p, by p's own routes.
func (m *message) delivery(p *vm.Program) *vm.Delivery {
	d := &vm.Delivery{Message: m.content, Request: m.Request, At: m.Arrived, Trace: m.trace}
	for _, to := range m.To {
		if r := p.Route(to.Route); r != nil {
			d.To = append(d.To, vm.Address{Route: r, Key: to.Key})
		}
	}
	return d
}

// consume adds to c that an instance has taken m.
func (m *message) consume(c *store.Change) {
	if m.fromInbox() {
		c.Consume = append(c.Consume, m.ID)
	}
	m.sign(c)
}

// post adds to c that m waits in the inbox of a process.
func (m *message) post(c *store.Change, p store.ProcessID) {
	if !m.fromInbox() && !m.fleeting {
		stored := m.Message
		stored.Process, stored.Body = p, m.encode()
		c.Post = append(c.Post, stored)
	}
	m.sign(c)
}

func (m *message) sign(c *store.Change) {
	if m.receipt != nil {
		c.Receipts = append(c.Receipts, *m.receipt)
	}
	if m.alias != nil {
		c.Receipts = append(c.Receipts, *m.alias)
	}
}

// contentFormat is the version of the stored format of messages and replies.
const contentFormat = 1

func encodeContent(m *value.Message, f *value.Fault) []byte { return contentEncoder(m, f).Buf }

func contentEncoder(m *value.Message, f *value.Fault) *tree.Encoder {
	e := &tree.Encoder{}
	e.Uint(contentFormat)
	value.Of(m).Encode(e)
	f.Encode(e)
	return e
}

func decodeContent(data []byte) (*value.Message, *value.Fault, error) {
	d := tree.Decoder{Reader: pack.NewReader(data)}
	m, f := readContent(&d)
	return m, f, d.Err()
}

func readContent(d *tree.Decoder) (*value.Message, *value.Fault) {
	if d.Uint() != contentFormat {
		d.Fail(errors.New("it is in a format that this release cannot read"))
	}
	return value.Decode(d).Message(), value.DecodeFault(d)
}

// encode returns the Body of a message in the inbox: its content, and then its
// trace context if it has one.
func (m *message) encode() []byte {
	e := contentEncoder(m.content, nil)
	if m.trace != "" {
		e.String(string(m.trace))
	}
	return e.Buf
}

func decodeMessage(stored store.Message) (*message, error) {
	m, d := &message{Message: stored}, tree.Decoder{Reader: pack.NewReader(stored.Body)}
	if m.content, _ = readContent(&d); d.Err() == nil && d.More() {
		m.trace = trace.Context(d.String())
	}
	return m, d.Err()
}
