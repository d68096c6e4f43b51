// Package desktop finds the window and the tab that show a process, raises them,
// and tells whether they are in front of the person. It knows no multiplexer.
package desktop

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	"perch/core/sys/doctor"
	"perch/core/sys/proc"
	"perch/core/sys/run"
)

// callTimeout bounds each exchange with a window system or an emulator.
const callTimeout = time.Second

// errNoDisplay means that no graphical session could be found.
var errNoDisplay = errors.New("there is no graphical session")

// Window is a top-level window.
type Window struct {
	// ID is the backend's own name for it.
	ID     string
	PID    int
	Title  string
	Active bool
	// Consoles has a process from each console that it holds, on Windows.
	Consoles []int
}

// Backend is one window system. It holds no connection between calls, and each call has a deadline.
type Backend interface {
	Windows(ctx context.Context) ([]Window, error)
	Raise(ctx context.Context, w Window) error
}

// System is what can be asked of one graphical session.
type System struct {
	// Backend is nil where windows can be neither listed nor raised, and Lack then says why and what would help.
	Backend Backend
	Lack    error
	// Fallback knows only some windows, as Xwayland does. It is tried for raising when Backend is of no use.
	Fallback Backend
	// AppsOnly is set where each Window stands for a whole app, and has no title.
	AppsOnly bool
	// Presence may be nil.
	Presence func(ctx context.Context) Presence
}

// Desktop is the way to the person's windows. It is safe for concurrent use.
type Desktop struct {
	Procs  proc.Table
	Runner run.Runner
	// Own is this process's session, which is empty at login or over SSH.
	Own Session
	// SystemOf picks the backends for a session.
	SystemOf func(Session) System

	token atomic.Pointer[activationToken]
}

// New returns this machine's desktop. It connects to nothing yet.
func New(procs proc.Table, runner run.Runner) *Desktop {
	own := Session{}
	for _, name := range sessionVariables() {
		if value := os.Getenv(name); value != "" {
			own[name] = value
		}
	}
	return &Desktop{Procs: procs, Runner: runner, Own: own, SystemOf: systems(procs, runner)}
}

// Survey is one look at the desktop: it asks each thing once, so it soon goes stale.
// It is for one goroutine.
type Survey struct {
	*Desktop
	screens map[string]*screen
	tabs    map[int][]proc.Process
	fronts  map[string]string
}

// Survey begins a look.
func (d *Desktop) Survey() *Survey {
	return &Survey{Desktop: d, screens: map[string]*screen{}, tabs: map[int][]proc.Process{}, fronts: map[string]string{}}
}

// screen is a session with the windows that it had when asked.
type screen struct {
	System
	session Session
	windows []Window
	// err says why there is no list.
	err  error
	away *bool
}

func (s *Survey) screenOf(ctx context.Context, session Session) *screen {
	if known, ok := s.screens[session.key()]; ok {
		return known
	}
	sc := &screen{session: session, err: errNoDisplay}
	if session.Graphical() {
		sc.System = s.SystemOf(session)
		sc.list(ctx)
	}
	s.screens[session.key()] = sc
	return sc
}

func (sc *screen) list(ctx context.Context) {
	sc.err = sc.Lack
	if sc.Backend != nil {
		sc.windows, sc.err = sc.Backend.Windows(ctx)
	}
	if sc.err != nil {
		slog.Debug("cannot list the windows", "error", sc.err)
	}
}

func (sc *screen) active() (Window, bool) {
	for _, w := range sc.windows {
		if w.Active {
			return w, true
		}
	}
	return Window{}, false
}

func (sc *screen) ownedBy(pid int) []Window {
	var owned []Window
	for _, w := range sc.windows {
		if w.PID == pid {
			owned = append(owned, w)
		}
	}
	return owned
}

// curable is a Backend that can say what would make it work.
type curable interface{ cure() string }

// Examine says how perch raises windows in its own session.
func (d *Desktop) Examine(ctx context.Context) []doctor.Finding {
	finding := func(status doctor.Status, detail, cure string) []doctor.Finding {
		return []doctor.Finding{{Name: "windows", Status: status, Detail: detail, Cure: cure}}
	}
	if !d.Own.Graphical() {
		return finding(doctor.Note, "no graphical session here", "Panes can still be focused, and `perch attach` shows an agent in this terminal.")
	}
	sc := d.Survey().screenOf(ctx, d.Own)
	switch {
	case sc.Backend == nil:
		return finding(doctor.Note, sc.err.Error(), `Run agents in a multiplexer, and set open = "new-window" in the settings.`)
	case sc.err == nil:
		return finding(doctor.OK, "raised through "+nameOf(sc.Backend), "")
	}
	cure := "`perch open` gives the reason. " + `Meanwhile, open = "new-window" in the settings needs no raising.`
	if backend, ok := sc.Backend.(curable); ok {
		cure = backend.cure()
	}
	// The error is left out: it can quote a variable's value, such as a socket's path.
	return finding(doctor.Problem, "cannot be listed through "+nameOf(sc.Backend), cure)
}

func nameOf(b Backend) string {
	if named, ok := b.(fmt.Stringer); ok {
		return named.String()
	}
	return "the system's own calls"
}
