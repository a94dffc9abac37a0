package sqlite

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// No index has the completed instances, or when any instance started: keeping
// one would slow every request. Instead the blocks table says which runs of 256
// ids are worth reading. It is written once for a block, not for each instance.
const (
	blockBits = 8 // as the statements spell it too
	// blockSlack is added to a block's time, so that it seldom has to be moved.
	blockSlack = time.Second
	maxMarks   = 4096
)

// A block is a row of the blocks table. Process 0 stands for any.
type block struct {
	process   store.ProcessID
	completed bool
	number    int64
}

// mark enters an instance that is new or has just completed.
func (t *tx) mark(in *store.Instance) {
	b := block{in.Process, in.Status == vm.Completed, int64(in.ID) >> blockBits}
	if t.marks[b] >= in.Started.UnixMicro() {
		return
	}
	if len(t.marks) >= maxMarks {
		clear(t.marks)
	}
	latest := in.Started.Add(blockSlack).UnixMicro()
	t.marks[b] = latest
	// The first to complete is always written, and that is all that earliest needs.
	t.exec(`INSERT INTO blocks VALUES (?1, ?2, ?3, ?4, ?5), (0, ?2, ?3, ?4, ?5)
		ON CONFLICT DO UPDATE SET latest = max(latest, ?4), earliest = min(earliest, ?5)`,
		int64(b.process), b.completed, b.number, latest, micros(in.Ended))
}

// A path is the end of a query that yields instances i by falling id, from one
// index. All take the parameters that args gives.
type path struct {
	from, order string
	process     store.ProcessID
	status      store.Statuses
	// only is the one status that livePath reads.
	only  vm.Status
	floor store.ID // no lower id passes
}

const (
	passes = ` AND (?3 = 0 OR i.process = ?3) AND (?4 = 0 OR i.deployment = ?4) AND (?5 = 0 OR ?5 >> i.status & 1)
		AND i.started >= ?6 AND (NOT ?7 OR i.parked OR i.stuck) `

	keyPath = `keys k CROSS JOIN instances i ON i.id = k.instance
		WHERE k.process = ?3 AND key = ?8 AND kind = 0 AND route = '' AND k.instance BETWEEN ?1 AND ?2` + passes
	failedPath = `instances i INDEXED BY instances_failed WHERE (parked OR stuck) AND i.id BETWEEN ?1 AND ?2` + passes
	livePath   = `instances i INDEXED BY instances_by_status
		WHERE status <> 2 AND status = ?9 AND i.process = ?3 AND i.id BETWEEN ?1 AND ?2` + passes
	completedPath = `blocks b CROSS JOIN instances i ON i.id BETWEEN max(number << 8, ?1) AND min((number << 8) + 255, ?2)
		WHERE b.process = ?3 AND completed = 1 AND number BETWEEN ?1 >> 8 AND ?2 >> 8 AND latest >= ?6` + passes
)

func (p *path) args(f store.Filter, ceiling store.ID, limit int) []any {
	return []any{
		int64(p.floor), int64(ceiling), int64(p.process), int64(f.Deployment), int64(p.status),
		f.Since.UnixMicro(), f.Failed, f.Key, int64(p.only), int64(limit),
	}
}

// paths returns paths that have between them, once, each instance that passes.
func (s *Store) paths(r *session, f store.Filter) (paths []path) {
	switch {
	case f.Key != "":
		return []path{{from: keyPath, order: `k.instance DESC`, process: f.Process, status: f.Status}}
	case f.Failed:
		return []path{{from: failedPath, order: `i.id DESC`, process: f.Process, status: f.Status}}
	}
	var counts []store.Count
	counts, r.err = s.Counts(r.ctx)
	// The fullest go first, as they soonest fill a page and spare the others work.
	slices.SortStableFunc(counts, func(a, b store.Count) int { return cmp.Compare(b.Total, a.Total) })
	var floor store.ID
	if !f.Since.IsZero() {
		r.one(`SELECT coalesce(min(number) << 8, 1 << 62) FROM blocks WHERE process = ? AND completed = 0 AND latest >= ?`,
			[]any{int64(f.Process), f.Since.UnixMicro()}, &floor)
	}
	for _, c := range counts {
		p := path{from: livePath, order: `i.id DESC`, process: c.Process, only: c.Status, floor: floor}
		if c.Status == vm.Completed {
			p = path{from: completedPath, order: `number DESC, i.id DESC`, process: f.Process, status: store.StatusesOf(vm.Completed)}
		}
		if f.Covers(c) && !slices.Contains(paths, p) {
			paths = append(paths, p)
		}
	}
	return paths
}

// List implements [store.Listings].
func (s *Store) List(ctx context.Context, f store.Filter, before store.ID, limit int) (page []store.Instance, err error) {
	r, ceiling := s.reader(ctx), cmp.Or(before, math.MaxInt64)-1
	for _, p := range s.paths(r, f) {
		if len(page) == limit && limit > 0 {
			p.floor = max(p.floor, page[limit-1].ID)
		}
		for scan := range r.rows(`SELECT `+instanceColumns+`, i.id FROM `+p.from+`ORDER BY `+p.order+` LIMIT ?10`, p.args(f, ceiling, limit)...) {
			var in store.Instance
			scan(instanceFields(&in, &in.ID)...)
			page = append(page, in)
		}
		// An instance that changes its status meanwhile may come from two paths.
		slices.SortStableFunc(page, func(a, b store.Instance) int { return cmp.Compare(b.ID, a.ID) })
		page = slices.CompactFunc(page, func(a, b store.Instance) bool { return a.ID == b.ID })
		page = page[:min(limit, len(page))]
	}
	return page, r.err
}

// Total implements [store.Listings].
func (s *Store) Total(ctx context.Context, f store.Filter, limit int) (total int, err error) {
	r := s.reader(ctx)
	for _, p := range s.paths(r, f) {
		var n int
		r.one(`SELECT count(*) FROM (SELECT 1 FROM `+p.from+`LIMIT ?10) AS found`, p.args(f, math.MaxInt64, limit-total), &n)
		if total += n; total == limit {
			break
		}
	}
	return total, r.err
}

// History implements [store.Listings].
func (s *Store) History(ctx context.Context, id store.ID, from int64, backward bool, limit int) (entries []store.Entry, err error) {
	r, query := s.reader(ctx), `SELECT id, batch FROM events WHERE instance = ? AND id >= ? ORDER BY id LIMIT ?`
	if backward {
		query = `SELECT id, batch FROM events WHERE instance = ? AND id <= ? ORDER BY id DESC LIMIT ?`
	}
	for scan := range r.rows(query, id, from, limit) {
		var e store.Entry
		scan(&e.Place, &e.Data)
		entries = append(entries, e)
	}
	return entries, r.err
}

// DeadLetter implements [store.Listings].
func (s *Store) DeadLetter(ctx context.Context, id store.ID) (d store.DeadLetter, err error) {
	r := s.reader(ctx)
	ok := r.one(`SELECT `+messageColumns+`, body, dead FROM messages m WHERE id = ? AND dead IS NOT NULL`,
		[]any{int64(id)}, messageFields(&d.Message, &d.Body, &d.Reason)...)
	return d, r.found(ok)
}
