package proc

import (
	"context"
	"errors"

	"golang.org/x/sys/unix"

	"perch/core/sys/macos"
)

func awaitExit(ctx context.Context, pid int, ended func() bool) error {
	queue, err := macos.OpenQueue()
	if err != nil {
		return err
	}
	defer queue.Close()
	defer context.AfterFunc(ctx, queue.Interrupt)()
	err = queue.Add(pid, unix.EVFILT_PROC, unix.NOTE_EXIT)
	// The first look comes after the watch begins, so a recycled pid is not waited for.
	if errors.Is(err, unix.ESRCH) || ended() {
		return nil
	}
	if err == nil {
		_, err = queue.Wait()
	}
	return err
}
