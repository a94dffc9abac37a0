// Package file registers the listener type "file", which appends events to a
// file, or writes them to standard output, as JSON Lines.
//
//	import _ "github.com/tutti/tutti/listener/file"
package file

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/config"
)

func init() { event.Register("file", open) }

type listener struct {
	Path config.Path `yaml:"path,required"`
}

const standardOutput = "-"

func open(setup event.Setup) (event.Listener, error) {
	l := &listener{}
	if err := setup.Decode(l); err != nil {
		return nil, err
	}
	return l, l.write(nil)
}

func (l *listener) Handle(_ context.Context, events []event.Event) error {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for i := range events {
		if err := encoder.Encode(&events[i]); err != nil {
			return err
		}
	}
	return l.write(lines.Bytes())
}

// write opens the file anew each time, so that it can be rotated by renaming it.
func (l *listener) write(lines []byte) (err error) {
	if l.Path == standardOutput {
		_, err := os.Stdout.Write(lines)
		return err
	}
	f, err := os.OpenFile(string(l.Path), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		_, err := f.Write(lines)
		return err
	}
	if err := mend(f, info.Size()); err != nil {
		return err
	}
	if _, err := f.Write(lines); err != nil {
		return err
	}
	return f.Sync()
}

// lineStart is how every line that the listener writes begins.
const lineStart = `{"id":"`

// mend cuts off an event that a crash or a full disk left half written; it will
// be delivered again. Other text with no newline is not ours to cut, and gets one.
func mend(f *os.File, size int64) error {
	start, err := lastLine(f, size)
	if err != nil || start == size {
		return err
	}
	head := make([]byte, min(size-start, int64(len(lineStart))))
	if _, err := f.ReadAt(head, start); err != nil {
		return err
	}
	if string(head) == lineStart[:len(head)] {
		return os.Truncate(f.Name(), start) // Windows will not truncate through a handle that appends.
	}
	_, err = f.WriteString("\n")
	return err
}

// lastLine returns the offset that follows the last newline, or 0.
func lastLine(f *os.File, size int64) (int64, error) {
	block := make([]byte, 4096)
	for end := size; end > 0; {
		start := max(0, end-int64(len(block)))
		n, err := f.ReadAt(block[:end-start], start)
		if err != nil {
			return 0, err
		}
		if i := bytes.LastIndexByte(block[:n], '\n'); i >= 0 {
			return start + int64(i) + 1, nil
		}
		end = start
	}
	return 0, nil
}
