package mux

import (
	"fmt"

	"perch/core/agent"
	"perch/core/proc"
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
