// Package spread runs the work of one engine on many hosts, over any transport.
//
// A [Coordinator] is the engine's [engine.Hosts], and [Work] is the other end: a
// worker, which has an engine of its own for each time that it joins. They give
// each other these jobs:
//
//	engine   the coordinator's settings, and then each session to close
//	ship     a shipment, with orders one way and reports the other
//	call     one call: a steered one, or a shipped branch's call to its own engine
//	task     whatever a package has registered, such as a part of a load run
//	process  asked by the worker: the process that a number stands for
//
// A worker stores nothing. All that must outlast it is committed at home first.
package spread
