package memory

import (
	"context"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
)

type receipt struct {
	store.Receipt
	instance store.ID // that replied
	slot     slot     // in Store.receiptExpiries
}

func (s *Store) applyReceipts(c *store.Change) {
	for _, given := range c.Receipts {
		if len(s.receipts) == config.MemoryReceipts {
			s.forget(s.receiptExpiries[0].item)
		}
		r := &receipt{Receipt: given}
		s.receipts[r.Key] = r
		s.receiptExpiries.set(r, &r.slot, r.Expires)
	}
	for _, reply := range c.Replies {
		if r := s.receipts[reply.Receipt]; r != nil {
			r.Reply, r.instance = reply.Data, reply.From
		}
	}
}

func (s *Store) forget(r *receipt) {
	delete(s.receipts, r.Key)
	s.receiptExpiries.set(r, &r.slot, time.Time{})
}

// Receipt implements [store.Inbox].
func (s *Store) Receipt(_ context.Context, key string) (store.Receipt, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := s.receipts[key]; r != nil {
		return r.Receipt, nil
	}
	return store.Receipt{}, store.ErrNotFound
}

// Purge implements [store.Inbox].
func (s *Store) Purge(_ context.Context, now time.Time, limit int) (n int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; n < limit && len(s.receiptExpiries) > 0 && !s.receiptExpiries[0].at.After(now); n++ {
		s.forget(s.receiptExpiries[0].item)
	}
	return n, nil
}
