// Package host runs jobs on the hosts of an engine, over any transport.
//
// The coordinator has a [Pool] of members, each an incarnation of the worker on
// one host. It starts a job of some kind on a member with [Member.Open], and
// the worker, in [Serve], runs the [Job] of that kind. The two then talk over a
// [Stream], from which the worker can open jobs in turn. What they say is the
// job's own affair: a worker is of exactly its coordinator's build, so none of it
// needs a version.
//
// A job lives no longer than its incarnation. When that is lost, every stream
// fails at both ends, and the worker ends its jobs before it joins again.
package host
