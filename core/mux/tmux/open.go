package tmux

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/mux"
	"perch/core/sys/run"
)

// startLimit allows for a server that has to start and read its configuration.
const startLimit = 15 * time.Second

// PaneVariables implements mux.Opener.
func (*Mux) PaneVariables() []string {
	return []string{"TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TMUX", "TMUX_PANE"}
}

// Ready implements mux.Opener.
func (m *Mux) Ready(_ context.Context, env map[string]string) error {
	_, err := m.windows(env)
	return err
}

// Open implements mux.Opener.
func (m *Mux) Open(ctx context.Context, env map[string]string, title string, argv []string) error {
	w, err := m.windows(env)
	if err == nil {
		_, err = w.Open(ctx, title, argv)
	}
	return err
}

// OpenTab implements mux.Tiler.
func (m *Mux) OpenTab(ctx context.Context, env map[string]string, tab mux.Tab) (agent.Place, error) {
	w, err := m.windows(env)
	if err != nil {
		return agent.Place{}, err
	}
	return w.OpenTab(ctx, tab)
}

// Tagged implements mux.Tiler.
func (m *Mux) Tagged(ctx context.Context, env map[string]string, tag string) (int, error) {
	w, err := m.windows(env)
	if err != nil {
		return 0, err
	}
	panes, err := w.Tagged(ctx, tag)
	return len(panes), err
}

// CloseTagged implements mux.Tiler.
func (m *Mux) CloseTagged(ctx context.Context, env map[string]string, tag string) error {
	w, err := m.windows(env)
	if err != nil {
		return err
	}
	return w.CloseTagged(ctx, tag)
}

// windows talks to the server that `tmux` would reach in an environment.
func (m *Mux) windows(env map[string]string) (mux.Windows, error) {
	program, err := m.programFor(env)
	commands := func(ctx context.Context, args ...string) (string, error) {
		command := run.Command{Argv: append([]string{program, "-u"}, args...), Timeout: startLimit, Outlives: args[0] == "new-session"}
		// A server keeps the folder that it was started in, and so does a session.
		if info, err := os.Stat(env["HOME"]); err == nil && info.IsDir() {
			command.Dir = env["HOME"]
		}
		out, err := m.runner.Output(ctx, command.WithOnly(env))
		return string(out), err
	}
	return mux.Windows{Kind: kind, Run: commands, Refused: refused, NotRunning: notRunning, SessionOption: []string{"destroy-unattached", "off"}}, err
}

// programFor returns the binary of that server if it is running, and else the one on the PATH.
func (m *Mux) programFor(env map[string]string) (string, error) {
	socket := chosenSocket(nil, env)
	all, _ := m.table.List()
	for _, p := range all {
		if mux.Named(p, "tmux") && p.Session == p.PID && p.TTY == "" && p.Name != "tmux: client" && socketAtStart(m.table, p.PID) == socket {
			server := mux.Server{Process: p, Kind: kind, Table: m.table}
			return server.Program(), server.Awake()
		}
	}
	program, err := run.LookOn(m.runner, env["PATH"], "tmux")
	if err != nil {
		return "", errors.New("tmux is not installed, or not on the PATH")
	}
	return program, nil
}

func refused(err error) bool {
	_, exited := errors.AsType[*run.ExitError](err)
	return exited
}

func notRunning(err error) bool {
	exit, exited := errors.AsType[*run.ExitError](err)
	return exited && (strings.HasPrefix(exit.Message, "no server running") || strings.HasPrefix(exit.Message, "error connecting") ||
		strings.HasPrefix(exit.Message, "no current target"))
}
