package mux

import (
	"context"
	"time"
)

// Titled is a pane whose server tells the titles that programs have set.
type Titled interface {
	Pane
	// Titles asks once for those of all the server's panes.
	Titles(ctx context.Context) (Titles, error)
	// TitleKey is this pane's key in them.
	TitleKey() string
}

// Titles is the titles of one server's panes.
type Titles struct {
	ByPane map[string]string
	// Lag is how far behind they may be.
	Lag time.Duration
}
