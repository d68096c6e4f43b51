//go:build (darwin && cgo) || windows

package tray

import (
	"context"

	"perch/core/sys/doctor"
)

// Examine has nothing to ask: the system always has a tray.
func Examine(context.Context) []doctor.Finding {
	return []doctor.Finding{{Name: "tray", Status: doctor.OK, Detail: "the system's own"}}
}
