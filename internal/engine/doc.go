// Package engine runs compiled processes against a store: it routes messages,
// steps instances, keeps their timers and makes their calls. It knows no
// process language and no wire format.
//
// Make an engine with [New], give it its processes with [Engine.Keep] and
// [Engine.Serve], then [Engine.Start] it and hand it messages with [Engine.Deliver].
//
// # Steps
//
// Whatever happens to an instance goes to its mailbox, and one goroutine at a
// time takes a turn with it: load the state unless it is cached, apply the mail
// in one step, commit, and only then acknowledge, reply and call. The write is
// conditional on the version that was loaded, so a stale cache or a second
// writer costs a conflict and never an update. Steps that are ready together
// share a transaction.
//
// After a conflict the state is dropped, and the mail goes round again. After a
// failed commit the state is dropped too, and callers get [ErrStore]; answers to
// calls are kept, and timers and early messages are still in the store. As the
// commit may have gone through, it is never repeated: the instance is loaded
// again, and if the version is the one written, the step's replies and calls
// leave then. A step that panics leaves the instance stuck at its last commit.
//
// # Messages
//
// A message is first tried directly, which costs one commit. It goes to an
// instance that the store says is listening, unless older messages with its key
// are about to move. With no listener it starts an instance, if its route can,
// on condition that no instance holds one of its claims.
//
// Whenever that does not work out, the message is posted to the inbox, which is
// always right. The store lists as ready each key under which a waiting message
// can move (see package store), and a sweep offers those messages, oldest
// first. The step that takes a message removes it, on condition that it is
// still there. So a message is either with a caller who has had no
// acknowledgement, or in the inbox, or consumed once, or a dead letter. Order is
// that of arrival; between engines that share a store, their clocks decide it.
//
// # Calls
//
// A call stays in the instance's state until its answer is committed. It is
// sent after the step that made it, and again whenever the state is loaded and
// the call is not under way, always with the same id. One that fails is set
// aside in the state, with an alarm or for an operator, as its [Recovery] says.
//
// The goroutine that gets an answer takes the instance's next turn, and then
// sends that turn's first call. No call is made on a caller's goroutine, so a
// binding that hangs holds no caller past its limit.
//
// A message with an id leaves a receipt in the commit that accepts it, and its
// reply joins the receipt in the commit that makes it. A repeat finds the
// receipt, and gets that reply or waits for it. A call to a process of this
// engine is such a message, so it takes effect once however often it is sent.
//
// # In memory
//
// In-memory processes run through the same code against a memory store, but
// their state is never encoded: it stays with the engine. There is then no
// commit to go back to, so nothing may make their steps conflict. That is why
// one sweep hands out all early messages, each to one instance at a time, and
// why messages with the same id are accepted one after another.
package engine
