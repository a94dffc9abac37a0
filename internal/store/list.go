package store

import (
	"context"
	"time"

	"github.com/tutti/tutti/internal/vm"
)

// Listings answers operators.
type Listings interface {
	// List returns the instances that pass a filter, the highest ID first, from
	// below before or, if that is 0, from the top.
	List(ctx context.Context, f Filter, before ID, limit int) ([]Instance, error)
	// Total counts the instances that pass a filter, and stops at limit.
	Total(ctx context.Context, f Filter, limit int) (int, error)
	// History returns the batches of an instance from a place on, that one
	// included, in order of commit or against it.
	History(ctx context.Context, id ID, from int64, backward bool, limit int) ([]Entry, error)
	// DeadLetter returns a message that was given up, with its Body.
	DeadLetter(ctx context.Context, id ID) (DeadLetter, error)
}

// Filter selects instances. A field that is zero selects all.
type Filter struct {
	Process    ProcessID
	Deployment DeploymentID
	Status     Statuses
	// Since is the earliest Started.
	Since time.Time
	// Key is one that the instance ever indexed. It needs a Process.
	Key string
	// Failed selects those that are Stuck or have Parked calls.
	Failed bool
}

// Passes applies all of the filter but its Key.
func (f Filter) Passes(in *Instance) bool {
	return f.Covers(Count{Process: in.Process, Deployment: in.Deployment, Status: in.Status}) &&
		!in.Started.Before(f.Since) && (!f.Failed || in.Stuck || in.Parked > 0)
}

// Covers applies the filter's Process, Deployment and Status to a count.
func (f Filter) Covers(c Count) bool {
	return (f.Process == 0 || f.Process == c.Process) && (f.Deployment == 0 || f.Deployment == c.Deployment) &&
		(f.Status == 0 || f.Status&StatusesOf(c.Status) != 0)
}

// Statuses is a set, with bit 1<<status for each member.
type Statuses uint8

// StatusesOf returns the set of some statuses.
func StatusesOf(statuses ...vm.Status) (set Statuses) {
	for _, s := range statuses {
		set |= 1 << s
	}
	return set
}

// Entry is a batch of events in the history of an instance.
type Entry struct {
	// Place is positive, and higher for each later batch of the instance.
	Place int64
	Data  []byte
}
