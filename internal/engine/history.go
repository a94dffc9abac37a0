package engine

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/vm"
)

// historyBatches is the most steps whose events are read at once. A page begins with
// few, as one step may fill it.
const historyBatches = 64

// History returns up to limit events of an instance, in order or against it, and
// the cursor of those that follow, or "" if there are none. The empty cursor is
// the first event or, going backward, the latest. A page of large values is short.
func (e *Engine) History(ctx context.Context, id, cursor string, backward bool, limit int) (page []event.Event, next string, err error) {
	place, seq, direction := int64(0), uint64(0), int64(1)
	if backward {
		place, seq, direction = math.MaxInt64, math.MaxUint64, -1
	}
	if cursor != "" {
		if _, err := fmt.Sscanf(cursor+"\n", "%d.%d\n", &place, &seq); err != nil {
			return nil, "", ErrCursor
		}
	}
	b, row, err := e.find(ctx, id)
	if err != nil {
		return nil, "", err
	}
	d, err := e.deployment(b, row.Deployment)
	if err != nil {
		return nil, "", err
	}
	for bytes, batches := 0, 2; ; batches = min(4*batches, historyBatches) {
		entries, err := b.store.History(ctx, row.ID, place, backward, batches)
		if err != nil {
			return nil, "", b.failedUnder(ctx, "read events", err)
		}
		for _, entry := range entries {
			events, err := excerpt(d.Program, id, entry.Data, seq, backward, limit+1-len(page))
			if err != nil {
				return nil, "", err
			}
			for _, ev := range events {
				if len(page) == limit || bytes >= config.EventBytes {
					return page, fmt.Sprintf("%d.%d", entry.Place, ev.Seq), nil
				}
				ev.Engine = e.options.Name
				page, bytes = append(page, ev), bytes+valueBytes(&ev)
			}
			place = entry.Place + direction
		}
		if len(entries) < batches {
			return page, "", nil
		}
	}
}

// excerpt returns up to n events of a batch, from the one numbered seq, either way.
func excerpt(p *vm.Program, instance string, batch []byte, seq uint64, backward bool, n int) (events []event.Event, err error) {
	err = p.EachEvent(instance, batch, func(e *event.Event) bool {
		switch {
		case !backward && e.Seq < seq:
			return true
		case backward && e.Seq > seq:
			return false
		case len(events) == 2*n:
			events = slices.Delete(events, 0, n)
		}
		events = append(events, *e)
		return backward || len(events) < n
	})
	if backward {
		slices.Reverse(events)
	}
	return events[:min(n, len(events))], err
}
