package desktop

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"perch/core/sys/proc"
)

// ErrNoWindowCalls is GNOME on Wayland as it comes.
var ErrNoWindowCalls = errors.New("GNOME lets no program raise a window")

// Reach ranks what can be done for a host, worst first.
type Reach int

const (
	// Remote is a terminal on another machine.
	Remote Reach = iota
	// Windowless is a terminal whose window cannot be found.
	Windowless
	// Windowed is one whose program has windows that can be raised.
	Windowed
)

// Emulator is the program that puts a process on the screen: a terminal emulator, an editor or another app.
type Emulator struct {
	App   proc.Process
	Reach Reach
	// Tab is the first process of the terminal; it is zero for a process that has none.
	Tab proc.Process

	process proc.Process
	screen  *screen
}

// Unfound is the host of a terminal whose process is not known.
func Unfound() Emulator {
	return Emulator{Reach: Windowless, screen: &screen{err: errors.New("perch cannot tell which terminal shows it")}}
}

// Trace finds what shows a process that is in no multiplexer's pane. If its terminal belongs to a
// wrapper such as sudo, script or an editor in a terminal, it returns that instead, to be traced in turn.
func (s *Survey) Trace(ctx context.Context, p proc.Process) (host Emulator, wrapper *proc.Process) {
	host.process = p
	line := append([]proc.Process{p}, proc.Ancestors(s.Procs, p)...)
	if holder, ok := proc.Holder(s.Procs, p); ok {
		host.Tab, _ = s.Procs.Get(p.Session)
		line = append([]proc.Process{holder}, proc.Ancestors(s.Procs, holder)...)
	}
	host.App, host.Reach = line[0], Windowless
	if kindOf(host.App.Name) == remoteApp {
		host.Reach, host.screen = Remote, s.screenOf(ctx, nil)
		return host, nil
	}
	host.screen = s.screenOf(ctx, s.sessionOf(host.Tab.PID, p.PID, host.App.PID))
	if window, ok := s.consoleWindow(host); ok {
		host.App, _ = s.Procs.Get(window.PID)
		host.Reach = Windowed
		return host, nil
	}
	if app, ok := s.appOfHelper(host.screen, host.App); ok {
		line[0] = app
	}
	for i, candidate := range line {
		kind := kindOf(candidate.Name)
		switch {
		case len(host.screen.ownedBy(candidate.PID)) > 0:
			host.App, host.Reach = candidate, Windowed
			return host, nil
		case kind == editorApp && i+1 < len(line) && line[i+1].Name == candidate.Name:
			// One of an editor's helpers; its windows belong to the first of the family.
		case kind != unknownApp:
			// An emulator opened from a pane keeps that pane's terminal, and is not in it.
			host.App = candidate
			return host, nil
		case candidate.TTY != "" && candidate.TTY != p.TTY:
			if candidate.Group == candidate.Foreground {
				return host, &candidate
			}
			return host, nil
		}
	}
	return host, nil
}

// unreachable says why the host has no window to raise.
func (h Emulator) unreachable() error {
	switch {
	case h.Reach == Remote:
		return fmt.Errorf("its terminal is on another machine (%s)", h.App.Name)
	case h.screen.err != nil:
		return h.screen.err
	}
	return fmt.Errorf("no window belongs to %s", h.App.Name)
}

// variables returns what the emulator told the host's terminal about itself.
func (s *Survey) variables(h Emulator, names ...string) map[string]string {
	env, err := s.Procs.Env(h.Tab.PID, names...)
	if err != nil || len(env) == 0 {
		env, _ = s.Procs.Env(h.process.PID, names...) // login and sudo keep theirs to themselves
	}
	return env
}

// Tabs returns the first process of each terminal that an app holds.
func (s *Survey) Tabs(app proc.Process) []proc.Process {
	tabs, ok := s.tabs[app.PID]
	if !ok {
		if tabs = s.consoleTabs(app); tabs == nil {
			tabs = s.leadersBelow(app, 3)
		}
		s.tabs[app.PID] = tabs
	}
	return tabs
}

func (s *Survey) leadersBelow(parent proc.Process, depth int) []proc.Process {
	var leaders []proc.Process
	for _, child := range proc.Children(s.Procs, parent.PID) {
		if child.TTY != "" && child.Session == child.PID {
			leaders = append(leaders, child)
		} else if depth > 1 && kindOf(child.Name) != emulatorApp {
			leaders = append(leaders, s.leadersBelow(child, depth-1)...)
		}
	}
	return leaders
}

// window returns the host's window where that is certain without a probe. WINDOWID counts only if it
// names a window of this very app, since one emulator inherits it from another.
func (s *Survey) window(h Emulator) (Window, bool) {
	if window, ok := s.consoleWindow(h); ok {
		return window, true
	}
	owned := h.screen.ownedBy(h.App.PID)
	if len(owned) == 1 {
		return owned[0], true
	}
	id := s.variables(h, "WINDOWID")["WINDOWID"]
	if i := slices.IndexFunc(owned, func(w Window) bool { return w.ID == id }); i >= 0 {
		return owned[i], true
	}
	return Window{}, false
}

// alone reports whether the host's terminal is provably all that its window holds.
func (s *Survey) alone(h Emulator) bool {
	if h.Tab.PID == 0 || kindOf(h.App.Name) == editorApp {
		return false
	}
	if window, ok := s.consoleWindow(h); ok {
		return len(window.Consoles) == 1
	}
	tabs := s.Tabs(h.App)
	if len(tabs) <= 1 {
		return len(tabs) == 1 && tabs[0].TTY == h.Tab.TTY
	}
	id := s.variables(h, "WINDOWID")["WINDOWID"]
	owned := h.screen.ownedBy(h.App.PID)
	return len(owned) > 1 && slices.ContainsFunc(owned, func(w Window) bool { return w.ID == id }) &&
		!slices.ContainsFunc(tabs, func(tab proc.Process) bool {
			return tab.PID != h.Tab.PID && s.variables(Emulator{Tab: tab}, "WINDOWID")["WINDOWID"] == id
		})
}
