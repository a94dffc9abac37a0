package config

import "time"

// Limits on what operators are shown.
const (
	// PageSize is the number of items in a page of a list, unless up to
	// MaxPageSize are asked for.
	PageSize    = 100
	MaxPageSize = 10_000
	// MaxTotal is where counting stops, for a total that no table keeps.
	MaxTotal = 10_000
	// MaxExecutions limits the executions in the description of an instance, and
	// MaxShownValue and MaxShownValues the bytes of one and of all its variables.
	MaxExecutions  = 1_000
	MaxShownValue  = 1 << 20
	MaxShownValues = 8 << 20
	// BulkWidth is how many instances a bulk action works on at once.
	BulkWidth = 64
)

// The management API.
const (
	// TokenFile, in the data folder, has the token unless TokenVariable is set in
	// the environment.
	TokenFile     = "token"
	TokenVariable = "TUTTI_TOKEN"
	// ReadTokenFile and ReadTokenVariable are the same for the read-only token, which
	// there need not be.
	ReadTokenFile     = "read-token"
	ReadTokenVariable = "TUTTI_READ_TOKEN"
	// URLVariable tells the operators' commands where the engine is.
	URLVariable = "TUTTI_URL"
	// StreamHeartbeat is the longest that a stream of events is silent, and
	// StreamTimeout how long its reader may leave it unread.
	StreamHeartbeat = 15 * time.Second
	StreamTimeout   = time.Minute
)
