package tuiostest

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"github.com/creack/pty"

	"perch/core/term/grid"
)

const columns, rows = 120, 40

type session struct {
	name string
	// windows are stacked, with the first on top.
	windows []*window
	focused *window
}

type window struct {
	id, name  string
	grants    []string
	process   *os.Process
	pty       *os.File
	screen    *grid.Grid
	minimized bool
	// record is what a hook has said of its agent. As in the real daemon, it can outlast the agent.
	record Params
}

func (d *daemon) openWindow(s *session, name string, argv []string, focus bool) (*window, *Error) {
	if len(argv) == 0 {
		argv = []string{"bash", "--norc", "--noprofile"}
	}
	var id [16]byte
	_, _ = rand.Read(id[:])
	w := &window{id: fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]), screen: grid.New(columns, rows)}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = append(os.Environ(), "TERM=xterm-256color", "TERM_PROGRAM=TUIOS", "TUIOS_ENV=1",
		"TUIOS_SOCKET="+Socket(), "TUIOS_SESSION="+s.name, "TUIOS_PANE_ID="+w.id, "TUIOS_WINDOW_ID="+w.id)
	w.name = name
	if d.generation != Older {
		w.grants = []string{"admin"}
		cmd.Env = append(cmd.Env, "TUIOS_PANE_TOKEN=token-"+w.id, "TUIOS_PANE_GRANTS=admin", "TUIOS_PANE_TTY=tty-"+w.id,
			"TUIOS_HOST=here", "TUIOS_WINDOW_NAME="+name, "HERDR_ENV=1", "HERDR_PANE_ID="+w.id)
	}
	var err error
	w.pty, err = pty.StartWithSize(cmd, &pty.Winsize{Cols: columns, Rows: rows})
	if err != nil {
		return nil, &Error{Code: "command_failed", Message: err.Error()}
	}
	w.process = cmd.Process
	s.windows = append(s.windows, w)
	if focus {
		s.focused = w
		s.raise(w)
	}
	go func() {
		for buf := make([]byte, 1<<15); ; {
			n, err := w.pty.Read(buf)
			if err != nil {
				return
			}
			d.locked(func() { _, _ = w.screen.Write(buf[:n]) })
		}
	}()
	go func() {
		_ = cmd.Wait()
		d.locked(func() { s.close(w) })
	}()
	return w, nil
}

func (s *session) raise(w *window) {
	s.windows = slices.Insert(slices.DeleteFunc(s.windows, func(other *window) bool { return other == w }), 0, w)
}

func (s *session) close(w *window) {
	_ = w.process.Signal(syscall.SIGHUP)
	_ = w.pty.Close()
	s.windows = slices.DeleteFunc(s.windows, func(other *window) bool { return other == w })
	if s.focused == w {
		s.focused = nil
		if len(s.windows) > 0 {
			s.focused = s.windows[0]
		}
	}
}

func (s *session) row(w *window) Params {
	return Params{
		"window_id": w.id, "title": w.screen.Title(), "focused": s.focused == w, "minimized": w.minimized,
		"workspace": 1, "width": columns, "height": rows,
	}
}
