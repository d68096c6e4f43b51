package tray

import (
	"context"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"

	"perch/core/sys/doctor"
)

// TryIcon asks the taskbar where this process's icon is.
func TryIcon(context.Context) doctor.Finding {
	// These are how systray 1.12.2 names its window and its icon.
	const windowClass, iconID = "SystrayClass", 100
	next := windows.NewLazySystemDLL("user32.dll").NewProc("FindWindowExW")
	locate := windows.NewLazySystemDLL("shell32.dll").NewProc("Shell_NotifyIconGetRect")
	class := windows.StringToUTF16Ptr(windowClass)
	// icon is a NOTIFYICONIDENTIFIER.
	icon := struct {
		size   uint32
		window uintptr
		id     uint32
		guid   windows.GUID
	}{id: iconID}
	icon.size = uint32(unsafe.Sizeof(icon))
	for {
		icon.window, _, _ = next.Call(0, icon.window, uintptr(unsafe.Pointer(class)), 0)
		if icon.window == 0 {
			return doctor.Fail("icon", "the taskbar does not have it", "Run `perch quit`, and start perch again.", nil)
		}
		var owner uint32
		_, _ = windows.GetWindowThreadProcessId(windows.HWND(icon.window), &owner)
		if int(owner) != os.Getpid() {
			continue
		}
		var place windows.Rect
		if result, _, _ := locate.Call(uintptr(unsafe.Pointer(&icon)), uintptr(unsafe.Pointer(&place))); int32(result) >= 0 {
			return doctor.Pass("icon", "the taskbar has it, perhaps among the hidden icons")
		}
	}
}
