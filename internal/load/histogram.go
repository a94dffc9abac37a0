package load

import (
	"math/bits"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"
)

// longest is the longest time that is told apart from longer ones, but for the maximum.
const longest = time.Hour

// fineBits is the precision of an HDR histogram with three significant digits.
const fineBits = 11

// A tally is the times of one interval. It is an HDR histogram's counts without
// the empty buckets, so it is small to send and cheap to merge.
type tally struct {
	Buckets       map[int64]int64 // by their least value, in microseconds
	Count         int64
	Sum, Min, Max time.Duration
}

func (t *tally) add(d time.Duration) {
	if t.Count++; t.Buckets == nil {
		t.Buckets, t.Min = map[int64]int64{}, d
	}
	t.Sum, t.Min, t.Max = t.Sum+d, min(t.Min, d), max(t.Max, d)
	micros := min(max(d, 0), longest).Microseconds()
	coarse := max(0, bits.Len64(uint64(micros))-fineBits)
	t.Buckets[micros>>coarse<<coarse]++
}

// A histogram is merged tallies, in a fixed size.
type histogram struct {
	digits   int
	counts   *hdr.Histogram // nil while it is empty
	count    int64
	sum      float64 // in milliseconds
	min, max time.Duration
}

// A fine histogram is within 0.1% and takes 184 KB, a rough one within 0.8% and 26 KB.
func fine() histogram  { return histogram{digits: 3} }
func rough() histogram { return histogram{digits: 2} }

func (h *histogram) widen(count int64, sum float64, least, most time.Duration) {
	if h.counts == nil {
		h.counts, h.min = hdr.New(1, longest.Microseconds(), h.digits), least
	}
	h.count, h.sum, h.min, h.max = h.count+count, h.sum+sum, min(h.min, least), max(h.max, most)
}

func (h *histogram) add(t tally) {
	if t.Count == 0 {
		return
	}
	h.widen(t.Count, millis(t.Sum), t.Min, t.Max)
	for micros, n := range t.Buckets {
		_ = h.counts.RecordValues(micros, n) // A tally keeps within the range.
	}
}

func (h *histogram) merge(other histogram) {
	if other.count > 0 {
		h.widen(other.count, other.sum, other.min, other.max)
		h.counts.Merge(other.counts)
	}
}

// percentile returns the time, in milliseconds, that p in a hundred did not exceed.
func (h *histogram) percentile(p float64) float64 {
	if h.count == 0 {
		return 0
	}
	if p >= 100 {
		return millis(h.max)
	}
	return millis(min(max(time.Duration(h.counts.ValueAtPercentile(p))*time.Microsecond, h.min), h.max))
}

func (h *histogram) summary() Latency {
	return Latency{
		Min: millis(h.min), Mean: h.sum / float64(max(h.count, 1)), Max: millis(h.max),
		P50: h.percentile(50), P90: h.percentile(90), P95: h.percentile(95), P99: h.percentile(99), P999: h.percentile(99.9),
	}
}

func millis(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
