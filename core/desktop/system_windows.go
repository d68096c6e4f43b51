package desktop

import (
	"context"
	"errors"
	"runtime"
	"strconv"
	"unsafe"

	"golang.org/x/sys/windows"

	"perch/core/sys/proc"
	"perch/core/sys/run"
)

func systems(proc.Table, run.Runner) func(Session) System {
	u := user32{windows.NewLazySystemDLL("user32.dll")}
	return func(Session) System { return System{Backend: u, Presence: u.presence} }
}

type user32 struct{ *windows.LazyDLL }

var _ Backend = user32{}

// call is for functions that take no pointer.
func (u user32) call(name string, args ...uintptr) uintptr {
	result, _, _ := u.NewProc(name).Call(args...)
	return result
}

func ownerOf(window uintptr) (pid int, thread uintptr) {
	var process uint32
	id, _ := windows.GetWindowThreadProcessId(windows.HWND(window), &process)
	return int(process), uintptr(id)
}

func (u user32) Windows(context.Context) ([]Window, error) {
	// The list can change under the walk, and so lead it in a circle.
	const most, getOwner = 10000, 4
	next, title, owner := u.NewProc("FindWindowExW"), u.NewProc("InternalGetWindowText"), u.NewProc("GetWindow")
	var all []topLevel
	text := make([]uint16, 512)
	for handle, _, _ := next.Call(0, 0, 0, 0); handle != 0 && len(all) < most; handle, _, _ = next.Call(0, handle, 0, 0) {
		w := topLevel{handle: handle, visible: windows.IsWindowVisible(windows.HWND(handle))}
		w.pid, _ = ownerOf(handle)
		w.owner, _, _ = owner.Call(handle, getOwner)
		n, _ := windows.GetClassName(windows.HWND(handle), &text[0], int32(len(text)))
		w.class = windows.UTF16ToString(text[:n])
		length, _, _ := title.Call(handle, uintptr(unsafe.Pointer(&text[0])), uintptr(len(text)))
		w.title = windows.UTF16ToString(text[:int32(length)])
		all = append(all, w)
	}
	explorer, _ := ownerOf(uintptr(windows.GetShellWindow()))
	return windowsAmong(all, uintptr(windows.GetForegroundWindow()), explorer), nil
}

// Raise does without the usual trick of faking a press of Alt, since perch sends no key unasked.
func (u user32) Raise(ctx context.Context, w Window) error {
	id, err := strconv.ParseUint(w.ID, 10, 64)
	if err != nil {
		return err
	}
	handle := uintptr(id)
	if u.call("IsIconic", handle) != 0 {
		u.call("ShowWindowAsync", handle, windows.SW_RESTORE)
	}
	if u.call("SetForegroundWindow", handle) == 0 && !u.raiseAsForeground(handle) {
		u.call("FlashWindow", handle, 1)
		return errors.New("the system kept the window from coming forward, and flashes its taskbar button instead")
	}
	await(ctx, callTimeout, func() bool { return uintptr(windows.GetForegroundWindow()) == handle })
	return nil
}

// raiseAsForeground borrows the active window's right to hand over the focus.
func (u user32) raiseAsForeground(handle uintptr) bool {
	active := uintptr(windows.GetForegroundWindow())
	if u.call("IsHungAppWindow", active) != 0 {
		return false
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	_, theirs := ownerOf(active)
	ours := uintptr(windows.GetCurrentThreadId())
	u.call("AttachThreadInput", ours, theirs, 1)
	defer u.call("AttachThreadInput", ours, theirs, 0)
	return u.call("SetForegroundWindow", handle) != 0
}
