package load

import (
	"math"

	"github.com/tutti/tutti/internal/vm"
)

// A share is one host's part of the users or arrivals of a plan. Each host works
// out from it alone when its own are due, and the hosts take turns.
type share struct {
	// The host has the numbers from First to First+Count-1, of 1 to Total.
	First, Count, Total int64
	// Phase, from 0 to below 1, keeps hosts with equal shares from acting at once.
	Phase float64
}

func shares(total int64, hosts []vm.Host) []share {
	all, first := make([]share, len(hosts)), int64(1)
	for i, s := range vm.Apportion(total, hosts) {
		all[i] = share{First: first, Count: s.Count, Total: total, Phase: float64(i) / float64(len(hosts))}
		first += s.Count
	}
	return all
}

// position returns where the host's ith stands among all, from 0 to below Total.
func (s share) position(i int64) float64 {
	return (float64(i) + s.Phase) * float64(s.Total) / float64(s.Count)
}

// below returns how many of the host's stand below a level.
func (s share) below(level float64) int64 {
	n := math.Ceil(level*float64(s.Count)/float64(s.Total) - s.Phase - 1e-9)
	return min(max(int64(n), 0), s.Count)
}

// of returns the host's part of a limit on all.
func (s share) of(limit int) int64 {
	return int64(math.Ceil(float64(limit) * float64(s.Count) / float64(s.Total)))
}
