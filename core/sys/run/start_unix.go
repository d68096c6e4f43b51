//go:build unix

package run

import (
	"os"
	"os/exec"
	"syscall"
)

func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

func adapt(*exec.Cmd) error { return nil }

// scratchFile returns a file that goes when its last user closes it.
func scratchFile() (*os.File, error) {
	file, err := os.CreateTemp("", "perch-start-")
	if err == nil {
		_ = os.Remove(file.Name())
	}
	return file, err
}

func become(cmd *exec.Cmd) error {
	if cmd.Dir != "" {
		if err := os.Chdir(cmd.Dir); err != nil {
			return err
		}
	}
	return syscall.Exec(cmd.Path, cmd.Args, cmd.Environ())
}

// killGroup ends a detached process and all that it started.
func killGroup(p *os.Process) error { return syscall.Kill(-p.Pid, syscall.SIGKILL) }
