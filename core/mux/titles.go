package mux

import "context"

// Titled is a pane whose server tells the titles that programs have set.
type Titled interface {
	Pane
	// Titles asks once for those of all the server's panes.
	Titles(ctx context.Context) (map[string]string, error)
	// TitleKey is this pane's key in them.
	TitleKey() string
}
