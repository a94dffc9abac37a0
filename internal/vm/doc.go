// Package vm is the machine that runs compiled processes.
//
// A [Program] is a tree of [Node] values; a language is a set of node kinds,
// and the machine knows none of them. The [State] of an instance is a tree of
// executions, each pointing at one node and holding a few words. The machine
// gives nodes these means, a file for each:
//
//	execution.go  run a child, start several, complete, yield
//	frame.go      slots: variables and whatever else lives as long as a scope
//	fault.go      faults, termination and exit
//	keep.go       completed executions that may be run again, for compensation
//	link.go       three-state links, and locks
//	timer.go      alarms
//	call.go       calls to partners
//	session.go    conversations with stateful partners
//	listen.go     incoming messages
//	key.go        correlation keys
//	request.go    requests that await their reply
//	place.go      the host that an execution is on
//	ship.go       executions that run wholly on their hosts
//	debug.go      points at which a debugger can stop
//
// [State.Step] takes inputs, runs until every execution waits or the budget is
// spent, and returns [Effects]. The caller commits those with [State.Save], and
// only then sends anything.
//
// The machine is pure: it does no I/O, reads no clock, draws no random number
// and starts no goroutine. The same inputs give the same effects, whether or
// not the state was saved and loaded in between. A State belongs to one
// goroutine at a time; a Program is immutable and shared.
package vm
