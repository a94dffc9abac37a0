package listener_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tutti/tutti/event"
)

func (r *rig) file(name string) string {
	r.Helper()
	data, err := os.ReadFile(filepath.Join(r.dir, name))
	r.check(err)
	return string(data)
}

func (r *rig) wantEvents(got []event.Event) {
	r.Helper()
	if want := r.events(); len(want) == 0 || !reflect.DeepEqual(got, want) {
		r.Fatalf("events:\n got %+v\nwant %+v", got, want)
	}
}

const toFile = "listeners: [{type: file, path: events.jsonl}]\n"

func TestFileHasEveryEventAcrossARotation(t *testing.T) {
	r := newRig(t)
	r.start(toFile + "events: {level: variables}")
	r.send("two\nlines &lt;é>")
	r.awaitDelivered(len(r.events()))
	r.check(os.Rename(filepath.Join(r.dir, "events.jsonl"), filepath.Join(r.dir, "old.jsonl")))
	r.send("fail")
	r.awaitDelivered(len(r.events()))

	var got []event.Event
	for line := range strings.Lines(r.file("old.jsonl") + r.file("events.jsonl")) {
		var e event.Event
		r.check(json.Unmarshal([]byte(line), &e))
		got = append(got, e)
	}
	r.wantEvents(got)
}

func TestFileCutsATornLine(t *testing.T) {
	const whole = `{"id":"1"}` + "\n"
	for before, want := range map[string]string{
		whole:         whole,
		whole + `{"i`: whole,
		`{"id":"1`:    "",
		whole + `{"id":"` + strings.Repeat("x", 10_000): whole,
		"someone's notes": "someone's notes\n",
	} {
		r := newRig(t)
		r.check(os.WriteFile(filepath.Join(r.dir, "events.jsonl"), []byte(before), 0o600))
		r.start(toFile)
		equal(t, "the file", r.file("events.jsonl"), want)
	}
}
