package pack_test

import (
	"bytes"
	"errors"
	"math"
	"testing"

	"github.com/tutti/tutti/internal/pack"
)

func sample() []byte {
	var w pack.Writer
	w.Uint(math.MaxUint64)
	w.Int(math.MinInt64)
	w.Float(math.Copysign(0, -1))
	w.Bool(true)
	w.String("é\x00")
	w.Uint(2)
	w.Bytes([]byte{1, 2})
	return w.Buf
}

func readSample(r *pack.Reader) bool {
	return r.Uint() == math.MaxUint64 && r.Int() == math.MinInt64 && math.Signbit(r.Float()) &&
		r.Bool() && r.String() == "é\x00" && r.Len() == 2 && bytes.Equal(r.Bytes(), []byte{1, 2})
}

func TestRoundTrip(t *testing.T) {
	r := pack.NewReader(sample())
	if !r.More() || !readSample(r) || r.More() || r.Err() != nil {
		t.Errorf("the values did not come back: %v", r.Err())
	}
}

func TestEveryTruncationFails(t *testing.T) {
	data := sample()
	for n := range data {
		if r := pack.NewReader(data[:n]); readSample(r) || r.Err() == nil {
			t.Errorf("%d of %d bytes gave no error", n, len(data))
		}
	}
}

func TestFirstErrorSticks(t *testing.T) {
	first := errors.New("first")
	r := pack.NewReader(sample())
	r.Fail(nil)
	r.Fail(first)
	r.Fail(errors.New("second"))
	if got := r.Uint(); got != 0 || r.More() || !errors.Is(r.Err(), first) {
		t.Errorf("after a failure: read %d, error %v", got, r.Err())
	}
}

func TestBytesAreCopied(t *testing.T) {
	var w pack.Writer
	w.Bytes([]byte("kept"))
	got := pack.NewReader(w.Buf).Bytes()
	clear(w.Buf)
	if string(got) != "kept" {
		t.Errorf("got %q", got)
	}
}

func FuzzReader(f *testing.F) {
	f.Add(sample())
	f.Add([]byte("\xdb\xff\xff\xff\xff"))
	f.Add([]byte("\xce\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		readSample(pack.NewReader(data))
		n := max(pack.NewReader(data).Len(), len(pack.NewReader(data).String()), len(pack.NewReader(data).Bytes()))
		if n > len(data) {
			t.Errorf("%d bytes gave a length of %d", len(data), n)
		}
	})
}
