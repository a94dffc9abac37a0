// Package load runs a process as a load test.
//
// A [Plan] says how many users there are, or how fast instances arrive. [Run]
// gives each host an exact share of it. There a generator starts instances on an
// in-memory engine, and a recorder times their calls. Four times a second each
// recorder hands what it has to the one collector, which merges histograms and
// never averages a percentile, and at the end makes the [Result].
//
// Nothing here grows with the length of a run, and a user who is thinking or
// waiting holds no goroutine.
package load
