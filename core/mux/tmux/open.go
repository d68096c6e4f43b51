package tmux

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"perch/core/agent"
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

// tagOption lives and dies with its pane, so no record of perch's can name a pane of a later server.
const tagOption = "@perch_layout"

// OpenTab implements mux.Tiler.
func (m *Mux) OpenTab(ctx context.Context, env map[string]string, tab mux.Tab) (agent.Place, error) {
	c, err := m.callerIn(env)
	if err != nil {
		return agent.Place{}, err
	}
	direction := "-h"
	if tab.Rows {
		direction = "-v"
	}
	var panes []string
	room := 1.0
	for i, tile := range tab.Panes {
		var id string
		if i == 0 {
			id, err = c.newWindow(ctx, tab.Title, tile.Argv)
		} else {
			// The last pane holds the room of all that are still to come.
			rest := room - tab.Panes[i-1].Share
			size := fmt.Sprintf("%.0f%%", math.Round(100*rest/room))
			id, err = paneIn(c.run(ctx, append([]string{"split-window", direction, "-l", size, "-t", panes[i-1]}, paneArgs(tile.Argv)...)...))
			room = rest
		}
		if err == nil {
			_, err = c.run(ctx, "set-option", "-p", "-t", id, tagOption, tab.Tag)
		}
		if err != nil {
			return agent.Place{}, err
		}
		// A command that fails leaves its last words on screen. Before 3.2, tmux refuses this.
		_, _ = c.run(ctx, "set-option", "-p", "-t", id, "remain-on-exit", "failed")
		panes = append(panes, id)
	}
	_, err = c.run(ctx, "select-pane", "-t", panes[tab.Focus])
	return agent.Place{Kind: kind, Target: ownSession + ":" + panes[tab.Focus]}, err
}

// Tagged implements mux.Tiler.
func (m *Mux) Tagged(ctx context.Context, env map[string]string, tag string) (int, error) {
	_, panes, err := m.tagged(ctx, env, tag)
	return len(panes), err
}

// CloseTagged implements mux.Tiler.
func (m *Mux) CloseTagged(ctx context.Context, env map[string]string, tag string) error {
	c, panes, err := m.tagged(ctx, env, tag)
	if err != nil || len(panes) == 0 {
		return err
	}
	// One call, since the caller may be in one of the panes.
	var args []string
	for _, id := range panes {
		args = append(args, ";", "kill-pane", "-t", id)
	}
	_, err = c.run(ctx, args[1:]...)
	return err
}

func (m *Mux) tagged(ctx context.Context, env map[string]string, tag string) (c caller, panes []string, err error) {
	if c, err = m.callerIn(env); err != nil {
		return c, nil, err
	}
	out, err := c.run(ctx, "list-panes", "-a", "-F", "#{"+tagOption+"} #{pane_id}")
	if exit, ok := errors.AsType[*run.ExitError](err); ok && serverless(exit.Message) {
		return c, nil, nil
	}
	for line := range strings.Lines(out) {
		if id, ok := strings.CutPrefix(strings.TrimSpace(line), tag+" "); ok && !slices.Contains(panes, id) {
			panes = append(panes, id)
		}
	}
	return c, panes, err
}

func serverless(message string) bool {
	return strings.HasPrefix(message, "no server running") || strings.HasPrefix(message, "error connecting") ||
		strings.HasPrefix(message, "no current target")
}
