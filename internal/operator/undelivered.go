package operator

import (
	"context"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/tutti/tutti/internal/bpel/activity"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

// Message is an incoming message that was accepted, and that no instance took.
type Message struct {
	ID          string            `json:"id"`
	Process     string            `json:"process"`
	PartnerLink string            `json:"partnerLink,omitempty"`
	Operation   string            `json:"operation"`
	Properties  map[string]string `json:"properties" doc:"The correlation values that it was routed by."`
	Arrived     time.Time         `json:"arrived"`
	Reason      string            `json:"reason"`
	Content     string            `json:"content,omitempty" doc:"As a message variable is given. Lists leave it out, and it is masked if the process masks any variable."`
}

// message also returns the route that a letter came by, or nil if that is gone.
func message(l *engine.Letter) (Message, *vm.Route) {
	m := Message{
		ID: strconv.FormatInt(int64(l.ID), 10), Process: l.Name, Operation: l.Start,
		Properties: map[string]string{}, Arrived: l.Arrived.UTC(), Reason: l.Reason,
	}
	keys := slices.Clone(l.Claims)
	for _, to := range slices.Backward(l.To) {
		m.Operation, keys = to.Route, append(keys, to.Key)
	}
	for _, key := range keys {
		for property, text := range activity.Properties(key) {
			m.Properties[property] = text
		}
	}
	if l.Version == nil {
		return m, nil
	}
	r := l.Version.Program.Route(m.Operation)
	if r != nil {
		m.PartnerLink, m.Operation = r.Port.Link, r.Operation.Name
	}
	return m, r
}

// Undelivered returns the undelivered messages of a process, or of all if its name
// is "", the oldest first.
func (o Operator) Undelivered(ctx context.Context, process string, p Paging) (Page[Message], error) {
	page := Page[Message]{Items: []Message{}}
	limit, err := p.limit()
	if err != nil {
		return page, err
	}
	after, ok := messageID(p.Cursor)
	if !ok && p.Cursor != "" {
		return page, classify(engine.ErrCursor)
	}
	err = o.eachLetter(ctx, process, after, limit+1, func(l *engine.Letter) {
		m, _ := message(l)
		page.Items = append(page.Items, m)
	})
	if len(page.Items) > limit {
		page.Items, page.Next = page.Items[:limit], page.Items[limit-1].ID
	}
	return page, err
}

func messageID(text string) (store.ID, bool) {
	id, err := strconv.ParseInt(text, 10, 64)
	return store.ID(id), err == nil
}

func (o Operator) eachLetter(ctx context.Context, process string, after store.ID, limit int, visit func(*engine.Letter)) error {
	for {
		letters, err := o.engine.Letters(ctx, after, config.SweepBatch)
		for _, l := range letters {
			if after = l.ID; process != "" && !engine.Named(l.Name, process) {
				continue
			}
			visit(&l)
			if limit--; limit == 0 {
				return nil
			}
		}
		if len(letters) < config.SweepBatch {
			return err
		}
	}
}

// Message returns an undelivered message with its content.
func (o Operator) Message(ctx context.Context, id string) (Message, error) {
	n, _ := messageID(id)
	l, content, err := o.engine.Letter(ctx, n)
	if err != nil {
		return Message{}, classify(err)
	}
	m, route := message(&l)
	switch {
	case route == nil || content == nil:
	case l.Version.Program.Declares(l.Version.Masked): // It is not known which variable it would go to.
		m.Content = vm.Mask
	default:
		m.Content = vm.Render(value.Of(content), partNames(route.Operation.Input))
	}
	return m, nil
}

// Redeliver puts an undelivered message back, as if it had just arrived.
func (o Operator) Redeliver(ctx context.Context, id string) error {
	return oneLetter(ctx, id, o.engine.Redeliver)
}

// Discard deletes an undelivered message.
func (o Operator) Discard(ctx context.Context, id string) error {
	return oneLetter(ctx, id, o.engine.Discard)
}

// RedeliverAll redelivers, in order, what [Operator.Undelivered] lists.
func (o Operator) RedeliverAll(ctx context.Context, process string) (Tally, error) {
	return o.allLetters(ctx, process, o.engine.Redeliver)
}

// DiscardAll discards what [Operator.Undelivered] lists.
func (o Operator) DiscardAll(ctx context.Context, process string) (Tally, error) {
	return o.allLetters(ctx, process, o.engine.Discard)
}

type letterAction func(context.Context, ...store.ID) (int, error)

func oneLetter(ctx context.Context, id string, do letterAction) error {
	n, _ := messageID(id)
	done, err := do(ctx, n)
	if err == nil && done == 0 {
		err = engine.ErrNoLetter
	}
	return classify(err)
}

// allLetters lists first, so that one that is given up again is not met twice.
func (o Operator) allLetters(ctx context.Context, process string, do letterAction) (Tally, error) {
	var ids []store.ID
	if err := o.eachLetter(ctx, process, 0, math.MaxInt, func(l *engine.Letter) { ids = append(ids, l.ID) }); err != nil {
		return Tally{}, err
	}
	done, err := do(ctx, ids...)
	return Tally{Changed: done}, err
}
