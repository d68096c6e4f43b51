// Package mux is what perch asks of a terminal multiplexer. Each one is a
// package below this, and knows no agent program.
package mux

import (
	"context"
	"errors"
	"time"

	"perch/core/agent"
	"perch/core/sys/proc"
	"perch/core/sys/run"
)

// ErrOutside means that a process is in no pane.
var ErrOutside = errors.New("not in a pane")

// Mux is one kind of multiplexer, with all its servers. It is safe for concurrent use.
type Mux interface {
	Kind() agent.PlaceKind
	// Locate returns the pane whose terminal the subject is on, or ErrOutside. It runs
	// nothing for a process that plainly is not its own. Any other error means that
	// the process is in one of its panes and the server does not say which.
	Locate(ctx context.Context, s Subject) (Pane, error)
}

// Recorder is a multiplexer that keeps a record of its own of which agent is in which pane.
type Recorder interface {
	// Opaque reports whether a server runs whose panes are not in the process table, so that
	// only Locate can tell that an agent has entered or left one. It asks the server nothing.
	Opaque() bool
}

// Subject is a process to locate.
type Subject struct {
	Process proc.Process
	// Harness and SessionID are set for an agent, since a multiplexer may keep a record of its own.
	Harness   string
	SessionID string
}

// Pane is one pane, held by stable ids. Its methods fail with the reason once it has gone.
type Pane interface {
	Place() agent.Place
	// Server is equal for panes that one client can move between.
	Server() string
	// Clients returns the attached terminals that could be brought to this pane.
	Clients(ctx context.Context) ([]Client, error)
	// Focus brings a client to the pane. It raises no window.
	Focus(ctx context.Context, c Client) error
	// Attach returns the command that shows the pane in a terminal of its own.
	Attach(ctx context.Context) (run.Command, error)
}

// Client is a terminal attached to a multiplexer.
type Client struct {
	// ID is the multiplexer's own name for it.
	ID string
	// PID is the client's process, which leads to its window or to an outer pane; zero if unknown.
	PID int
	// OnSession is set when it shows the pane's session, OnPane when that pane provably has its keyboard.
	OnSession, OnPane bool
	// LastInput is the person's last key in it; zero if unknown.
	LastInput time.Time
	// HostFocused is set when the multiplexer has proof that the client's window has the focus.
	HostFocused bool
}

// Capturer is a pane whose screen can be read exactly, with no effect on it.
type Capturer interface {
	// Capture returns the visible rows, joined by newlines. They hold styling, and may hold other escapes.
	Capture(ctx context.Context) (string, error)
}

// Tracker is a pane that can say what a client shows now, so that a jump can be undone.
type Tracker interface {
	// Showing returns the first process of the pane that has the client's keyboard.
	Showing(ctx context.Context, c Client) (pid int, err error)
}

// LateFocuser is a pane that cannot be focused until a client is attached. With none,
// its Attach command shows the session, and a Focus has to follow.
type LateFocuser interface {
	FocusFollowsAttach()
}

// Error is a multiplexer that holds a process and does not answer.
type Error struct {
	Kind agent.PlaceKind
	Err  error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Set is every multiplexer that perch knows. One that may go by a record of its own comes last,
// since its record can name the pane around another multiplexer.
type Set []Mux

// Locate returns the innermost pane that holds the subject. It fails with ErrOutside or an *Error.
func (set Set) Locate(ctx context.Context, s Subject) (Pane, error) {
	for _, m := range set {
		pane, err := m.Locate(ctx, s)
		if err == nil {
			return pane, nil
		}
		if !errors.Is(err, ErrOutside) {
			return nil, &Error{Kind: m.Kind(), Err: err}
		}
	}
	return nil, ErrOutside
}

// SubjectOf returns the subject for an agent's process, or proc.ErrGone.
func SubjectOf(t proc.Table, a agent.Agent) (Subject, error) {
	p, err := proc.Find(t, proc.Ref{PID: a.PID, Start: a.Local.Start})
	// An editor started from a pane passes on its variables, and so leaves a record that names it.
	if a.Place.Kind == agent.PlaceApp || a.Place.Kind == agent.PlaceHeadless {
		return Subject{Process: p}, err
	}
	return Subject{Process: p, Harness: a.Harness, SessionID: a.SessionID}, err
}
