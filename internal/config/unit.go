package config

import "time"

// UnitScan is how often a folder of ODE's units is looked through for changes.
const UnitScan = time.Second

// Limits of the search for a process's unit, and for files in it.
const (
	// UnitDepth is how many folders above a process's own may be its unit.
	UnitDepth = 5
	// UnitFiles is how many of a unit's files and folders are looked through for an import.
	UnitFiles = 20_000
	// EndpointFileSize limits a file with the properties of endpoints.
	EndpointFileSize = 1 << 20
)
