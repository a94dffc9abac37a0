// Package scenario tests processes: on a virtual clock, with mocks for partners,
// and with assertions in XPath.
//
// A [Rig] is an engine for one test, which notes all that happens on it. A [Suite]
// is a *.test.yaml file, each of whose scenarios gets a rig of its own. The command
// and package tuttitest are both thin layers over these.
//
// A test takes the same course at every run. It reaches no network, unless the
// program has brought an HTTP client of its own.
package scenario
