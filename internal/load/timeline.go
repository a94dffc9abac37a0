package load

import "time"

// maxPoints limits a timeline. A longer run has longer stretches.
const maxPoints = 240

// A timeline is the run in stretches of equal length.
type timeline struct {
	width     time.Duration
	stretches []stretch
}

type stretch struct {
	times         histogram
	calls, errors float64
	// active is users or instances, times the seconds for which they were there.
	active float64
}

// add shares a sample's counts among the stretches that it overlaps, so that one
// which came late makes no spike. Its times go to the stretch of its middle.
func (t *timeline) add(s sample) {
	t.width = max(t.width, sampleInterval)
	s.To = max(s.To, s.From+1)
	for (s.To-1)/t.width >= maxPoints {
		t.widen()
	}
	for len(t.stretches) <= int((s.To-1)/t.width) {
		t.stretches = append(t.stretches, stretch{times: rough()})
	}
	var calls, errors float64
	for _, c := range s.Calls {
		t.stretches[(s.From+s.To)/2/t.width].times.add(c.Times)
		calls, errors = calls+float64(c.Times.Count), errors+float64(c.Errors)
	}
	for begins := s.From.Truncate(t.width); begins < s.To; begins += t.width {
		at, overlap := &t.stretches[begins/t.width], min(s.To, begins+t.width)-max(s.From, begins)
		part := float64(overlap) / float64(s.To-s.From)
		at.calls, at.errors, at.active = at.calls+part*calls, at.errors+part*errors, at.active+float64(s.Active)*overlap.Seconds()
	}
}

func (t *timeline) widen() { t.stretches, t.width = paired(t.stretches), 2*t.width }

func paired(stretches []stretch) []stretch {
	pairs := make([]stretch, (len(stretches)+1)/2)
	for i, s := range stretches {
		pair := &pairs[i/2]
		pair.times.digits = s.times.digits
		pair.times.merge(s.times)
		pair.calls, pair.errors, pair.active = pair.calls+s.calls, pair.errors+s.errors, pair.active+s.active
	}
	return pairs
}

// fewCalls is a number in one stretch whose rate and percentiles would be noise,
// and fewPoints one below which a timeline is not made shorter for that.
const (
	fewCalls  = 1000
	fewPoints = 64
)

// points leaves out a last stretch that is too short to have a meaningful rate.
func (t *timeline) points(elapsed time.Duration, calls int64) []Point {
	stretches, width := t.stretches, t.width
	for len(stretches) > fewPoints && calls < fewCalls*int64(len(stretches)) {
		stretches, width = paired(stretches), 2*width
	}
	points := []Point{}
	for i, s := range stretches {
		begins := time.Duration(i) * width
		length := min(width, elapsed-begins)
		if i > 0 && length < width/2 || length <= 0 {
			break
		}
		points = append(points, Point{
			Seconds: (begins + length).Seconds(),
			Rate:    s.calls / length.Seconds(), ErrorRate: s.errors / length.Seconds(),
			Active: s.active / length.Seconds(),
			P50:    s.times.percentile(50), P95: s.times.percentile(95), P99: s.times.percentile(99),
		})
	}
	return points
}
