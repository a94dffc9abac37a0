package auth

import (
	"crypto/sha1"
	"crypto/subtle"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/tutti/tutti/internal/config"
)

// Digest is a password as the UsernameToken Profile 1.1 §3.1 hides it.
type Digest struct {
	User string
	// Sum is SHA-1(Nonce + Created + password).
	Sum, Nonce []byte
	Created    string
}

// ByDigest returns the caller who made a digest. It must be fresh, and is good
// for one request.
func (u *Users) ByDigest(d Digest) Caller {
	created, err := time.Parse(time.RFC3339, d.Created)
	switch {
	case len(d.Nonce) == 0 || err != nil:
		return Unknown("a password digest needs a Nonce, and a Created time with its zone")
	case time.Since(created).Abs() > config.DigestAge:
		return Unknown(fmt.Sprintf("the UsernameToken's Created time is off by more than the limit of %v", config.DigestAge))
	}
	password := u.passwords[d.User]
	sum := sha1.Sum(slices.Concat(d.Nonce, []byte(d.Created), []byte(password.Reveal())))
	if subtle.ConstantTimeCompare(sum[:], d.Sum) != 1 || !password.IsSet() {
		return Unknown(wrong)
	}
	if refusal := u.used.add(sum, created); refusal != nil {
		return Caller{refusal: refusal}
	}
	return Caller{user: d.User}
}

// digests remembers the right digests for as long as they are fresh.
type digests struct {
	limit int

	mu sync.Mutex
	// byMinute goes by when they were created, so that they go in bulk.
	byMinute map[time.Time]map[[sha1.Size]byte]struct{}
}

func (ds *digests) add(sum [sha1.Size]byte, created time.Time) *Refusal {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	maps.DeleteFunc(ds.byMinute, func(minute time.Time, _ map[[sha1.Size]byte]struct{}) bool {
		return time.Since(minute) > config.DigestAge+2*time.Minute
	})
	count := 0
	for _, sums := range ds.byMinute {
		count += len(sums)
	}
	minute := created.UTC().Truncate(time.Minute)
	if _, used := ds.byMinute[minute][sum]; used {
		return &Refusal{http.StatusUnauthorized, "the UsernameToken was used before; each request needs a new Nonce"}
	}
	if count >= ds.limit {
		return &Refusal{http.StatusServiceUnavailable, fmt.Sprintf("the engine is at its limit of %d remembered password digests", ds.limit)}
	}
	if ds.byMinute == nil {
		ds.byMinute = map[time.Time]map[[sha1.Size]byte]struct{}{}
	}
	if ds.byMinute[minute] == nil {
		ds.byMinute[minute] = map[[sha1.Size]byte]struct{}{}
	}
	ds.byMinute[minute][sum] = struct{}{}
	return nil
}
