package desktop

import (
	"slices"
	"strconv"

	"perch/core/sys/proc"
)

// topLevel is a window as Windows describes it.
type topLevel struct {
	handle, owner uintptr
	// pid is, for a console's window, a process on that console and not the console's host.
	pid          int
	class, title string
	visible      bool
}

const (
	consoleClass = "ConsoleWindowClass"
	// Each tab of Windows Terminal has a window of this class, unseen, whose owner is the window around the tab.
	pseudoConsoleClass = "PseudoConsoleWindow"
)

// windowsAmong picks the windows that a person sees. Explorer's are given no pid: it starts
// most programs, and would pass for the app around them.
func windowsAmong(all []topLevel, foreground uintptr, explorer int) []Window {
	var windows []Window
	for _, top := range all {
		if !top.visible || top.owner != 0 || top.title == "" || top.class == pseudoConsoleClass {
			continue
		}
		w := Window{ID: strconv.FormatUint(uint64(top.handle), 10), PID: top.pid, Title: top.title, Active: top.handle == foreground}
		if top.pid == explorer {
			w.PID = 0
		}
		for _, console := range all {
			if console.class == pseudoConsoleClass && console.owner == top.handle || console.class == consoleClass && console.handle == top.handle {
				w.Consoles = append(w.Consoles, console.pid)
			}
		}
		windows = append(windows, w)
	}
	return windows
}

// consolesOf returns the first process of each console that a window holds.
func (s *Survey) consolesOf(w Window) []proc.Process {
	var leaders []proc.Process
	for _, pid := range w.Consoles {
		p, _ := s.Procs.Get(pid)
		if leader, err := s.Procs.Get(p.Session); err == nil {
			leaders = append(leaders, leader)
		}
	}
	return leaders
}

// consoleWindow finds the emulator's window where the process tree cannot: Windows hands
// a console to its default terminal, which is then no ancestor of what runs in it.
func (s *Survey) consoleWindow(e Emulator) (Window, bool) {
	for _, w := range e.screen.windows {
		if slices.ContainsFunc(s.consolesOf(w), func(p proc.Process) bool { return p.TTY == e.process.TTY }) {
			return w, true
		}
	}
	return Window{}, false
}

// consoleTabs is Tabs for an app whose windows name their consoles.
func (s *Survey) consoleTabs(app proc.Process) []proc.Process {
	var tabs []proc.Process
	for _, sc := range s.screens {
		for _, w := range sc.ownedBy(app.PID) {
			tabs = append(tabs, s.consolesOf(w)...)
		}
	}
	return tabs
}
