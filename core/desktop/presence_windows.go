package desktop

import (
	"context"
	"math"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

var querySession = windows.NewLazySystemDLL("wtsapi32.dll").NewProc("WTSQuerySessionInformationW")

func (u user32) presence(context.Context) Presence {
	p := Presence{Locked: sessionLocked()}
	last := struct{ size, tick uint32 }{size: 8}
	if known, _, _ := u.NewProc("GetLastInputInfo").Call(uintptr(unsafe.Pointer(&last))); known != 0 {
		// The ticks wrap every 49 days, and those of input that a program made up may lie ahead.
		now := uint32(windows.DurationSinceBoot().Milliseconds())
		p.Idle = time.Duration(max(int32(now-last.tick), 0)) * time.Millisecond
	}
	return p
}

func sessionLocked() bool {
	const (
		thisServer    = 0
		thisSession   = math.MaxUint32
		sessionInfoEx = 25
		stateLock     = 0
	)
	// The start of WTSINFOEXW.
	var info *struct{ level, _, id, state, flags uint32 }
	var size uint32
	ok, _, _ := querySession.Call(thisServer, thisSession, sessionInfoEx, uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(&size)))
	if ok == 0 {
		return false
	}
	defer windows.WTSFreeMemory(uintptr(unsafe.Pointer(info)))
	return info.level == 1 && info.flags == stateLock
}
