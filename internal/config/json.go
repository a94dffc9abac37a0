package config

// Limits on JSON, beside [MaxMessageSize] and [MaxDepth].
const (
	// MaxJSONValues limits the values in one message, each of which costs far more
	// memory than its text.
	MaxJSONValues = 1_000_000
	// MaxJSONExponent limits a number such as 1e30 where the schema has it
	// written out in full.
	MaxJSONExponent = 100
)
