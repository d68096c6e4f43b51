package tuios

import (
	"context"

	"perch/core/mux"
)

// TitleKey implements mux.Titled.
func (p *pane) TitleKey() string { return p.Place().Target }

// Titles implements mux.Titled.
func (p *pane) Titles(ctx context.Context) (mux.Titles, error) {
	sessions, err := p.daemon.sessions(ctx)
	titles := mux.Titles{ByPane: map[string]string{}}
	for _, s := range sessions {
		for _, w := range s.Windows {
			titles.ByPane[s.Name+":"+w.ID] = w.Title
		}
	}
	return titles, err
}
