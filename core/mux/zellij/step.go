package zellij

import (
	"context"
	"errors"
	"fmt"
	"strconv"
)

// crossings allows for a step that zellij drops, and for a layout that was out of date.
const crossings = 3

// listedIn returns a layout that has the pane. The file is written once a second, so a new pane
// or a new name for the session takes a moment to show in it.
func (p *pane) listedIn(ctx context.Context) (all layout, err error) {
	if !retry(ctx, func() bool {
		all, _ = p.layout()
		_, listed := all.panes[p.fullID()]
		return listed
	}) {
		err = errors.New("the pane's tab is unknown, because zellij writes no session metadata; take disable_session_metadata out of its settings")
	}
	return all, err
}

// step walks the focus from one pane to this one, for where a pane's id is of no use.
func (p *pane) step(ctx context.Context, at string) error {
	w := walk{pane: p, at: at}
	for try := 0; try < crossings && !w.over(); try++ {
		all, err := p.listedIn(ctx)
		if err != nil {
			return err
		}
		w.cross(ctx, all)
	}
	if !w.over() {
		return fmt.Errorf("this zellij cannot focus pane %s, which is hidden behind another", p.id)
	}
	return w.err
}

// walk takes steps until it has arrived or one has failed.
type walk struct {
	pane *pane
	at   string
	err  error
}

func (w *walk) over() bool { return w.err != nil || w.at == w.pane.fullID() }

// cross goes to the pane's tab, to its layer, and then from pane to pane.
func (w *walk) cross(ctx context.Context, all layout) {
	goal := all.panes[w.pane.fullID()]
	w.do(ctx, "go-to-tab", strconv.Itoa(goal.tab+1))
	if all.panes[w.at].floating != goal.floating {
		w.do(ctx, "toggle-floating-panes")
	}
	if !goal.floating {
		w.repeat(ctx, "focus-next-pane") // which leaves floating panes out
		return
	}
	for _, direction := range []string{"left", "right", "up", "down"} {
		w.repeat(ctx, "move-focus", direction)
	}
}

func (w *walk) do(ctx context.Context, action ...string) {
	if w.over() {
		return
	}
	_, w.err = w.pane.action(ctx, action...)
	if w.err == nil {
		w.at, w.err = w.pane.current(ctx)
	}
}

// repeat takes one step again and again, until it leads to a pane for the second time.
func (w *walk) repeat(ctx context.Context, action ...string) {
	for seen := map[string]bool{}; !w.over() && !seen[w.at]; {
		seen[w.at] = true
		w.do(ctx, action...)
	}
}
