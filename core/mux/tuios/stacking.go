package tuios

import (
	"context"
	"slices"
)

// windowRow is a window as list-windows gives it. Only later daemons tell which float or are zoomed.
type windowRow struct {
	ID                          string `json:"window_id"`
	Name                        string `json:"custom_name"`
	Title                       string
	Workspace                   int
	X, Y, Width, Height         int
	Minimized, Floating, Zoomed bool
}

type windowList struct {
	Focused string      `json:"focused_window_id"`
	Windows []windowRow `json:"windows"`
}

func (l windowList) find(id string) (windowRow, bool) {
	i := slices.IndexFunc(l.Windows, func(w windowRow) bool { return w.ID == id })
	if i < 0 {
		return windowRow{}, false
	}
	return l.Windows[i], true
}

// overlapping returns the other windows that share some of a window's area, above it or below.
func (l windowList) overlapping(w windowRow) []windowRow {
	return slices.DeleteFunc(slices.Clone(l.Windows), func(other windowRow) bool {
		return other.ID == w.ID || other.Minimized || other.Workspace != w.Workspace ||
			other.X >= w.X+w.Width || w.X >= other.X+other.Width || other.Y >= w.Y+w.Height || w.Y >= other.Y+other.Height
	})
}

// covered reports whether a floating window lies over the middle of a tiled one. It stays above even once that has the focus.
func (l windowList) covered(w windowRow) bool {
	middle := windowRow{ID: w.ID, Workspace: w.Workspace, X: w.X + w.Width/2, Y: w.Y + w.Height/2, Width: 1, Height: 1}
	return !w.Floating && !w.Zoomed && slices.ContainsFunc(l.overlapping(middle), func(other windowRow) bool { return other.Floating })
}

// FocusFollowsAttach implements mux.LateFocuser. In tuios 0.7 focus-window raises nothing, and only a client can.
func (p *pane) FocusFollowsAttach() bool { return !p.daemon.verbs["switch-session"] }

// raise has an attached client put the pane above the windows that overlap it. The client's FocusWindow does nothing
// for the window that has the focus already, so another comes first.
func (p *pane) raise(ctx context.Context) error {
	if !p.FocusFollowsAttach() {
		return nil
	}
	list, err := callOn[windowList](ctx, p, "list-windows", params{})
	own, _ := list.find(p.Window)
	others := list.overlapping(own)
	if err != nil || len(others) == 0 {
		return err
	}
	for _, id := range []string{others[0].ID, p.Window} {
		command := struct {
			Session string   `json:"session"`
			Command string   `json:"command"`
			Args    []string `json:"args"`
		}{p.Session, "FocusWindow", []string{id}}
		if _, err := call[struct{}](ctx, p.daemon.socket, "run-command", command); err != nil {
			return err
		}
	}
	return nil
}
