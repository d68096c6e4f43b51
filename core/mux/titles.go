package mux

import (
	"context"
	"strings"
)

// Titled is a pane whose server tells the titles that programs have set.
type Titled interface {
	Pane
	// Titles asks once for those of all the server's panes.
	Titles(ctx context.Context) (map[string]string, error)
	// TitleKey is this pane's key in them.
	TitleKey() string
}

// ParseTitles reads a line for each pane: its key, a space and its title.
func ParseTitles(listing string) map[string]string {
	titles := map[string]string{}
	for line := range strings.Lines(listing) {
		key, title, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		titles[key] = title
	}
	return titles
}
