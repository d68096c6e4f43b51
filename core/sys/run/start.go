package run

import (
	"context"
	"time"
)

// startGrace is how long a launched program gets to fail, as a terminal with no display does.
const startGrace = 300 * time.Millisecond

// Start implements Runner.
func (s System) Start(c Command) error {
	c.Outlives = true
	cmd, err := s.Prepare(context.Background(), c)
	if err != nil {
		return err
	}
	detach(cmd)
	// A pipe would break when perch quits, and take the program with it.
	stderr, err := scratchFile()
	if err == nil {
		defer stderr.Close()
		cmd.Stderr = stderr
	}
	if err := cmd.Start(); err != nil {
		return describe(c, err, "")
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	select {
	case <-time.After(startGrace):
		return nil
	case err := <-exited:
		if err == nil {
			return nil
		}
		said := make([]byte, 4096)
		n, _ := stderr.ReadAt(said, 0)
		return describe(c, err, string(said[:n]))
	}
}

// Become hands this terminal to a command. It returns only when that fails or,
// on Windows, when the command ends.
func (s System) Become(c Command) error {
	cmd, err := s.Prepare(context.Background(), c)
	if err != nil {
		return err
	}
	if err := become(cmd); err != nil {
		return describe(c, err, "")
	}
	return nil
}
