package tmux

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"perch/core/mux"
	"perch/core/sys/run"
)

const (
	// ownSession holds the windows that perch opens.
	ownSession = "perch"
	// A session with no client is 80x24 unless told, which cuts an agent's prompts short.
	ownColumns, ownRows = "200", "50"
	// startLimit allows for a server that has to start and read its configuration.
	startLimit = 15 * time.Second
)

// PaneVariables implements mux.Opener.
func (*Mux) PaneVariables() []string {
	return []string{"TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TMUX", "TMUX_PANE"}
}

// Ready implements mux.Opener.
func (m *Mux) Ready(_ context.Context, env map[string]string) error {
	_, err := m.callerIn(env)
	return err
}

// Open implements mux.Opener.
func (m *Mux) Open(ctx context.Context, env map[string]string, title string, argv []string) error {
	c, err := m.callerIn(env)
	if err == nil {
		_, err = c.newWindow(ctx, title, argv)
	}
	return err
}

// caller talks to the server that `tmux` would reach in an environment, which may not be running yet.
type caller struct {
	runner  run.Runner
	program string
	env     map[string]string
}

func (m *Mux) callerIn(env map[string]string) (caller, error) {
	c := caller{runner: m.runner, env: env}
	socket, _, _ := strings.Cut(env["TMUX"], ",")
	socket = cmp.Or(socket, filepath.Join(cmp.Or(env["TMUX_TMPDIR"], "/tmp"), "tmux-"+strconv.Itoa(os.Getuid()), "default"))
	all, _ := m.table.List()
	for _, p := range all {
		if mux.Named(p, "tmux") && p.Session == p.PID && p.TTY == "" && p.Name != "tmux: client" && socketAtStart(m.table, p.PID) == socket {
			c.program = mux.Program(m.table, kind, p.Ref)
			return c, mux.Awake(m.table, kind, p.Ref)
		}
	}
	var err error
	if c.program, err = run.LookOn(m.runner, env["PATH"], "tmux"); err != nil {
		return c, errors.New("tmux is not installed, or not on the PATH")
	}
	return c, nil
}

func (c caller) run(ctx context.Context, args ...string) (string, error) {
	command := run.Command{Argv: append([]string{c.program, "-u"}, args...), Timeout: startLimit, Outlives: args[0] == "new-session"}
	// A server keeps the folder that it was started in, and so does a session.
	if info, err := os.Stat(c.env["HOME"]); err == nil && info.IsDir() {
		command.Dir = c.env["HOME"]
	}
	out, err := c.runner.Output(ctx, command.WithOnly(c.env))
	return string(out), err
}

// newWindow returns the id of the window's pane.
func (c caller) newWindow(ctx context.Context, title string, argv []string) (string, error) {
	window := append([]string{"-n", mux.Literal(strings.ReplaceAll(title, "#", "##"))}, paneArgs(argv)...)
	add := append([]string{"new-window", "-t", "=" + ownSession + ":"}, window...)
	create := slices.Concat([]string{"new-session", "-s", ownSession, "-x", ownColumns, "-y", ownRows}, window,
		[]string{";", "set-option", "-t", "=" + ownSession + ":", "destroy-unattached", "off"})
	// Another launch may make the session between the first two.
	var failure error
	for _, args := range [][]string{add, create, add} {
		out, err := c.run(ctx, args...)
		if _, refused := errors.AsType[*run.ExitError](err); !refused {
			return paneIn(out, err)
		}
		if failure == nil || args[0] == "new-session" {
			failure = err
		}
	}
	return "", failure
}

// paneArgs ends a command that makes a pane. With two words or more, tmux uses no shell.
func paneArgs(argv []string) []string {
	args := []string{"-d", "-P", "-F", "made #{pane_id}", "--"}
	for _, arg := range argv {
		args = append(args, mux.Literal(arg))
	}
	return args
}

func paneIn(out string, err error) (string, error) {
	for line := range strings.Lines(out) {
		if id, ok := strings.CutPrefix(strings.TrimSpace(line), "made "); ok {
			return id, nil
		}
	}
	return "", cmp.Or(err, fmt.Errorf("tmux named no new pane: %q", out))
}
