package tmux

import (
	"context"
	"strings"

	"perch/core/mux"
)

// TitleKey implements mux.Titled.
func (p *pane) TitleKey() string { return p.home.pane }

// Titles implements mux.Titled. tmux takes no title that holds a newline.
func (p *pane) Titles(ctx context.Context) (mux.Titles, error) {
	out, err := p.server.run(ctx, "list-panes", "-a", "-F", "#{pane_id} #{pane_title}")
	titles := mux.Titles{ByPane: map[string]string{}}
	for line := range strings.Lines(out) {
		id, title, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		titles.ByPane[id] = title
	}
	return titles, err
}
