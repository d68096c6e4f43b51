package proc

import (
	"context"

	"golang.org/x/sys/windows"
)

func awaitExit(ctx context.Context, pid int, ended func() bool) error {
	process, err := open(pid, windows.SYNCHRONIZE)
	if err != nil {
		return err
	}
	defer process.close()
	// The first look comes after the open, so a recycled pid is not waited for.
	if ended() {
		return nil
	}
	cancel, err := windows.CreateEvent(nil, 1, 0, nil)
	if err != nil {
		return err
	}
	// Whichever of the two comes last closes the event.
	waited := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		_ = windows.SetEvent(cancel)
		<-waited
		_ = windows.CloseHandle(cancel)
	})
	which, err := windows.WaitForMultipleObjects([]windows.Handle{process.Handle, cancel}, false, windows.INFINITE)
	if close(waited); stop() {
		_ = windows.CloseHandle(cancel)
	}
	if err == nil && which != windows.WAIT_OBJECT_0 {
		return ctx.Err()
	}
	return err
}
