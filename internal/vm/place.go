package vm

import (
	"cmp"
	"math/big"
	"slices"
	"strconv"
)

// Host is a machine that executions can be placed on. The one that holds the
// instance, its home, has the empty name.
type Host struct {
	Name string
	// Weight is its part of whatever the program does not place itself.
	Weight float64
	// Lost says that it cannot be reached now.
	Lost bool
}

// Place puts x, and all that it starts from now on, on a host. Its control stays
// at home unless it is shipped; its calls are made from the host.
func (x *Execution) Place(host string) {
	x.host = host
	x.touch()
}

// Host returns the name of the host that x is on now.
func (x *Execution) Host() string {
	return cmp.Or(StandIn(x.state.env.Hosts, x.host), x.state.env.Host)
}

// StandIn returns the host that does the work placed on the named one: itself
// unless it is lost, or else the next that is not, or else home.
func StandIn(hosts []Host, name string) string {
	if name == "" {
		return ""
	}
	first := max(0, slices.IndexFunc(hosts, func(h Host) bool { return h.Name == name }))
	for i := range hosts {
		if h := hosts[(first+i)%len(hosts)]; !h.Lost {
			return h.Name
		}
	}
	return ""
}

// Share is the number of branches that go to one host.
type Share struct {
	Host  string
	Count int64
}

// Shares returns what SetShares gave x.
func (x *Execution) Shares() []Share { return x.shares }

// SetShares has x remember where the children that it has yet to start will go.
func (x *Execution) SetShares(shares []Share) {
	x.shares = shares
	x.touch()
}

// Apportion divides n among hosts by their weights, exactly: by largest
// remainder, with ties to the earlier host. Weights must be finite and not
// negative. It returns nil if they sum to nothing.
func Apportion(n int64, hosts []Host) []Share {
	// Weights count as the decimals that were written, or 0.1 and 0.3 would not tie.
	quotas, total := make([]*big.Rat, len(hosts)), new(big.Rat)
	for i, h := range hosts {
		quotas[i], _ = new(big.Rat).SetString(strconv.FormatFloat(h.Weight, 'g', -1, 64))
		total.Add(total, quotas[i])
	}
	if total.Sign() == 0 {
		return nil
	}
	shares, order, left := make([]Share, len(hosts)), make([]int, len(hosts)), n
	scale := total.Quo(big.NewRat(n, 1), total)
	for i, q := range quotas {
		q.Mul(q, scale)
		whole := new(big.Int).Quo(q.Num(), q.Denom()).Int64()
		q.Sub(q, big.NewRat(whole, 1))
		shares[i], order[i], left = Share{hosts[i].Name, whole}, i, left-whole
	}
	slices.SortStableFunc(order, func(a, b int) int { return quotas[b].Cmp(quotas[a]) })
	for _, i := range order[:left] {
		shares[i].Count++
	}
	return shares
}

func (x *Execution) isPlaced() bool { return x.host != "" || x.shares != nil }

func (w *writer) placement(x *Execution) {
	w.String(x.host)
	w.Uint(uint64(len(x.shares)))
	for _, share := range x.shares {
		w.String(share.Host)
		w.Int(share.Count)
	}
}

func (l *loader) placement(x *Execution) {
	x.flags &^= placed
	x.host = l.String()
	for range l.Len() {
		x.shares = append(x.shares, Share{l.String(), l.Int()})
	}
}
