//go:build darwin && !cgo

package tray

import "context"

func show(_ context.Context, actions Actions, _ func(surface)) {
	actions.Say("This build has no menu-bar icon, which on macOS needs cgo: build perch on a Mac with CGO_ENABLED=1. Everything else works.")
}
