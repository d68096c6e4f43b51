package mux

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"perch/core/agent"
	"perch/core/sys/proc"
)

// Server is the process that holds a multiplexer's panes.
type Server struct {
	proc.Process
	Kind  agent.PlaceKind
	Table proc.Table
}

// ServerOf returns the process that holds another's terminal, and whether it runs the program that is named as the kind is.
func ServerOf(t proc.Table, kind agent.PlaceKind, inside proc.Process) (Server, bool) {
	holder, held := proc.Holder(t, inside)
	return Server{holder, kind, t}, held && Named(holder, string(kind))
}

// Key is what Pane.Server returns.
func (s Server) Key() string { return fmt.Sprintf("%s/%d/%d", s.Kind, s.PID, s.Start) }

// Awake fails when the server has ended or is suspended, so that nothing waits on one that cannot answer.
func (s Server) Awake() error {
	p, err := proc.Find(s.Table, s.Ref)
	switch {
	case err != nil:
		return fmt.Errorf("the %s server has ended", s.Kind)
	case p.Suspended:
		return fmt.Errorf("the %s server is stopped; continue it with `kill -CONT %d`", s.Kind, p.PID)
	}
	return nil
}

// Holds fails unless the server is awake and a process in one of its panes still has its terminal.
// It stands in for a program that exits 0 for a pane that is missing.
func (s Server) Holds(inside proc.Ref, place agent.Place) error {
	if err := s.Awake(); err != nil {
		return err
	}
	if p, err := proc.Find(s.Table, inside); err != nil || p.TTY == "" {
		return Closed(place)
	}
	return nil
}

// Activity is zero where the system does not tell.
func (s Server) Activity() proc.Activity {
	if meter, ok := s.Table.(proc.Meter); ok {
		return meter.Activity(s.PID)
	}
	return proc.Activity{}
}

// Program returns the server's own binary, since a client of another version may not be able to talk to it.
func (s Server) Program() string {
	if exe, err := s.Table.Exe(s.PID); err == nil && exe != "" {
		return exe
	}
	return string(s.Kind)
}

// Socket returns the one that the server listens on, or "" where the system does not tell.
func (s Server) Socket() string {
	path, _ := s.sockets()
	return path
}

// sockets also returns the far ends of the server's connections.
func (s Server) sockets() (path string, peers []string) {
	files, ok := s.Table.(proc.Files)
	if !ok {
		return "", nil
	}
	open, _ := files.Open(s.PID)
	for _, name := range open {
		socket, _ := files.Socket(name)
		path = cmp.Or(path, socket.Path)
		if socket.Peer != "" {
			peers = append(peers, socket.Peer)
		}
	}
	return path, peers
}

// FirstProcess returns the first process of the pane whose id the server put in a variable.
func (s Server) FirstProcess(variable, id string) (int, error) {
	for _, p := range proc.Children(s.Table, s.PID) {
		if p.Session == p.PID {
			if env, _ := s.Table.Env(p.PID, variable); env[variable] == id && id != "" {
				return p.PID, nil
			}
		}
	}
	return 0, errors.New("no program runs in the pane that has the keyboard")
}

// Closed is the error for a pane that has gone.
func Closed(place agent.Place) error {
	return fmt.Errorf("the %s pane %s has closed", place.Kind, place.Target)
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

// failing holds the last error of each request that is failing.
var failing sync.Map

// LogRequest logs the failure of a request over a socket, once for as long as it fails alike. The runner logs commands.
// The request is the name of a verb or a command, and neither it nor the error may hold a pane's text.
func LogRequest(kind agent.PlaceKind, socket, request string, err error) {
	key := [2]string{socket, request}
	if err == nil {
		failing.Delete(key)
		return
	}
	if last, _ := failing.Swap(key, err.Error()); last != err.Error() {
		slog.Warn("a request to a multiplexer failed", "kind", kind, "socket", socket, "request", request, "err", err)
	}
}
