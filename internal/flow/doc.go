// Package flow compiles state machines, written in the XML of IBM BTT, to
// programs of the machine in package vm.
//
// An [Externalizer] finds a processor by its id, checks and compiles it once,
// and caches the [Flow]. A [Table] says what each tag stands for. A program has
// four kinds of node, a file for each:
//
//	machine.go   a processor: its current state, its queue and its timers
//	sequence.go  a list of entry, transition or exit actions, with their guards
//	action.go    one action, which is an activity
//	pause.go     a state that waits for the outside world
//
// Each top-level field of a context is a variable of the processor's frame.
// Every flow serves the one port type of flow.wsdl, so the engine starts flows
// and routes events to them as it does any other message.
//
// Nodes are pure, as the machine is, and so must a [Guard] be. An [Action] is
// not: its node makes a call, which the host hands to [Flow.Perform] once the
// step is committed. Instances share a Flow and no data. The package does no
// I/O of its own, and knows nothing of BPEL or of the engine.
package flow
