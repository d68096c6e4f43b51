// Package desktoptest is a window system for tests.
package desktoptest

import (
	"context"
	"slices"
	"sync"

	"perch/core/desktop"
	"perch/core/sys/proc"
	"perch/core/sys/run"
)

// Screen holds the windows that a test put on it. The zero value is empty and ready.
type Screen struct {
	// Lack makes it a desktop whose windows cannot be reached.
	Lack   error
	Locked bool
	// Stuck makes it ignore a raise without a word.
	Stuck bool
	// Refusal is what a raise returns.
	Refusal error

	mu      sync.Mutex
	windows []desktop.Window
	asked   int
}

var _ desktop.Backend = (*Screen)(nil)

// Desktop returns a desktop on this screen.
func (s *Screen) Desktop(procs proc.Table, runner run.Runner) *desktop.Desktop {
	return &desktop.Desktop{
		Procs: procs, Runner: runner, Own: desktop.Session{"DISPLAY": ":0"},
		SystemOf: func(desktop.Session) desktop.System {
			return desktop.System{Backend: s, Presence: func(context.Context) desktop.Presence { return desktop.Presence{Locked: s.Locked} }}
		},
	}
}

// Add opens a window, which takes the focus.
func (s *Screen) Add(w desktop.Window) {
	s.mu.Lock()
	s.windows = append(s.windows, w)
	s.mu.Unlock()
	s.Activate(w.ID)
}

// Remove closes a window.
func (s *Screen) Remove(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.windows = slices.DeleteFunc(s.windows, func(w desktop.Window) bool { return w.ID == id })
}

// Activate gives a window the focus.
func (s *Screen) Activate(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range s.windows {
		s.windows[i].Active = s.windows[i].ID == id
	}
}

// Active returns the id of the window that has the focus.
func (s *Screen) Active() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, w := range s.windows {
		if w.Active {
			return w.ID
		}
	}
	return ""
}

// Asked counts the listings so far.
func (s *Screen) Asked() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.asked
}

// Windows implements desktop.Backend.
func (s *Screen) Windows(context.Context) ([]desktop.Window, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked++
	if s.Lack != nil {
		return nil, s.Lack
	}
	return slices.Clone(s.windows), nil
}

// Raise implements desktop.Backend.
func (s *Screen) Raise(_ context.Context, w desktop.Window) error {
	if !s.Stuck {
		s.Activate(w.ID)
	}
	return s.Refusal
}
