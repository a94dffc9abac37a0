package engine

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

// receiptRequest begins the id of a request whose reply is to be kept. The key
// of its receipt follows.
const receiptRequest = "r"

// digestSize is that of a message's digest. In the receipt of its other id, and in
// those of its copies at a shared endpoint, the key of the receipt that has its reply follows.
const digestSize = 16

// splitDigest returns the digest in r, and the key that follows it or "".
func splitDigest(r *store.Receipt) (digest []byte, replyKey string) {
	n := min(len(r.Digest), digestSize)
	return r.Digest[:n], string(r.Digest[n:])
}

// giveReceipts gives a message that has an id its receipt, and an alias if it has two.
// A key has no colon, and so is never that of a local call.
func (e *Engine) giveReceipts(m *message, f family, caller string, in Inbound) {
	key := func(id string) string {
		sum := sha256.Sum256([]byte(f.versions[0].name + "\x00" + in.Routes[0].ID + "\x00" + caller + id))
		return base64.RawURLEncoding.EncodeToString(sum[:18])
	}
	r := &store.Receipt{Key: key(in.ID), Digest: digest(in.Message), Expires: e.now().Add(e.options.DuplicateTTL)}
	if m.receipt = r; in.OtherID != "" && in.OtherID != in.ID {
		m.alias = &store.Receipt{Key: key(in.OtherID), Digest: slices.Concat(r.Digest, []byte(r.Key)), Expires: r.Expires}
	}
}

// copyOf has the receipts of m lead to that of the message that is answered.
func (m *message) copyOf(answered *store.Receipt) {
	for _, r := range [...]*store.Receipt{m.receipt, m.alias} {
		if r != nil {
			r.Digest, r.Expires = slices.Concat(answered.Digest, []byte(answered.Key)), answered.Expires
		}
	}
}

// repeatOf makes m a repeat of the message whose receipt has a key.
func (m *message) repeatOf(key string) {
	m.receipt.Key, m.alias, m.repeat = key, nil, true
}

// asRepeat puts off the refusal of a message that cannot be routed, as it may repeat
// one that was taken before its process was retired. Any other error stands.
func asRepeat(f family, content *value.Message, err error) (*message, error) {
	if !errors.Is(err, ErrUnroutable) || len(f.versions) == 0 {
		return nil, err
	}
	return &message{content: content, refusal: err}, nil
}

// repeats says that a message has an id of an earlier one, whose receipt has this key.
type repeats string

func (repeats) Error() string { return "the message repeats an earlier one" }

// digest leaves out headers, which may differ between attempts.
func digest(m *value.Message) []byte {
	var text []byte
	for _, part := range m.Parts {
		if n := part.Element(); n != nil {
			text = tree.Append(text, n, nil)
		} else {
			text = append(text, part.Text()...)
		}
		text = append(text, 0)
	}
	sum := sha256.Sum256(text)
	return sum[:digestSize]
}

func (m *message) hasDigest(digest []byte) bool {
	own, _ := splitDigest(m.receipt)
	return bytes.Equal(own, digest)
}

// repeated reports whether m was accepted before. If it was answered too, the
// reply goes to its callers.
func (e *Engine) repeated(f family, m *message) (bool, error) {
	if m.receipt == nil {
		return false, nil
	}
	for _, asked := range e.backends {
		if !m.repeat && !slices.ContainsFunc(f.versions, func(d *deployment) bool { return d.backend == asked }) {
			continue
		}
		r, err := asked.receipt(m.receipt.Key, m.Request != "")
		if r == nil && err == nil && m.alias != nil {
			r, err = asked.receipt(m.alias.Key, false)
		}
		if err != nil {
			return false, err
		}
		if r == nil {
			continue
		}
		digest, replyKey := splitDigest(r)
		switch {
		case replyKey != "", r.Key != m.receipt.Key: // Even its own may have been committed since it was missed.
			return false, repeats(cmp.Or(replyKey, r.Key))
		case !m.hasDigest(digest):
			return false, ErrReusedID
		case r.Reply == nil:
			return true, nil
		}
		content, fault, err := decodeContent(r.Reply)
		if err != nil {
			return false, asked.failed("read a reply", err)
		}
		e.callers.reply([]vm.Reply{{Request: m.Request, Message: content, Fault: fault}})
		return true, nil
	}
	return m.repeat, nil
}

// earlierReceipt returns the receipt of a message that had either id of m, or nil.
func (e *Engine) earlierReceipt(m *message) (r *store.Receipt, err error) {
	for _, own := range [...]*store.Receipt{m.receipt, m.alias} {
		if own != nil && r == nil && err == nil {
			r, err = e.findReceipt(own.Key)
		}
	}
	return r, err
}

// findReceipt returns the receipt with a key from whichever store has it, or nil.
func (e *Engine) findReceipt(key string) (*store.Receipt, error) {
	for _, b := range e.backends {
		if r, err := b.receipt(key, false); r != nil || err != nil {
			return r, err
		}
	}
	return nil, nil
}

// receipt returns the one with a key, or nil. In a cluster, its reply will
// then be sent to this node too if it is awaited.
func (b *backend) receipt(key string, awaited bool) (*store.Receipt, error) {
	read := b.store.Receipt
	if b.node != nil && awaited {
		read = b.node.Await
	}
	r, err := read(context.Background(), key)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil, nil
	case err != nil:
		return nil, b.failed("read a receipt", err)
	}
	return new(r), nil
}

// keepReplies adds to c the replies that a repeated message would ask for.
func keepReplies(c *store.Change, replies []vm.Reply) {
	for _, r := range replies {
		if key, ok := strings.CutPrefix(r.Request, receiptRequest); ok {
			c.Replies = append(c.Replies, store.Reply{Receipt: key, Data: encodeContent(r.Message, r.Fault), From: c.Step.New.ID})
		}
	}
}

func (e *Engine) purgeReceipts(b *backend) {
	for pause(e.ctx, config.Poll) {
		for more := true; more && e.ctx.Err() == nil; {
			n, err := b.store.Purge(context.Background(), e.now(), config.SweepBatch)
			if err != nil {
				_ = b.failed("purge receipts", err) // The next pass tries again.
			}
			more = n == config.SweepBatch
		}
	}
}
