//go:build cgo

package tray

import (
	"context"

	"github.com/ebitengine/purego/objc"

	"perch/core/sys/doctor"
	"perch/core/sys/macos"
)

// TryIcon asks AppKit, on the main thread, about the window that holds the status item.
func TryIcon(ctx context.Context) doctor.Finding {
	answer := make(chan doctor.Finding, 1)
	macos.OnMainThread(func() { answer <- examineStatusItem() })
	select {
	case finding := <-answer:
		return finding
	case <-ctx.Done():
		return doctor.Fail("icon", "the menu's thread does not answer", "Run `perch quit`, and open perch again.", nil)
	}
}

func examineStatusItem() doctor.Finding {
	const occlusionStateVisible = 1 << 1
	const cure = "Make room in the menu bar, where a notch can hide icons, and allow perch in System Settings, Menu Bar."
	finding := doctor.Fail("icon", "it is not in the menu bar", cure, nil)
	windows := macos.Send(macos.Send(macos.Class("NSApplication"), "sharedApplication"), "windows")
	for i := range uint(macos.Send(windows, "count")) {
		window := macos.Send(windows, "objectAtIndex:", i)
		if !objc.Send[bool](window, objc.RegisterName("isKindOfClass:"), macos.Class("NSStatusBarWindow")) {
			continue
		}
		if macos.Send(window, "occlusionState")&occlusionStateVisible != 0 {
			return doctor.Pass("icon", "it shows in the menu bar")
		}
		finding = doctor.Finding{Name: "icon", Status: doctor.NotTried, Detail: "it exists, but is out of sight, as it also is behind a full-screen app", Cure: cure}
	}
	return finding
}
