package desktop

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"perch/core/sys/proc"
)

// Focus is what is known of whether a terminal has the keyboard.
type Focus int

// The answers, from worst to best.
const (
	Elsewhere Focus = iota
	Unknown
	Here
)

// Focus says whether the process's very terminal is in front. It changes nothing, not even a title.
func (s *Survey) Focus(ctx context.Context, e Emulator) Focus {
	active, ok := e.screen.active()
	switch {
	case e.Reach != Windowed && ok:
		return Elsewhere
	case e.Reach != Windowed:
		return Unknown
	case !ok || active.PID != e.App.PID:
		return Elsewhere
	}
	window, certain := s.window(e)
	switch {
	case certain && !window.Active:
		return Elsewhere
	case certain && s.alone(e):
		return Here
	}
	if tab := s.tabOf(e); tab != nil {
		return s.tabFocus(ctx, tab, certain)
	}
	return Unknown
}

// Away reports proof that nobody is at the emulator's screen.
func (s *Survey) Away(ctx context.Context, e Emulator) bool {
	sc := e.screen
	if sc.Presence == nil {
		return false
	}
	if sc.away == nil {
		sc.away = new(sc.Presence(ctx).Away())
	}
	return *sc.away
}

// Active returns the window that has the focus, and its program, in perch's own session
// or failing that in the session of one of these processes.
func (s *Survey) Active(ctx context.Context, pids ...int) (Window, proc.Process, bool) {
	session := s.Own
	if !session.Graphical() {
		session = s.sessionOf(pids...)
	}
	w, ok := s.screenOf(ctx, session).active()
	app, _ := s.Procs.Get(w.PID)
	return w, app, ok
}

// FrontTab returns the first process of the tab that has the keyboard, if the emulator has several and tells.
func (s *Survey) FrontTab(ctx context.Context, e Emulator) (proc.Process, bool) {
	if s.tabOf(e) == nil || s.alone(e) {
		return proc.Process{}, false
	}
	for _, tab := range s.Tabs(e.App) {
		e.Tab = tab
		e.process = tab
		if s.Focus(ctx, e) == Here {
			return tab, true
		}
	}
	return proc.Process{}, false
}

// RaiseWindow raises a window that Active once returned.
func (s *Survey) RaiseWindow(ctx context.Context, id string, app int, pids ...int) error {
	sc := s.screenOf(ctx, s.sessionOf(append([]int{app}, pids...)...))
	if sc.err != nil {
		return sc.err
	}
	i := slices.IndexFunc(sc.windows, func(w Window) bool { return w.ID == id && (app == 0 || w.PID == app) })
	if i < 0 {
		return errors.New("the window has closed")
	}
	return sc.Backend.Raise(ctx, sc.windows[i])
}

// Title is the title of a terminal's window, or why that cannot be told.
type Title struct {
	Text string
	Err  error
}

// Titles takes one look for processes that are in no pane. It changes nothing, so it has an answer
// only where a window provably holds that one terminal: only the front tab names a window. On macOS it asks the app.
func (d *Desktop) Titles(ctx context.Context, processes []proc.Process) map[proc.Ref]Title {
	s := d.Survey()
	titles := make(map[proc.Ref]Title, len(processes))
	for _, p := range processes {
		titles[p.Ref] = s.title(ctx, p)
	}
	return titles
}

func (s *Survey) title(ctx context.Context, p proc.Process) Title {
	e, wrapper := s.Trace(ctx, p)
	switch {
	case wrapper != nil:
		return Title{Err: fmt.Errorf("it runs inside %s", wrapper.Name)}
	case e.Reach != Windowed:
		return Title{Err: e.unreachable()}
	}
	if _, onMac := e.screen.Backend.(*mac); onMac {
		return s.macTitle(ctx, e)
	}
	if window, certain := s.window(e); certain && s.alone(e) {
		return Title{Text: window.Title}
	}
	return Title{Err: fmt.Errorf("%s shows other terminals too", e.appName())}
}
