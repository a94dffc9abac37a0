// Package crashtest has only tests. They put real tutti processes under load,
// kill and pause them, restart their database and fill their disk, and check that
// nothing acknowledged is lost and nothing happens twice.
//
// The flag -long runs them at full length.
package crashtest
