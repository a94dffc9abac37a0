package engine

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
)

// historyBatches is how many steps' events are read at once.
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
	for bytes := 0; ; {
		entries, err := b.store.History(ctx, row.ID, place, backward, historyBatches)
		if err != nil {
			return nil, "", b.unread(ctx, "read events", err)
		}
		for _, entry := range entries {
			events, err := e.render(nil, b, store.Batch{Instance: row.ID, Token: row.Token, Deployment: row.Deployment, Data: entry.Data})
			if err != nil {
				return nil, "", err
			}
			if backward {
				slices.Reverse(events)
			}
			for _, ev := range events {
				switch {
				case ev.Seq != seq && (ev.Seq > seq) == backward:
				case len(page) == limit || bytes >= config.EventBytes:
					return page, fmt.Sprintf("%d.%d", entry.Place, ev.Seq), nil
				default:
					page, bytes = append(page, ev), bytes+valueBytes(&ev)
				}
			}
			place = entry.Place + direction
		}
		if len(entries) < historyBatches {
			return page, "", nil
		}
	}
}
