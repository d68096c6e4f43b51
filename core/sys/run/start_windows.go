package run

import (
	"crypto/rand"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"
)

// adapt keeps a console window from flashing up when the tray, which has none, starts a program.
func adapt(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	return checkBatchArguments(cmd.Path, cmd.Args[1:])
}

func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
}

// scratchFile returns a file that goes when its last user closes it.
func scratchFile() (*os.File, error) {
	path := filepath.Join(os.TempDir(), "perch-start-"+rand.Text())
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}

func become(cmd *exec.Cmd) error {
	// Ctrl-C reaches every process of the console, and is meant for the command.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	cmd.SysProcAttr = nil
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	return cmd.Run()
}

// killGroup reaches only the process itself here.
func killGroup(p *os.Process) error { return p.Kill() }
