// Package pack writes and reads the scalars that stored state is made of, as
// MessagePack.
//
// It has no schema: a reader must ask for what the writer wrote, in order.
// Corrupt data gives an error; it must never cause a panic, nor an allocation
// larger than the data.
package pack

import (
	"fmt"
	"slices"

	"github.com/tinylib/msgp/msgp"
)

// Writer appends values to Buf. The zero Writer is ready to use.
type Writer struct{ Buf []byte }

// Uint writes an unsigned integer, or a count for [Reader.Len].
func (w *Writer) Uint(v uint64) { w.Buf = msgp.AppendUint64(w.Buf, v) }

// Int writes a signed integer.
func (w *Writer) Int(v int64) { w.Buf = msgp.AppendInt64(w.Buf, v) }

// Float writes a number with all its bits.
func (w *Writer) Float(v float64) { w.Buf = msgp.AppendFloat64(w.Buf, v) }

// Bool writes a truth value.
func (w *Writer) Bool(v bool) { w.Buf = msgp.AppendBool(w.Buf, v) }

// String writes a string.
func (w *Writer) String(v string) { w.Buf = msgp.AppendString(w.Buf, v) }

// Bytes writes a byte string.
func (w *Writer) Bytes(v []byte) { w.Buf = msgp.AppendBytes(w.Buf, v) }

// Reader reads what a [Writer] wrote. After its first error every read gives
// the zero value, so a caller need only check [Reader.Err] at the end.
type Reader struct {
	rest []byte
	err  error
}

// NewReader returns a reader of data. Only [Reader.View] returns what refers to data.
func NewReader(data []byte) *Reader { return &Reader{rest: data} }

// Err returns the first error, or nil.
func (r *Reader) Err() error { return r.err }

// Fail stops the reader with err, unless err is nil or it has stopped already.
func (r *Reader) Fail(err error) {
	if r.err == nil && err != nil {
		r.rest, r.err = nil, err
	}
}

// More reports whether there is anything left to read.
func (r *Reader) More() bool { return len(r.rest) > 0 }

// Uint reads an unsigned integer.
func (r *Reader) Uint() uint64 { return read(r, msgp.ReadUint64Bytes) }

// Int reads a signed integer.
func (r *Reader) Int() int64 { return read(r, msgp.ReadInt64Bytes) }

// Float reads a number.
func (r *Reader) Float() float64 { return read(r, msgp.ReadFloat64Bytes) }

// Bool reads a truth value.
func (r *Reader) Bool() bool { return read(r, msgp.ReadBoolBytes) }

// String reads a string.
func (r *Reader) String() string { return read(r, msgp.ReadStringBytes) }

// Bytes reads a byte string, which is nil if it is empty.
func (r *Reader) Bytes() []byte { return append([]byte(nil), read(r, msgp.ReadBytesZC)...) }

// View is Bytes with no copy: what it returns is part of the reader's data.
func (r *Reader) View() []byte { return slices.Clip(read(r, msgp.ReadBytesZC)) }

// Len reads a count of items that each take at least a byte. It fails if that
// many cannot follow, so the count is safe to allocate by.
func (r *Reader) Len() int {
	n := r.Uint()
	if n > uint64(len(r.rest)) {
		r.Fail(fmt.Errorf("corrupt data: a count of %d with %d bytes left", n, len(r.rest)))
		return 0
	}
	return int(n)
}

func read[T any](r *Reader, next func([]byte) (T, []byte, error)) (zero T) {
	if r.err != nil {
		return zero
	}
	v, rest, err := next(r.rest)
	if err != nil {
		r.Fail(fmt.Errorf("corrupt data: %w", err))
		return zero
	}
	r.rest = rest
	return v
}
