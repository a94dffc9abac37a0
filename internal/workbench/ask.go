package workbench

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"time"
)

// Question is one that a process waits to have answered.
type Question struct {
	ID       string    `json:"id"`
	Text     string    `json:"question"`
	Process  string    `json:"process,omitempty"`
	Instance string    `json:"instance,omitempty"`
	Asked    time.Time `json:"asked"`

	serial  int
	answers chan Response
}

// The desk holds the open questions.
type desk struct {
	open    map[string]Question
	asked   int
	changed chan struct{}
}

func (d *desk) announce() {
	close(d.changed)
	d.changed = make(chan struct{})
}

func (b *Bench) ask(ctx context.Context, r Request) (Response, error) {
	q := Question{
		ID: rand.Text(), Text: r.Parts[0], Process: r.Process, Instance: r.Instance, Asked: time.Now(),
		answers: make(chan Response, 1),
	}
	b.put(q)
	select {
	case answer := <-q.answers:
		return answer, nil
	case <-ctx.Done():
		b.Decline(q.ID, "")
		return Response{}, ctx.Err()
	}
}

func (b *Bench) put(q Question) {
	b.mu.Lock()
	defer b.mu.Unlock()
	d := &b.desk
	if d.open == nil {
		d.open = map[string]Question{}
	}
	d.asked++
	q.serial = d.asked
	d.open[q.ID] = q
	d.announce()
}

// Questions returns the open questions, oldest first, and a channel that is closed
// when that list is out of date.
func (b *Bench) Questions() ([]Question, <-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.SortedFunc(maps.Values(b.desk.open), func(p, q Question) int { return cmp.Compare(p.serial, q.serial) }), b.desk.changed
}

// Answer reports false if the question is not open.
func (b *Bench) Answer(id, answer string) bool { return b.settle(id, Response{Answer: answer}) }

// Decline raises the fault noAnswer. It reports false if the question is not open.
func (b *Bench) Decline(id, reason string) bool {
	return b.settle(id, Response{Refusal: cmp.Or(reason, "the question was declined")})
}

func (b *Bench) settle(id string, r Response) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	q, open := b.desk.open[id]
	if open {
		q.answers <- r
		delete(b.desk.open, id)
		b.desk.announce()
	}
	return open
}
