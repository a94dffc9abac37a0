// Package config is tutti.yaml, and every default and limit of the engine.
//
// [Config] is the file. A zero value anywhere in it means "not set", so the zero
// Config is the default one, and where zero is itself a choice the field is a
// pointer. The package knows nothing of processes, so that any layer may read it,
// and it keeps no state.
//
// # Adding a section
//
// Declare its type in a file of its own, give [Config] or [Options] a field of
// that type, and run "go test ./internal/config -update", which rewrites the JSON
// Schema and the tables in docs/configuration.md. Fields are described by tags:
//
//	yaml:"key"   the key, in snake_case; add ",required" or ",inline"
//	doc:"..."    one sentence for the schema and the manual
//	enum:"a,b"   the words that a string may be
//	min:"1"      the least number; a duration must be above zero unless this is "0"
//	max:"9"      the greatest number
//
// A field may be a string, bool, number, [time.Duration], [Size], [Path],
// [Secret], [URL], [Headers] or an [encoding.TextUnmarshaler], or a pointer,
// slice, map or struct of those. A struct's method "Check() error" is called
// once it is read, and its error is given the struct's place in the file.
package config
