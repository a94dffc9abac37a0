package load

import (
	"math"

	"github.com/dustin/go-humanize"
)

// FormatNumber writes n with three significant digits, or as a whole number if it has more.
func FormatNumber(n float64) string {
	if n == 0 {
		return "0"
	}
	scale := math.Pow(10, min(6, max(0, 2-math.Floor(math.Log10(math.Abs(n))))))
	return humanize.Commaf(math.Round(n*scale) / scale)
}

// FormatMillis writes a time that is in milliseconds, in the unit that suits it.
func FormatMillis(ms float64) string {
	if ms >= 999.5 {
		return FormatNumber(ms/1000) + " s"
	}
	return FormatNumber(ms) + " ms"
}
