package bus

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/host/artifact"
)

// bucket is the object store of artifacts, each named by its SHA-256 in hex.
const bucket = "tutti-artifacts"

// transferLimit is how long one artifact may take, which for an executable on a slow link is long.
const transferLimit = 10 * time.Minute

func (b *Bus) objects(ctx context.Context) (jetstream.ObjectStore, error) {
	js, err := jetstream.New(b.conn)
	if err != nil {
		return nil, err
	}
	store, err := js.ObjectStore(ctx, bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		c := jetstream.ObjectStoreConfig{Bucket: bucket, TTL: config.ArtifactTTL}
		if b.stop != nil {
			c.Storage = jetstream.MemoryStorage
		}
		store, err = js.CreateOrUpdateObjectStore(ctx, c)
	}
	if err != nil {
		return nil, fmt.Errorf("hosts need the object store of a NATS server with JetStream: %w", err)
	}
	return store, nil
}

// CheckStore reports whether artifacts can travel.
func (b *Bus) CheckStore(ctx context.Context) error {
	_, err := b.objects(ctx)
	return err
}

// Offer implements [transport.Coordinator].
func (b *Bus) Offer(ctx context.Context, data []byte) error {
	return b.Upload(ctx, sha256.Sum256(data), bytes.NewReader(data))
}

// Upload stores an artifact, unless it is there and will stay for a while.
func (b *Bus) Upload(ctx context.Context, d artifact.Digest, content io.Reader) error {
	b.uploading.Lock()
	defer b.uploading.Unlock()
	ctx, cancel := context.WithTimeout(ctx, transferLimit)
	defer cancel()
	store, err := b.objects(ctx)
	if err != nil {
		return err
	}
	if info, err := store.GetInfo(ctx, d.String()); err == nil && time.Since(info.ModTime) < config.ArtifactTTL/2 {
		if stored, _ := jetstream.DecodeObjectDigest(info.Digest); bytes.Equal(stored, d[:]) {
			return nil
		}
	}
	_, err = store.Put(ctx, jetstream.ObjectMeta{Name: d.String()}, content)
	return err
}

// Download puts an artifact in a cache, if it is what its digest says.
func (b *Bus) Download(ctx context.Context, d artifact.Digest, cache *artifact.Cache) error {
	ctx, cancel := context.WithTimeout(ctx, transferLimit)
	defer cancel()
	store, err := b.objects(ctx)
	if err != nil {
		return err
	}
	object, err := store.Get(ctx, d.String())
	if err != nil {
		return fmt.Errorf("artifact %s: %w", d, err)
	}
	defer object.Close()
	return cache.Put(d, object)
}
