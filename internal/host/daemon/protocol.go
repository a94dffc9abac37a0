// Package daemon is the one stable interface between machines: the daemon that runs
// on each host, the coordinator's connector to it, and the protocol between them,
// which docs/hosts.md gives.
//
// A daemon knows nothing of processes. It describes itself, takes an executable, and
// starts or stops a worker, which is of exactly its coordinator's build. So what is
// in this file may gain fields, and must never lose or change one.
package daemon

import (
	"github.com/tutti/tutti/internal/host/artifact"
	"github.com/tutti/tutti/internal/host/bus"
)

// prefix has the version of the protocol.
const prefix = "tutti.daemon.v1."

// describeSubject is heard by every daemon, which answers with a [Description].
const describeSubject = prefix + "describe"

// What one daemon is asked, with a [request].
const (
	takeVerb  = "take"
	startVerb = "start"
	stopVerb  = "stop"
)

func subject(daemon, verb string) string { return prefix + daemon + "." + verb }

// Description is what a daemon says of itself.
type Description struct {
	// ID is new each time that the daemon starts.
	ID      string `json:"id"`
	Name    string `json:"name"`
	Version string `json:"version"`
	// Platform is as "linux/amd64".
	Platform string `json:"platform"`
	// Executable is the daemon's own, which needs no signature.
	Executable artifact.Digest   `json:"executable"`
	Cached     []artifact.Digest `json:"cached"`
	// Workers has the engines that it runs one for.
	Workers []string `json:"workers"`
	CPUs    int      `json:"cpus"`
	// Load is the machine's load average over a minute, or 0 if it has none.
	Load float64 `json:"load"`
}

type request struct {
	Engine     string          `json:"engine,omitempty"`
	Executable artifact.Digest `json:"executable,omitzero"`
	Signature  []byte          `json:"signature,omitempty"`
}

type reply struct {
	// Died is how the engine's last worker ended, if that was not asked of it.
	Died string `json:"died,omitempty"`
}

// workerVariable is set for a worker, which gets its [Launch] on standard input.
const workerVariable = "TUTTI_WORKER"

// Launch is what a daemon tells a worker.
type Launch struct {
	Engine string         `json:"engine"`
	Host   string         `json:"host"`
	NATS   bus.Address    `json:"nats"`
	Cache  artifact.Cache `json:"cache"`
}
