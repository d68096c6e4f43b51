//go:build unix

package trial

import (
	"io"
	"os/exec"

	"github.com/creack/pty"
)

// startOnTerminal returns what closes the terminal.
func startOnTerminal(cmd *exec.Cmd) (hangUp func(), err error) {
	master, err := pty.Start(cmd)
	if err != nil {
		return nil, err
	}
	// On macOS a process does not finish exiting while its terminal has unread output.
	go func() { _, _ = io.Copy(io.Discard, master) }()
	return func() { _ = master.Close() }, nil
}
