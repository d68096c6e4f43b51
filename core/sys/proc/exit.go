package proc

import (
	"context"
	"errors"
	"time"
)

// AwaitExit blocks until the process has ended or ctx has, and reports whether the process has.
func AwaitExit(ctx context.Context, ref Ref) bool {
	ended := func() bool {
		_, err := Find(System{}, ref)
		return errors.Is(err, ErrGone)
	}
	// The kernel says when; polling is for a system that will not.
	if err := awaitExit(ctx, ref.PID, ended); err == nil {
		return true
	}
	for !ended() {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(500 * time.Millisecond):
		}
	}
	return true
}
