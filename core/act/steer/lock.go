package steer

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"perch/core/agent"
	"perch/core/sys/files"
)

// lockWait allows for a queue of writers, each of which may wait for a slow screen.
const lockWait = 30 * time.Second

// lock serialises the writes to one agent, across processes.
func (g Gate) lock(ctx context.Context, id agent.ID) (unlock func(), err error) {
	dir, err := g.LockFolder()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	unlock, err = files.Hold(ctx, filepath.Join(dir, string(id)+".lock"))
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, errors.New("another perch is still writing to it")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot take its lock: %w", err)
	}
	return unlock, nil
}
