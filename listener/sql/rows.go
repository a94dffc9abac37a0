package sql

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti/tutti/event"
)

// A table gathers the rows that a page of events writes. A row has a value for
// each column, or nil to leave that as it is.
type table struct {
	name string
	// columns begin with those of the primary key, which number keys.
	columns []string
	keys    int

	rows  [][]any
	byKey map[[maxKeys]any][]any
}

const maxKeys = 5

func newTable(name, key, others string) *table {
	return &table{name: name, columns: strings.Fields(key + " " + others), keys: len(strings.Fields(key)), byKey: map[[maxKeys]any][]any{}}
}

// put merges rows of one key, as a statement may not write a row twice.
func (t *table) put(row ...any) {
	var key [maxKeys]any
	copy(key[:], row[:t.keys])
	earlier := t.byKey[key]
	if earlier == nil {
		t.byKey[key], t.rows = row, append(t.rows, row)
	}
	for i := range earlier {
		earlier[i] = cmp.Or(row[i], earlier[i])
	}
}

// rowsAtOnce weighs round trips to PostgreSQL against SQLite's driver, whose
// binding of parameters is quadratic.
const rowsAtOnce = 16

// upserts yields statements and their arguments. A row yields only to a later event.
func (t *table) upserts() iter.Seq2[string, []any] {
	var sets []string
	for _, c := range t.columns[t.keys:] {
		sets = append(sets, fmt.Sprintf("%[1]s = coalesce(excluded.%[1]s, t.%[1]s)", c))
	}
	head := fmt.Sprintf("INSERT INTO %s AS t (%s) VALUES ", t.name, strings.Join(t.columns, ", "))
	tail := fmt.Sprintf(" ON CONFLICT (%s) DO UPDATE SET %s WHERE excluded.seq > t.seq",
		strings.Join(t.columns[:t.keys], ", "), strings.Join(sets, ", "))
	return func(yield func(string, []any) bool) {
		for rows := range slices.Chunk(t.rows, rowsAtOnce) {
			tuples, places := make([]string, len(rows)), make([]string, len(t.columns))
			for i := range rows {
				for j := range places {
					places[j] = "$" + strconv.Itoa(i*len(places)+j+1)
				}
				tuples[i] = "(" + strings.Join(places, ", ") + ")"
			}
			if !yield(head+strings.Join(tuples, ", ")+tail, slices.Concat(rows...)) {
				return
			}
		}
	}
}

// timeLayout sorts as text, and SQLite's date functions read it.
const timeLayout = "2006-01-02T15:04:05.000000Z"

func rowsOf(events []event.Event) []*table {
	instances := newTable("tutti_instances", "instance", "seq process status started ended fault reason")
	activities := newTable("tutti_activities", "instance run",
		"seq process status started ended fault reason parent_run activity_id name kind xpath")
	variables := newTable("tutti_variables", "instance seq usage scope_id var_id", "run changed name type value")
	for i := range events {
		e := &events[i]
		seq, run, at := int64(e.Seq), int64(e.Run), e.Time.UTC().Format(timeLayout)
		for use, values := range e.Variables {
			for _, v := range values {
				variables.put(e.Instance, seq, string(use), v.ScopeID, v.ID, run, at, v.Name, string(v.Type), storable(v.Value))
			}
		}
		status := statusAfter(e.Type)
		var started, ended, parent any
		switch {
		case status == "":
			continue
		case e.Type == event.Started:
			started = at
		case e.Type == event.ActivityStarted:
			started, parent = at, int64(e.ParentRun)
		case e.Type != event.Suspended && e.Type != event.Resumed:
			ended = at
		}
		if strings.HasPrefix(string(e.Type), "BP-") {
			instances.put(e.Instance, seq, e.Process, status, started, ended, orNull(e.Fault), orNull(e.Reason))
		} else {
			activities.put(e.Instance, run, seq, e.Process, status, started, ended, orNull(e.Fault), orNull(e.Reason),
				parent, e.ActivityID, orNull(e.ActivityName), orNull(e.ActivityKind), orNull(e.ActivityPath))
		}
	}
	return []*table{instances, activities, variables}
}

// statusAfter returns "" for an event that changes no instance's or activity's.
func statusAfter(t event.Type) string {
	switch t {
	case event.Started, event.Resumed, event.ActivityStarted:
		return "running"
	case event.Suspended:
		return "suspended"
	case event.Completed, event.ActivityEnded:
		return "completed"
	case event.Faulted, event.ActivityFaulted:
		return "faulted"
	case event.Terminated, event.ActivityTerminated:
		return "terminated"
	case event.ActivitySkipped:
		return "skipped"
	}
	return ""
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return storable(text)
}

// storable replaces what PostgreSQL refuses in text, as it would refuse it for ever.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}
