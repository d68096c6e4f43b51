package desktop

import (
	"context"
	"errors"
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

// Focus says whether the host's very terminal is in front. It changes nothing, not even a title.
func (s *Survey) Focus(ctx context.Context, h Emulator) Focus {
	active, ok := h.screen.active()
	switch {
	case h.Reach != Windowed && ok:
		return Elsewhere
	case h.Reach != Windowed:
		return Unknown
	case !ok || active.PID != h.App.PID:
		return Elsewhere
	}
	window, certain := s.window(h)
	switch {
	case certain && !window.Active:
		return Elsewhere
	case certain && s.alone(h):
		return Here
	}
	if tab := s.tabOf(h); tab != nil {
		return s.tabFocus(ctx, tab, certain)
	}
	return Unknown
}

// Away reports proof that nobody is at the host's screen.
func (s *Survey) Away(ctx context.Context, h Emulator) bool {
	sc := h.screen
	if sc.Away == nil {
		return false
	}
	if sc.away == nil {
		sc.away = new(sc.Away(ctx))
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

// FrontTab returns the first process of the tab that has the keyboard, if the host's emulator has several and tells.
func (s *Survey) FrontTab(ctx context.Context, h Emulator) (proc.Process, bool) {
	if s.tabOf(h) == nil || s.alone(h) {
		return proc.Process{}, false
	}
	for _, tab := range s.Tabs(h.App) {
		h.Tab, h.process = tab, tab
		if s.Focus(ctx, h) == Here {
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
