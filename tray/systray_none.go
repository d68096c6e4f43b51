//go:build darwin && !cgo

package tray

import "context"

func awaitHost(_ context.Context, actions Actions) bool {
	actions.Say("This build has no menu-bar icon, which on macOS needs cgo: build perch on a Mac with CGO_ENABLED=1. Everything else works.")
	return false
}

func runSystem(func(surface)) {}
