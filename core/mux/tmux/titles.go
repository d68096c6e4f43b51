package tmux

import (
	"context"
	"strings"
)

// TitleKey implements mux.Titled.
func (p *pane) TitleKey() string { return p.home.pane }

// Titles implements mux.Titled. tmux takes no title that holds a newline.
func (p *pane) Titles(ctx context.Context) (map[string]string, error) {
	out, err := p.server.run(ctx, "list-panes", "-a", "-F", "#{pane_id} #{pane_title}")
	titles := map[string]string{}
	for line := range strings.Lines(out) {
		id, title, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		titles[id] = title
	}
	return titles, err
}
