package mux

import (
	"context"
	"errors"

	"perch/core/sys/run"
)

// ErrNoView means that this version of a multiplexer cannot show a pane alone.
var ErrNoView = errors.New("it cannot show one pane alone")

// Viewer is a pane that a terminal can show alone, at that terminal's size and with every key passed on.
type Viewer interface {
	View(ctx context.Context) (run.Command, error)
}
