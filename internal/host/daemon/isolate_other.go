//go:build !unix

package daemon

import "os/exec"

// isolate has no process groups to work with.
func isolate(*exec.Cmd) (sweep func()) { return func() {} }
