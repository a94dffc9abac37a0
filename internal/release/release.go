// Package release says which release of tutti is running.
package release

import (
	"cmp"
	"runtime/debug"
)

const module = "github.com/tutti/tutti"

// Version returns the version that the go command stamped into the executable,
// whether that is tutti itself or a program that embeds it.
func Version() string {
	var version string
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module {
				version = m.Version
			}
		}
	}
	return cmp.Or(version, "(devel)")
}
