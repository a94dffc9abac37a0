// Package listener registers all of tutti's own types of listener, so that a
// configuration can name them:
//
//	import _ "github.com/tutti/tutti/listener"
//
// To link less, import only those of its subpackages that you use. To write a
// type of your own, see [github.com/tutti/tutti/event.Register].
package listener

import (
	_ "github.com/tutti/tutti/listener/file"    // JSON Lines
	_ "github.com/tutti/tutti/listener/otlp"    // traces
	_ "github.com/tutti/tutti/listener/soap"    // a web service
	_ "github.com/tutti/tutti/listener/sql"     // tables for reports
	_ "github.com/tutti/tutti/listener/webhook" // CloudEvents
)
