package host

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"perch/core/agent"
	"perch/core/host/client"
	"perch/core/host/format"
	"perch/core/host/wire"
	"perch/core/mux"
)

// ownSession holds the windows that perch opens.
const ownSession = "perch"

// PaneVariables implements mux.Opener.
func (Mux) PaneVariables() []string {
	return []string{"TERM", "COLORTERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", client.HostVariable, client.PaneVariable}
}

// Ready implements mux.Opener.
func (Mux) Ready(context.Context, map[string]string) error { return client.Available() }

// Open implements mux.Opener.
func (m Mux) Open(ctx context.Context, env map[string]string, title string, argv []string) error {
	_, err := m.newWindow(ctx, env, title, argv)
	return err
}

// newWindow returns the id of the window's pane.
func (m Mux) newWindow(ctx context.Context, env map[string]string, title string, argv []string) (string, error) {
	// This connection keeps a host that is still empty from exiting between the attempts.
	held, err := client.Start(ctx, m.Address, m.Runner, m.Self, env)
	if err != nil {
		return "", err
	}
	defer held.Close()
	window := append([]string{"-n", mux.Literal(format.Escape(title))}, paneArgs(argv)...)
	if _, err := m.run(ctx, env, "has-session", "-t", "="+ownSession); err != nil {
		// A session with no client would be 80x24, which cuts an agent's prompts short.
		id, err := m.run(ctx, env, append([]string{"new-session", "-s", ownSession, "-x", "200", "-y", "50"}, window...)...)
		// Another launch may have made it meanwhile.
		if err == nil || !strings.HasPrefix(err.Error(), "duplicate session") {
			return id, err
		}
	}
	return m.run(ctx, env, append([]string{"new-window", "-t", "=" + ownSession + ":"}, window...)...)
}

// run returns what commands print, less the last newline.
func (m Mux) run(ctx context.Context, env map[string]string, args ...string) (string, error) {
	conn, err := client.Dial(ctx, m.Address)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = conn.Run(ctx, wire.Request{Args: args, Dir: env["HOME"]}, &out, nil)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// paneArgs ends a command that makes a pane. With two words or more, the host uses no shell.
func paneArgs(argv []string) []string {
	args := []string{"-d", "-P", "-F", "#{pane_id}", "--"}
	for _, arg := range argv {
		args = append(args, mux.Literal(arg))
	}
	return args
}

// tagOption lives and dies with its pane.
const tagOption = "@perch_layout"

// OpenTab implements mux.Tiler.
func (m Mux) OpenTab(ctx context.Context, env map[string]string, tab mux.Tab) (agent.Place, error) {
	direction := "-h"
	if tab.Rows {
		direction = "-v"
	}
	panes := make([]string, len(tab.Panes))
	for i, tile := range tab.Panes {
		var err error
		if i == 0 {
			panes[i], err = m.newWindow(ctx, env, tab.Title, tile.Argv)
		} else {
			size := fmt.Sprintf("%.0f%%", 100*shareOf(tab.Panes[i:])/shareOf(tab.Panes[i-1:]))
			panes[i], err = m.run(ctx, env, append([]string{"split-window", direction, "-l", size, "-t", panes[i-1]}, paneArgs(tile.Argv)...)...)
		}
		if err == nil {
			// A command that fails leaves its last words on screen.
			_, err = m.run(ctx, env, "set-option", "-pt", panes[i], tagOption, tab.Tag, ";", "set-option", "-pt", panes[i], "remain-on-exit", "failed")
		}
		if err != nil {
			return agent.Place{}, err
		}
	}
	_, err := m.run(ctx, env, "select-pane", "-t", panes[tab.Focus])
	return agent.Place{Kind: kind, Target: ownSession + ":" + panes[tab.Focus]}, err
}

func shareOf(tiles []mux.Tile) (sum float64) {
	for _, tile := range tiles {
		sum += tile.Share
	}
	return sum
}

// Tagged implements mux.Tiler.
func (m Mux) Tagged(ctx context.Context, env map[string]string, tag string) (int, error) {
	panes, err := m.tagged(ctx, env, tag)
	return len(panes), err
}

// CloseTagged implements mux.Tiler. It makes one request, since the caller may be in one of the panes.
func (m Mux) CloseTagged(ctx context.Context, env map[string]string, tag string) error {
	panes, err := m.tagged(ctx, env, tag)
	if len(panes) > 0 {
		_, err = m.run(ctx, env, strings.Fields("kill-pane -t "+strings.Join(panes, " ; kill-pane -t "))...)
	}
	return err
}

func (m Mux) tagged(ctx context.Context, env map[string]string, tag string) ([]string, error) {
	out, err := m.run(ctx, env, "list-panes", "-a", "-f", "#{==:#{"+tagOption+"},"+tag+"}", "-F", "#{pane_id}")
	if errors.Is(err, client.ErrNotRunning) {
		return nil, nil
	}
	return strings.Fields(out), err
}
