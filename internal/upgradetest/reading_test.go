package upgradetest

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/operator"
)

// A reading is what a release shows of a store: each value in the JSON that the
// API sends, by its path. A later release may show more, but nothing else.
type reading map[string]string

func readingFile(folder, kind string) string { return filepath.Join(folder, kind+".json.gz") }

// read uses an engine that is not started, so that no instance moves.
func read(t *testing.T, db database) reading {
	ctx, all := t.Context(), operator.Paging{Limit: 10_000}
	data, err := db.open(ctx)
	check(t, err)
	a := app.New(app.Options{Store: data, Logger: slog.New(slog.DiscardHandler)})
	defer func() { check(t, errors.Join(a.Close(context.Background()), data.Close())) }()
	o, r := operator.New(a.Engine()), reading{}

	instances, err := o.List(ctx, operator.Filter{}, all)
	check(t, err)
	for _, in := range instances.Items {
		d, err := o.Describe(ctx, in.ID)
		check(t, err)
		if d.Note != "" {
			t.Errorf("instance %s is not described in full: %s", in.ID, d.Note)
		}
		for _, x := range d.Executions {
			for i := range x.Waiting {
				x.Waiting[i].For = "" // It is prose, which a release may improve.
			}
		}
		r.add(t, in.ID, encode(t, d))

		events, err := o.Events(ctx, in.ID, false, all)
		check(t, err)
		for i := range events.Items {
			events.Items[i].Engine = "" // It names the machine that reads.
		}
		r.add(t, in.ID+"/events", encode(t, events.Items))
	}
	messages, err := o.Undelivered(ctx, "", all)
	check(t, err)
	for _, m := range messages.Items {
		m, err = o.Message(ctx, m.ID)
		check(t, err)
		r.add(t, "undelivered/"+m.ID, encode(t, m))
	}
	return r
}

func encode[T operator.Description | []event.Event | operator.Message](t *testing.T, v T) json.RawMessage {
	text, err := json.Marshal(v)
	check(t, err)
	return text
}

// add takes a value apart. The length of a list is a value too, so that no item
// can be added.
func (r reading) add(t *testing.T, path string, v json.RawMessage) {
	switch v[0] {
	case '{':
		var fields map[string]json.RawMessage
		check(t, json.Unmarshal(v, &fields))
		for name, field := range fields {
			r.add(t, path+"/"+name, field)
		}
	case '[':
		var items []json.RawMessage
		check(t, json.Unmarshal(v, &items))
		r[path] = fmt.Sprint(len(items), " items")
		for i, item := range items {
			r.add(t, fmt.Sprint(path, "/", i), item)
		}
	default:
		r[path] = string(v)
	}
}

func (r reading) save(t *testing.T, file string) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	check(t, errors.Join(json.NewEncoder(w).Encode(r), w.Close()))
	check(t, os.WriteFile(file, packed.Bytes(), 0o666))
}

// compare fails for each value of a saved reading that r lacks or has otherwise.
func (r reading) compare(t *testing.T, file string) {
	packed, err := os.ReadFile(file)
	check(t, err)
	text, err := gzip.NewReader(bytes.NewReader(packed))
	check(t, err)
	var released reading
	check(t, json.NewDecoder(text).Decode(&released))
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(released)), func(path string) bool { return r[path] == released[path] })
	for _, path := range changed[:min(len(changed), 10)] {
		t.Errorf("%s: got %.200s, but the release read %.200s", path, cmp.Or(r[path], "nothing"), released[path])
	}
	if len(changed) > 0 {
		t.Errorf("%d of the %d values in %s have changed", len(changed), len(released), file)
	}
}
