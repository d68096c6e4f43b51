package mux

import (
	"context"

	"perch/core/agent"
)

// Opener is a multiplexer that perch can start programs in. Env is the launcher's
// environment: it says which server is meant, and is given to one that has to be started.
type Opener interface {
	Kind() agent.PlaceKind
	// PaneVariables names what a server sets to describe a pane to its program. A name may end in *.
	PaneVariables() []string
	// Ready says why no window can be opened, if none can.
	Ready(ctx context.Context, env map[string]string) error
	// Open runs argv, with no shell, in a new window that takes nobody's focus.
	Open(ctx context.Context, env map[string]string, title string, argv []string) error
}

// UnreservedOpener is an Opener whose panes are no Reservers.
type UnreservedOpener interface {
	Opener
	CannotReserve()
}

// Tiler is an Opener that can open several panes side by side.
type Tiler interface {
	Opener
	// OpenTab returns where the tab is, for people to read.
	OpenTab(ctx context.Context, env map[string]string, tab Tab) (agent.Place, error)
	// Tagged returns how many panes bear a tag.
	Tagged(ctx context.Context, env map[string]string, tag string) (int, error)
	// CloseTagged closes those panes and no others.
	CloseTagged(ctx context.Context, env map[string]string, tag string) error
}

// Tab is a window of several panes.
type Tab struct {
	Title string
	// Tag, of letters and digits, stays with each pane wherever it is moved.
	Tag string
	// Rows stacks the panes; otherwise they are columns.
	Rows  bool
	Panes []Tile
	// Focus is the index of the pane that has the keyboard within the tab.
	Focus int
}

// Tile is one pane of a tab.
type Tile struct {
	Argv []string
	// Share is its part of the tab. The shares add up to one.
	Share float64
}
