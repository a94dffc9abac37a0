package cli

import (
	"bytes"
	"errors"
	"testing"

	"github.com/tutti/tutti/event"
)

// FuzzReadStream checks that a stream is never taken for whole without its end, and
// that no event comes of a line that was cut.
func FuzzReadStream(f *testing.F) {
	f.Add([]byte("id: 0~0~\n\ndata: {\"seq\":1}\r\n\r\nevent: end\ndata: {}\n\n"))
	f.Add([]byte("data: {\"seq\":1}"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		events := 0
		err := readStream(bytes.NewReader(stream), func(string) {}, func(*event.Event) error { events++; return nil })
		if err == nil || errors.Is(err, errOver) && !bytes.Contains(stream, []byte("event")) || events > bytes.Count(stream, []byte("\n")) {
			t.Errorf("%d events, and then %v", events, err)
		}
	})
}
