package tmux

import (
	"context"

	"perch/core/mux"
)

// TitleKey implements mux.Titled.
func (p *pane) TitleKey() string { return p.home.pane }

// Titles implements mux.Titled. tmux takes no title that holds a newline.
func (p *pane) Titles(ctx context.Context) (map[string]string, error) {
	out, err := p.server.run(ctx, "list-panes", "-a", "-F", "#{pane_id} #{pane_title}")
	return mux.ParseTitles(out), err
}
