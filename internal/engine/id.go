package engine

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tutti/tutti/internal/store"
)

// idBlock is how many ids are reserved at once, at the cost of a commit.
const idBlock = 1 << 16

// idSource gives out ids that no engine on the store has used or will use.
type idSource struct {
	store store.Store

	mu        sync.Mutex
	next, end store.ID
}

func (s *idSource) take() (store.ID, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == s.end {
		first, err := s.store.Reserve(context.Background(), idBlock)
		if err != nil {
			return 0, err
		}
		s.next, s.end = first, first+idBlock
	}
	s.next++
	return s.next - 1, nil
}

func newToken() int64 {
	var b [8]byte
	rand.Read(b[:])
	return int64(binary.BigEndian.Uint64(b[:]))
}

// publicID names an instance by its row, and by a token that cannot be guessed.
func publicID(id store.ID, token int64) string {
	var raw [8]byte
	binary.BigEndian.PutUint64(raw[:], uint64(token))
	text := strconv.AppendInt(make([]byte, 0, 40), int64(id), 10)
	return string(hex.AppendEncode(append(text, '-'), raw[:]))
}

// rowOf returns the row that a public id names, without checking its token.
func rowOf(public string) (store.ID, bool) {
	row, _, _ := strings.Cut(public, "-")
	id, err := strconv.ParseInt(row, 10, 64)
	return store.ID(id), err == nil
}

// arrivalClock never goes back, so that setting the system's clock does not
// reorder the inbox.
type arrivalClock struct{ last atomic.Int64 }

func (c *arrivalClock) at(t time.Time) time.Time {
	now := t.UnixMicro()
	for {
		last := c.last.Load()
		if now <= last || c.last.CompareAndSwap(last, now) {
			return time.UnixMicro(max(now, last))
		}
	}
}
