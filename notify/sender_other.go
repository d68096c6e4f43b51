//go:build !darwin

package notify

// listenForClicks has work only on macOS.
func listenForClicks() {}
