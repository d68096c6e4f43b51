package mux

import (
	"errors"
	"fmt"

	"perch/core/agent"
	"perch/core/sys/proc"
)

// Awake fails when a server has ended or is suspended, so that nothing waits on one that cannot answer.
func Awake(t proc.Table, kind agent.PlaceKind, server proc.Ref) error {
	p, err := proc.Find(t, server)
	switch {
	case err != nil:
		return fmt.Errorf("the %s server has ended", kind)
	case p.Suspended:
		return fmt.Errorf("the %s server is stopped; continue it with `kill -CONT %d`", kind, p.PID)
	}
	return nil
}

// Program returns the server's own binary, since a client of another version may not be able to talk to it.
func Program(t proc.Table, kind agent.PlaceKind, server proc.Ref) string {
	if exe, err := t.Exe(server.PID); err == nil && exe != "" {
		return exe
	}
	return string(kind)
}

// Closed is the error for a pane that has gone.
func Closed(place agent.Place) error {
	return fmt.Errorf("the %s pane %s has closed", place.Kind, place.Target)
}

// Listening returns the socket that a server listens on, or "" where the system does not tell.
func Listening(t proc.Table, server proc.Ref) string {
	files, ok := t.(proc.Files)
	if !ok {
		return ""
	}
	open, _ := files.Open(server.PID)
	for _, name := range open {
		if socket, _ := files.Socket(name); socket.Path != "" {
			return socket.Path
		}
	}
	return ""
}

// PaneEnv returns the variables that a server gave to the pane of a process. They are taken from the pane's
// first process, since a later one may have changed them, unless that has none.
func PaneEnv(t proc.Table, inside proc.Process, names ...string) map[string]string {
	env, _ := t.Env(inside.Session, names...)
	if env[names[0]] == "" {
		env, _ = t.Env(inside.PID, names...)
	}
	return env
}

// FirstProcess returns the first process of the pane whose id the server put in a variable.
func FirstProcess(t proc.Table, server proc.Ref, variable, id string) (int, error) {
	for _, p := range proc.Children(t, server.PID) {
		if p.Session == p.PID {
			if env, _ := t.Env(p.PID, variable); env[variable] == id && id != "" {
				return p.PID, nil
			}
		}
	}
	return 0, errors.New("no program runs in the pane that has the keyboard")
}
