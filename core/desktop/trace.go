package desktop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"perch/core/sys/proc"
)

// ErrNoWindowCalls is GNOME on Wayland as it comes.
var ErrNoWindowCalls = errors.New("GNOME lets no program raise a window")

// Reach ranks what can be done for an emulator, worst first.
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
	// folder is set for an agent that an app runs with no terminal, and is where that agent works.
	folder string
	// tmuxPane is set when the terminal is a control client's, and is the id of the pane whose own tab is meant.
	tmuxPane string
}

// WithTmuxPane returns the tab that the emulator of a tmux client in control mode has made for a pane, if it makes such tabs.
func (e Emulator) WithTmuxPane(id string) (Emulator, bool) {
	e.tmuxPane = id
	return e, specOf(e.App.Name).showsTmuxPanes
}

// RemoteEmulator is the emulator of a terminal that a server shows on another machine.
func RemoteEmulator(server proc.Process) Emulator {
	return Emulator{App: server, Reach: Remote, screen: &screen{err: errNoDisplay}}
}

// UnknownEmulator is the emulator of a terminal whose process is not known.
func UnknownEmulator() Emulator {
	return Emulator{Reach: Windowless, screen: &screen{err: errors.New("perch cannot tell which terminal shows it")}}
}

// Trace finds what shows a process that is in no multiplexer's pane. If its terminal belongs to a
// wrapper such as sudo, script or an editor in a terminal, it returns that instead, to be traced in turn.
func (s *Survey) Trace(ctx context.Context, p proc.Process) (e Emulator, wrapper *proc.Process) {
	e.process = p
	chain := append([]proc.Process{p}, proc.Ancestors(s.Procs, p)...)
	if holder, ok := proc.Holder(s.Procs, p); ok {
		e.Tab, _ = s.Procs.Get(p.Session)
		chain = append([]proc.Process{holder}, proc.Ancestors(s.Procs, holder)...)
	}
	e.App = chain[0]
	e.Reach = Windowless
	if kindOf(e.App.Name) == remoteApp {
		e.Reach = Remote
		e.screen = s.screenOf(ctx, nil)
		return e, nil
	}
	e.screen = s.screenOf(ctx, s.sessionOf(e.Tab.PID, p.PID, e.App.PID))
	if window, ok := s.consoleWindow(e); ok {
		e.App, _ = s.Procs.Get(window.PID)
		e.Reach = Windowed
		return e, nil
	}
	if app, ok := s.appOfHelper(e.screen, e.App); ok {
		chain[0] = app
	}
	for i, candidate := range chain {
		kind := kindOf(candidate.Name)
		switch {
		case len(e.screen.ownedBy(candidate.PID)) > 0:
			e.App = candidate
			e.Reach = Windowed
			return e, nil
		case kind == editorApp && i+1 < len(chain) && chain[i+1].Name == candidate.Name:
			// One of an editor's helpers; its windows belong to the first of the family.
		case kind != unknownApp:
			// An emulator opened from a pane keeps that pane's terminal, and is not in it.
			e.App = candidate
			return e, nil
		case candidate.TTY != "" && candidate.TTY != p.TTY:
			if candidate.Group == candidate.Foreground {
				return e, &candidate
			}
			return e, nil
		}
	}
	return e, nil
}

// TraceApp finds the app that runs an agent with no terminal: its nearest ancestor that has a window. An app may have
// been started in a terminal, and handed that on, so the search ends with the terminal's first process.
func (s *Survey) TraceApp(ctx context.Context, p proc.Process, folder string) (Emulator, bool) {
	ancestors := proc.Ancestors(s.Procs, p)
	e := Emulator{Reach: Windowless, process: p, folder: folder, screen: s.screenOf(ctx, s.sessionOf(p.PID, p.Parent))}
	for _, ancestor := range ancestors {
		if app, ok := s.appOfHelper(e.screen, ancestor); ok {
			ancestor = app
		}
		switch {
		case kindOf(e.App.Name) == editorApp && ancestor.Name != e.App.Name && len(e.screen.ownedBy(ancestor.PID)) > 0:
			return e, true // the editor has no window, and this is only what started it
		case len(e.screen.ownedBy(ancestor.PID)) > 0:
			e.App = ancestor
			e.Reach = Windowed
			return e, true
		case kindOf(ancestor.Name) == editorApp:
			e.App = ancestor
		case ancestor.TTY != "" && ancestor.PID == ancestor.Session:
			return e, e.App.PID != 0
		}
	}
	return e, true
}

// unreachable says why the emulator has no window to raise.
func (e Emulator) unreachable() error {
	switch {
	case e.Reach == Remote:
		return fmt.Errorf("its terminal is on another machine (%s)", e.App.Name)
	case e.screen.err != nil:
		return e.screen.err
	case e.App.Name == "":
		return errors.New("the program that runs it has no window")
	}
	return fmt.Errorf("no window belongs to %s", e.App.Name)
}

// variables returns what the emulator told the process's terminal about itself.
func (s *Survey) variables(e Emulator, names ...string) map[string]string {
	env, err := s.Procs.Env(e.Tab.PID, names...)
	if err != nil || len(env) == 0 {
		env, _ = s.Procs.Env(e.process.PID, names...) // login and sudo keep theirs to themselves
	}
	return env
}

func (s *Survey) windowID(e Emulator) string { return s.variables(e, "WINDOWID")["WINDOWID"] }

// Tabs returns the first process of each terminal that an app holds.
func (s *Survey) Tabs(app proc.Process) []proc.Process {
	tabs, ok := s.tabs[app.PID]
	if !ok {
		tabs = s.consoleTabs(app)
		if tabs == nil {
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

// window returns the emulator's window where that is certain without a probe. WINDOWID counts only if it
// names a window of this very app, since one emulator inherits it from another.
func (s *Survey) window(e Emulator) (Window, bool) {
	if window, ok := s.consoleWindow(e); ok {
		return window, true
	}
	owned := e.screen.ownedBy(e.App.PID)
	if len(owned) == 1 {
		return owned[0], true
	}
	id := s.windowID(e)
	if i := slices.IndexFunc(owned, func(w Window) bool { return w.ID == id }); i >= 0 {
		return owned[i], true
	}
	return Window{}, false
}

// alone reports whether the process's terminal is provably all that its window holds.
func (s *Survey) alone(e Emulator) bool {
	if e.Tab.PID == 0 || e.tmuxPane != "" || kindOf(e.App.Name) == editorApp {
		return false
	}
	if window, ok := s.consoleWindow(e); ok {
		return len(window.Consoles) == 1
	}
	tabs := s.Tabs(e.App)
	if len(tabs) <= 1 {
		return len(tabs) == 1 && tabs[0].TTY == e.Tab.TTY
	}
	id := s.windowID(e)
	owned := e.screen.ownedBy(e.App.PID)
	return len(owned) > 1 && slices.ContainsFunc(owned, func(w Window) bool { return w.ID == id }) &&
		!slices.ContainsFunc(tabs, func(tab proc.Process) bool {
			return tab.PID != e.Tab.PID && s.windowID(Emulator{Tab: tab}) == id
		})
}

func (e Emulator) appName() string { return strings.TrimSuffix(e.App.Name, "-") }
