//go:build windows || (darwin && cgo)

package tray

import (
	"context"

	"fyne.io/systray"

	"perch/core/sys/doctor"
)

// runEventLoop takes the main thread, and takes the tray down when serve returns.
func runEventLoop(serve func(surface)) {
	systray.Run(func() {
		// The callback must return.
		go func() {
			defer systray.Quit()
			serve(system{})
		}()
	}, nil)
}

// Examine has nothing to ask: the system always has a tray.
func Examine(context.Context) []doctor.Finding {
	return []doctor.Finding{{Name: "tray", Status: doctor.OK, Detail: "the system's own"}}
}
