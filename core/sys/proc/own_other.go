//go:build !linux

package proc

// UnmapOwnCode does nothing on this system.
func UnmapOwnCode() {}
