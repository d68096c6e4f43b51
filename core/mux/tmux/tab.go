package tmux

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"perch/core/agent"
	"perch/core/mux"
	"perch/core/sys/run"
)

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
