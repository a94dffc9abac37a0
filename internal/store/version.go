package store

import "time"

// Standing says what a version of a process is used for.
type Standing uint8

// The standings. Their numbers are stored.
const (
	// Undeployed is a version that is kept only to read its finished instances by.
	Undeployed Standing = iota
	// Retired is one that starts no instances, and finishes those that it has.
	Retired
	// Current is the one, at most, that starts a process's instances.
	Current
)

func (s Standing) String() string { return [...]string{"undeployed", "retired", "current"}[s] }

// Version is a [Deployment] with what operators have decided about it.
type Version struct {
	// The first four fields never change.
	ID         DeploymentID
	Process    ProcessID
	Name, Hash string

	Standing Standing
	// Unit names the folder or package that it came in.
	Unit string
	// Named marks the one version, at most, that the files with which an engine was
	// started held when they were last read.
	Named bool
	// Deployed is when it last became current, and Changed when it got its standing.
	Deployed, Changed time.Time
}
