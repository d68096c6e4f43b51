package run

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"
)

// Script runs a command that the person wrote, and so may do anything: its output is dropped,
// and at its deadline whatever it started ends with it.
func (s System) Script(ctx context.Context, c Command) error {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	cmd, err := s.Prepare(ctx, c)
	if err != nil {
		return err
	}
	detach(cmd)
	var stderr opening
	cmd.Stdin, cmd.Stderr = bytes.NewReader(c.Stdin), &stderr
	cmd.Cancel, cmd.WaitDelay = func() error { return killGroup(cmd.Process) }, time.Second
	switch err := cmd.Run(); {
	case err == nil, cmd.ProcessState != nil && cmd.ProcessState.Success():
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("%s: stopped after %s: %w", filepath.Base(c.Argv[0]), c.Timeout, ErrTimeout)
	default:
		return describe(c, err, string(stderr))
	}
}

// opening keeps the start of what is written to it.
type opening []byte

func (o *opening) Write(p []byte) (int, error) {
	const most = 4096
	*o = append(*o, p[:min(len(p), most-len(*o))]...)
	return len(p), nil
}
