package config

// Limits on a bundle.
const (
	// MaxBundleSize is in bytes. It holds for the archive, and for all its files
	// together once unpacked.
	MaxBundleSize = 256 << 20
	// MaxBundleFiles counts folders too.
	MaxBundleFiles = 10_000
	// MaxBundlePath is in bytes.
	MaxBundlePath = 1024
)
