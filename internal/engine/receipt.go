package engine

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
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

// newReceipt returns the receipt for a message that has an id. Its key has no
// colon, and so is never that of a local call.
func (e *Engine) newReceipt(f family, in Inbound) *store.Receipt {
	sum := sha256.Sum256([]byte(f.versions[0].name + "\x00" + in.Routes[0].ID + "\x00" + in.ID))
	return &store.Receipt{
		Key:     base64.RawURLEncoding.EncodeToString(sum[:18]),
		Digest:  digest(in.Message),
		Expires: e.now().Add(e.options.DuplicateTTL),
	}
}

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
	return sum[:16]
}

// repeated reports whether m was accepted before. If it was answered too, the
// reply goes to its callers.
func (e *Engine) repeated(f family, m *message) (bool, error) {
	if m.receipt == nil {
		return false, nil
	}
	var asked *backend
	for _, d := range f.versions {
		if d.backend == asked {
			continue
		}
		asked = d.backend
		r, err := asked.receipt(m)
		switch {
		case errors.Is(err, store.ErrNotFound):
			continue
		case err != nil:
			return false, asked.failed("read a receipt", err)
		case !bytes.Equal(r.Digest, m.receipt.Digest):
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
	return false, nil
}

// receipt reads that of m. In a cluster, the reply will then be sent here too.
func (b *backend) receipt(m *message) (store.Receipt, error) {
	if b.node != nil && m.Request != "" {
		return b.node.Await(context.Background(), m.receipt.Key)
	}
	return b.store.Receipt(context.Background(), m.receipt.Key)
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
