//go:build darwin && !cgo

package tray

import (
	"context"

	"perch/core/sys/doctor"
)

// Examine says that this build has no icon.
func Examine(context.Context) []doctor.Finding {
	return []doctor.Finding{{
		Name: "tray", Status: doctor.Problem, Detail: "this perch was built without cgo, so it has no icon",
		Cure: "Run `xcode-select --install`, and build perch again.",
	}}
}
