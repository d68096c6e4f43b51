package tuios

import (
	"context"
)

// TitleKey implements mux.Titled.
func (p *pane) TitleKey() string { return p.Place().Target }

// Titles implements mux.Titled.
func (p *pane) Titles(ctx context.Context) (map[string]string, error) {
	sessions, err := p.daemon.sessions(ctx)
	titles := map[string]string{}
	for _, s := range sessions {
		for _, w := range s.Windows {
			titles[s.Name+":"+w.ID] = w.Title
		}
	}
	return titles, err
}
