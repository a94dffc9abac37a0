//go:build unix

package daemon

import (
	"os/exec"
	"syscall"
)

// isolate gives a command a process group of its own. Once it has ended, sweep kills
// whatever it left running.
func isolate(cmd *exec.Cmd) (sweep func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) } // Most leave nothing.
}
