package steer

import (
	"context"
	"errors"
	"fmt"
	"os"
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
	path := filepath.Join(dir, string(id)+".lock")
	for {
		lock := files.Lock(path)
		if _, err := lock.TryLockContext(ctx, pollEvery); errors.Is(err, context.DeadlineExceeded) {
			return nil, errors.New("another perch is still writing to it")
		} else if err != nil {
			return nil, fmt.Errorf("cannot take its lock: %w", err)
		}
		// Each holder removes the file, and a lock on a removed one keeps nobody out.
		held, _ := lock.Stat()
		if named, err := os.Stat(path); err == nil && os.SameFile(held, named) {
			return func() {
				_ = os.Remove(path)
				_ = lock.Close()
			}, nil
		}
		_ = lock.Close()
	}
}
