package host

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"perch/core/agent"
	"perch/core/host/client"
	"perch/core/mux"
)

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
