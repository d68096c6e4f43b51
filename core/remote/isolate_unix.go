//go:build unix

package remote

import (
	"os/exec"
	"syscall"
)

// isolate leaves a command no terminal to ask for a password on, and has its helpers, such as a proxy, end with it.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
