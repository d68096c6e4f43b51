package zellij

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"perch/core/run"
)

// listedIn returns a layout that has the pane. The file is written once a second, so a new pane
// or a new name for the session takes a moment to show in it.
func (p *pane) listedIn(ctx context.Context) (layout, error) {
	ctx, cancel := context.WithTimeout(ctx, run.DefaultTimeout)
	defer cancel()
	for {
		all, _ := p.layout()
		if _, listed := all.panes[p.fullID()]; listed {
			return all, nil
		}
		select {
		case <-ctx.Done():
			return all, errors.New("the pane's tab is unknown, because zellij writes no session metadata; take disable_session_metadata out of its settings")
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// step walks the focus from one pane to this one: to its tab, to its layer, and then from pane to pane.
func (p *pane) step(ctx context.Context, at string) error {
	all, err := p.listedIn(ctx)
	if err != nil {
		return err
	}
	goal := all.panes[p.fullID()]
	w := walk{pane: p, at: at}
	w.do(ctx, "go-to-tab", strconv.Itoa(goal.tab+1))
	if all.panes[w.at].floating != goal.floating {
		w.do(ctx, "toggle-floating-panes")
	}
	if goal.floating {
		// focus-next-pane leaves floating panes out.
		for _, direction := range []string{"left", "right", "up", "down"} {
			w.repeat(ctx, "move-focus", direction)
		}
	} else {
		w.repeat(ctx, "focus-next-pane")
	}
	if !w.over() {
		return fmt.Errorf("this zellij cannot focus pane %s, which is hidden behind another; 0.44 and later can", p.id)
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

func (w *walk) do(ctx context.Context, action ...string) {
	if w.over() {
		return
	}
	if _, w.err = w.pane.action(ctx, action...); w.err == nil {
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
