package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// Query selects instances. A field that is zero selects all.
type Query struct {
	// Process is a name, with or without its {namespace}, and Hash a version.
	Process, Hash string
	Status        store.Statuses
	Since         time.Time
	// Failed selects those that await an operator.
	Failed bool
	// Keys, given a version of a process, returns the correlation keys of which an
	// instance must have had one.
	Keys func(*vm.Program) []string
}

// Named reports whether a name, as {namespace}name, is the one that a person gave
// with or without the namespace.
func Named(full, given string) bool {
	return given == full || given == full[strings.LastIndexByte(full, '}')+1:]
}

func (q *Query) covers(c store.Count) bool {
	return (q.Process == "" || Named(c.Name, q.Process)) && (q.Hash == "" || q.Hash == c.Hash) &&
		store.Filter{Status: q.Status}.Covers(c)
}

// A search is one of the questions to a store that a query comes to.
type search struct {
	backend *backend
	filter  store.Filter
}

// A plan is the searches of a query, and the counts that they cover.
type plan struct {
	searches []search
	versions map[deploymentRef]store.Count
	total    int
}

func (e *Engine) plan(ctx context.Context, q *Query) (plan, error) {
	p := plan{versions: map[deploymentRef]store.Count{}}
	planned := map[search]bool{}
	for _, b := range e.backends {
		counts, err := b.store.Counts(ctx)
		if err != nil {
			return p, b.failedUnder(ctx, "count instances", err)
		}
		for _, c := range slices.Backward(counts) {
			if !q.covers(c) {
				continue
			}
			p.versions[deploymentRef{b, c.Deployment}], p.total = c, p.total+c.Total
			s := search{b, store.Filter{Status: q.Status, Since: q.Since, Failed: q.Failed}}
			if q.Process != "" || q.Hash != "" || q.Keys != nil {
				s.filter.Process = c.Process
			}
			if q.Hash != "" {
				s.filter.Deployment = c.Deployment
			}
			if !planned[s] {
				planned[s] = true
				for _, s.filter.Key = range e.keysOf(q, b, c) {
					p.searches = append(p.searches, s)
				}
			}
		}
	}
	return p, nil
}

// keysOf returns the keys to search a process by, or just "" if there is to be
// none. It asks the versions that take messages, and the newest with instances.
func (e *Engine) keysOf(q *Query, b *backend, newest store.Count) (keys []string) {
	if q.Keys == nil {
		return []string{""}
	}
	if d, err := e.deployment(b, newest.Deployment); err == nil {
		keys = q.Keys(d.Program)
	}
	for _, d := range e.catalog.family(newest.Name).versions {
		keys = append(keys, q.Keys(d.Program)...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// List returns up to limit instances, the newest first, from after the one with
// a given id or, if that is "", from the newest. That one need exist no longer.
func (e *Engine) List(ctx context.Context, q Query, after string, limit int) ([]Instance, error) {
	before, ok := rowOf(after)
	if after != "" && (!ok || before <= 0) {
		return nil, ErrCursor
	}
	p, err := e.plan(ctx, &q)
	if err != nil {
		return nil, err
	}
	type found struct {
		store.Instance
		backend *backend
	}
	var rows []found
	for _, s := range p.searches {
		page, err := s.backend.store.List(ctx, s.filter, before, limit)
		if err != nil {
			return nil, s.backend.failedUnder(ctx, "list instances", err)
		}
		for _, row := range page {
			rows = append(rows, found{row, s.backend})
		}
	}
	slices.SortFunc(rows, func(a, b found) int { return cmp.Compare(b.ID, a.ID) })
	rows = slices.CompactFunc(rows, func(a, b found) bool { return a.ID == b.ID })
	var instances []Instance
	for _, row := range rows[:min(limit, len(rows))] {
		v, ok := p.versions[deploymentRef{row.backend, row.Deployment}]
		if !ok { // It has only just come to pass the query.
			d, err := row.backend.store.Deployment(ctx, row.Deployment)
			if err != nil {
				return nil, row.backend.failedUnder(ctx, "read a deployment", err)
			}
			v.Name, v.Hash = d.Name, d.Hash
		}
		instances = append(instances, describe(&row.Instance, v.Name, v.Hash))
	}
	return instances, nil
}

// Total counts the instances that a query selects. By process, version and status
// it is exact; otherwise it stops at config.MaxTotal.
func (e *Engine) Total(ctx context.Context, q Query) (total int, err error) {
	p, err := e.plan(ctx, &q)
	if err != nil || q.Since.IsZero() && !q.Failed && q.Keys == nil {
		return p.total, err
	}
	for _, s := range p.searches {
		n, err := s.backend.store.Total(ctx, s.filter, config.MaxTotal-total)
		if err != nil {
			return 0, s.backend.failedUnder(ctx, "count instances", err)
		}
		if total += n; total == config.MaxTotal {
			break
		}
	}
	return total, nil
}

func describe(row *store.Instance, process, hash string) Instance {
	return Instance{
		ID: publicID(row.ID, row.Token), Process: process, Hash: hash, Status: row.Status, Started: row.Started,
		Ended: row.Ended, Parked: row.Parked, Stuck: row.Stuck, Fault: row.Fault, Reason: row.Reason,
	}
}
