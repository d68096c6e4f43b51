package tuios

import (
	"context"
	"errors"
	"slices"
)

// CannotReserve implements mux.UnreservedOpener.
func (*Mux) CannotReserve() {}

// PaneVariables implements mux.Opener.
func (*Mux) PaneVariables() []string {
	return append([]string{"TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TUIOS_SERVER"}, markers...)
}

// Ready implements mux.Opener.
func (*Mux) Ready(ctx context.Context, env map[string]string) error {
	_, _, err := sessionFor(ctx, env)
	return err
}

// Open implements mux.Opener.
func (*Mux) Open(ctx context.Context, env map[string]string, title string, argv []string) error {
	socket, session, err := sessionFor(ctx, env)
	if err == nil {
		_, err = call[struct{}](ctx, socket, "new-window", params{Session: session, Name: title, Focus: new(false), Command: argv})
	}
	return err
}

// sessionFor picks the caller's own session, else one that a terminal shows, else the first.
func sessionFor(ctx context.Context, env map[string]string) (socket, session string, err error) {
	socket = socketIn(env)
	if socket == "" {
		return "", "", errors.New("no tuios daemon is running; start one with `tuios new`")
	}
	sessions, err := daemon{socket: socket}.sessions(ctx)
	if err != nil {
		return "", "", err
	}
	if len(sessions) == 0 {
		return "", "", errors.New("tuios has no session; make one with `tuios new`")
	}
	at := slices.IndexFunc(sessions, func(s sessionRow) bool {
		return slices.ContainsFunc(s.Windows, func(w struct{ ID string }) bool { return w.ID == env[paneVariable] })
	})
	if at < 0 {
		at = slices.IndexFunc(sessions, func(s sessionRow) bool { return s.Attached })
	}
	return socket, sessions[max(at, 0)].Name, nil
}
