package vm

import (
	"fmt"

	"github.com/tutti/tutti/internal/pack"
	"github.com/tutti/tutti/internal/xml/tree"
)

// A blob is a large piece of a value, stored as a chunk of its own. Pieces are
// immutable, so one that is stored already is known by its address and is never
// written again, and it is deleted when nothing stored refers to it.
type blob struct {
	id    uint64
	piece tree.Piece
	refs  int
	inner []*blob
}

type blobs struct {
	next    uint64 // above the number of any that is stored
	byPiece map[tree.Piece]*blob
}

// Chunk ids are even for pages and odd for blobs.
func pageChunk(number int) uint64 { return uint64(number) * 2 }
func blobChunk(n uint64) uint64   { return n*2 + 1 }

func (bs *blobs) add(b *blob) {
	if bs.byPiece == nil {
		bs.byPiece = map[tree.Piece]*blob{}
	}
	bs.byPiece[b.piece] = b
}

// detacher returns the hook by which an encoder stores large pieces. It lists
// in refs the blobs that the encoder's record refers to.
func (bs *blobs) detacher(out *Snapshot, refs *[]*blob) func(tree.Piece) uint64 {
	return func(p tree.Piece) uint64 {
		b := bs.byPiece[p]
		if b == nil {
			b = &blob{id: blobChunk(bs.next), piece: p}
			bs.next++
			bs.add(b)
			e := tree.Encoder{Detach: bs.detacher(out, &b.inner)}
			e.Piece(p)
			out.Put = append(out.Put, Chunk{b.id, e.Buf})
		}
		b.refs++
		*refs = append(*refs, b)
		return b.id
	}
}

// drop undoes references, and deletes what was referred to by nothing else.
func (bs *blobs) drop(out *Snapshot, refs []*blob) {
	for _, b := range refs {
		if b.refs--; b.refs == 0 {
			delete(bs.byPiece, b.piece)
			out.Delete = append(out.Delete, b.id)
			bs.drop(out, b.inner)
		}
	}
}

// maxBlobNesting is far beyond what the deepest allowed tree needs.
const maxBlobNesting = 10_000

// blobReader rebuilds the blobs of an instance as its records refer to them.
type blobReader struct {
	*blobs
	chunks  map[uint64][]byte
	loaded  map[uint64]*blob
	nesting int
}

func (r *blobReader) decoder(data []byte, refs *[]*blob) tree.Decoder {
	return tree.Decoder{Reader: pack.NewReader(data), Attach: func(id uint64) (tree.Piece, error) {
		b, err := r.load(id)
		if err != nil {
			return nil, err
		}
		b.refs++
		*refs = append(*refs, b)
		return b.piece, nil
	}}
}

func (r *blobReader) load(id uint64) (*blob, error) {
	if b := r.loaded[id]; b != nil {
		return b, nil
	}
	data, ok := r.chunks[id]
	if !ok || r.nesting > maxBlobNesting {
		return nil, fmt.Errorf("chunk %d is missing", id)
	}
	delete(r.chunks, id) // so that one that contains itself is missing too
	b := &blob{id: id}
	d := r.decoder(data, &b.inner)
	r.nesting++
	b.piece = d.Piece()
	r.nesting--
	if err := d.Err(); err != nil {
		return nil, err
	}
	r.loaded[id] = b
	r.add(b)
	return b, nil
}
