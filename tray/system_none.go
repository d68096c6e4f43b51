//go:build darwin && !cgo

package tray

import (
	"context"

	"perch/core/sys/doctor"
)

func show(_ context.Context, actions Actions, _ func(surface)) {
	actions.Say("This build has no menu-bar icon, which on macOS needs cgo: build perch on a Mac with CGO_ENABLED=1. Everything else works.")
}

// Examine says that this build has no icon.
func Examine(context.Context) []doctor.Finding {
	return []doctor.Finding{{
		Name: "tray", Status: doctor.Problem, Detail: "this perch was built without cgo, so it has no icon",
		Cure: "Run `xcode-select --install`, and build perch again.",
	}}
}

// TryIcon fails for the same reason.
func TryIcon(ctx context.Context) doctor.Finding {
	lack := Examine(ctx)[0]
	return doctor.Fail("icon", lack.Detail, lack.Cure, nil)
}
