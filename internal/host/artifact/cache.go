// Package artifact keeps and vouches for what travels to hosts by its SHA-256:
// executables, and the archives of processes.
//
// Nothing leaves a [Cache] unchecked against its digest, so neither a damaged disk
// nor a tampered object store can change what a host runs.
package artifact

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/config"
)

// ErrDamaged says that content is not what its digest says.
var ErrDamaged = errors.New("it is damaged: its content does not match its SHA-256")

// Digest is a SHA-256. As text it is in hex.
type Digest [sha256.Size]byte

func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// MarshalText implements [encoding.TextMarshaler].
func (d Digest) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Digest) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(d)) {
		return fmt.Errorf("%.80q is not a SHA-256", text)
	}
	_, err := hex.Decode(d[:], text)
	return err
}

// Sum returns the digest of all that r gives.
func Sum(r io.Reader) (Digest, error) {
	h := sha256.New()
	_, err := io.Copy(h, r)
	return Digest(h.Sum(nil)), err
}

// SumFile returns the digest of a file.
func SumFile(name string) (Digest, error) {
	f, err := os.Open(name)
	if err != nil {
		return Digest{}, err
	}
	defer f.Close()
	return Sum(f)
}

// Cache is a folder of artifacts, from which the least recently used go when it
// would pass its limit. A daemon and its workers share one; it is part of their protocol.
type Cache struct {
	Folder string `json:"folder"`
	// Limit is in bytes.
	Limit int64 `json:"limit"`
}

const partialPattern = "*.partial"

// Open makes the folder, and clears it of what was left half written.
func (c *Cache) Open() error {
	if err := os.MkdirAll(c.Folder, 0o700); err != nil {
		return err
	}
	partial, err := fs.Glob(os.DirFS(c.Folder), partialPattern)
	for _, name := range partial {
		err = errors.Join(err, os.Remove(filepath.Join(c.Folder, name)))
	}
	return err
}

// Path returns the file of an artifact, having checked it. A damaged one is removed.
func (c *Cache) Path(d Digest) (string, error) {
	name := filepath.Join(c.Folder, d.String())
	sum, err := SumFile(name)
	if err != nil {
		return "", err
	}
	if sum != d {
		return "", errors.Join(fmt.Errorf("the cached artifact %s: %w", d, ErrDamaged), os.Remove(name))
	}
	return name, os.Chtimes(name, time.Time{}, time.Now())
}

// Read returns an artifact.
func (c *Cache) Read(d Digest) ([]byte, error) {
	name, err := c.Path(d)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(name)
}

// Put keeps content under its digest, whole or not at all.
func (c *Cache) Put(d Digest, content io.Reader) error {
	f, err := os.CreateTemp(c.Folder, partialPattern)
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	limited := &io.LimitedReader{R: content, N: c.Limit + 1}
	sum, err := Sum(io.TeeReader(limited, f))
	switch err = errors.Join(err, f.Chmod(0o700), f.Close()); {
	case err != nil:
	case limited.N == 0:
		err = fmt.Errorf("it is larger than the whole cache, of %v (--cache-size)", config.Size(c.Limit))
	case sum != d:
		err = ErrDamaged
	default:
		c.shrink(limited.N - 1)
		err = os.Rename(f.Name(), filepath.Join(c.Folder, d.String()))
	}
	if err != nil {
		return fmt.Errorf("artifact %s: %w", d, err)
	}
	return nil
}

// shrink keeps the latest artifacts that fit in so many bytes.
func (c *Cache) shrink(room int64) {
	for _, a := range c.entries() {
		if room -= a.Size(); room < 0 {
			_ = os.Remove(filepath.Join(c.Folder, a.Name())) // Another process may have.
		}
	}
}

// List returns what the cache holds, the latest used first.
func (c *Cache) List() []Digest {
	var digests []Digest
	for _, a := range c.entries() {
		digests = append(digests, a.digest)
	}
	return digests
}

type entry struct {
	fs.FileInfo
	digest Digest
}

func (c *Cache) entries() (entries []entry) {
	files, _ := os.ReadDir(c.Folder) // A folder that cannot be read holds nothing of use.
	for _, f := range files {
		var d Digest
		if info, err := f.Info(); err == nil && d.UnmarshalText([]byte(f.Name())) == nil {
			entries = append(entries, entry{info, d})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return b.ModTime().Compare(a.ModTime()) })
	return entries
}
