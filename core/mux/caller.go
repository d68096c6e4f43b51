package mux

// This file is what a multiplexer knows of the command that perch is running as.

import (
	"context"
	"slices"

	"perch/core/agent"
	"perch/core/sys/proc"
)

// Session is a pane or a Command whose own session can take a new window.
type Session interface {
	// OpenWindow runs argv, with no shell, in a new window that takes nobody's focus.
	OpenWindow(ctx context.Context, title string, argv []string) error
}

// Commander is a multiplexer that runs commands outside any pane, for a key or a status line.
type Commander interface {
	Mux
	// CommandOf returns the command that a process is part of, or nil. It asks the server nothing.
	CommandOf(p proc.Process) Command
}

// Command is one that a multiplexer runs outside any pane. What it prints, and any exit code but 0, is shown over a pane.
type Command interface {
	Session
	// Alone reports whether the process is the whole command, so that no script reads its exit code.
	Alone() bool
	// Clients returns the pids of the server's clients: that of the session's last key, or zero, and all of them.
	Clients(ctx context.Context) (last int, all []int, err error)
	// Tell shows a line on a client's message line.
	Tell(ctx context.Context, client int, message string) error
	// Mark lets the person's own formats tell the windows that hold a pane with one of these first processes.
	// The marks lapse unless it is called at each refresh of the status line.
	Mark(ctx context.Context, firsts []int) error
}

// CommandOf returns the command that a process is part of, or nil.
func (set Set) CommandOf(p proc.Process) (agent.PlaceKind, Command) {
	for _, m := range set {
		commander, ok := m.(Commander)
		if !ok {
			continue
		}
		if command := commander.CommandOf(p); command != nil {
			return m.Kind(), command
		}
	}
	return "", nil
}

// SessionOf returns the session that a process was started in. That is nil for a multiplexer with no Session, and it fails as Locate does.
func (set Set) SessionOf(ctx context.Context, t proc.Table, p proc.Process) (agent.PlaceKind, Session, error) {
	if kind, command := set.CommandOf(p); command != nil {
		return kind, command, nil
	}
	// What an agent runs may have no terminal of its own.
	line := append([]proc.Process{p}, proc.Ancestors(t, p)...)
	onTerminal := slices.IndexFunc(line, func(p proc.Process) bool { return p.TTY != "" })
	if onTerminal < 0 {
		return "", nil, ErrOutside
	}
	pane, err := set.Locate(ctx, SubjectFor(t, line[onTerminal]))
	if err != nil {
		return "", nil, err
	}
	session, _ := pane.(Session)
	return pane.Place().Kind, session, nil
}
