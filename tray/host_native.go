//go:build windows || (darwin && cgo)

package tray

import "fyne.io/systray"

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
