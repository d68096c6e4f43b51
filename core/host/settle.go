package host

import (
	"context"
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/host/layout"
)

// watchAgain is the pause after the list of agents has been lost.
const watchAgain = 10 * time.Second

// settle brings everything that follows from a change up to date: sizes, focus, and what the clients show.
func (h *host) settle() {
	if h.marked != nil && h.marked.closed {
		h.marked = nil
	}
	for _, c := range slices.Clone(h.clients) {
		if c.solo != nil && c.solo.closed {
			h.detach(c, "exited")
		}
	}
	for _, s := range h.sessions {
		h.fit(s.current(), h.viewers(s))
	}
	for _, p := range h.panes() {
		size := p.rect().Size
		if view := latest(those(h.clients, func(c *client) bool { return c.solo == p })); view != nil {
			size = view.size
		}
		p.contain(func() {
			p.resize(size)
			p.focus(slices.ContainsFunc(h.clients, func(c *client) bool { return c.pane() == p && !c.blurred }))
		})
	}
	h.watchAgents()
	h.refreshStatus()
	h.freeMemorySoon()
	h.exitIfEmpty()
}

// fit sizes a window for those who look at it. One that nobody looks at keeps its size.
func (h *host) fit(w *window, viewers []*client) {
	rule := w.options.Text("window-size")
	if len(viewers) == 0 || rule == "manual" {
		return
	}
	size := latest(viewers).area().Size
	for _, c := range viewers {
		switch other := c.area().Size; rule {
		case "smallest":
			size = layout.Pair{min(size[0], other[0]), min(size[1], other[1])}
		case "largest":
			size = layout.Pair{max(size[0], other[0]), max(size[1], other[1])}
		}
	}
	w.resize(size)
}

func (h *host) refreshStatus() {
	for _, c := range h.clients {
		c.status = nil
		c.wake()
	}
}

// watchAgents follows the list of agents for as long as some client could show it.
func (h *host) watchAgents() {
	wanted := slices.ContainsFunc(h.clients, func(c *client) bool { return c.hasStatus() })
	switch {
	case wanted && h.stopWatching == nil && h.Watch != nil:
		ctx, stop := context.WithCancel(context.Background())
		h.stopWatching = stop
		show := func(s agent.Snapshot) {
			h.locked("the list of agents", func() {
				if ctx.Err() == nil {
					h.waiting = slices.DeleteFunc(s.Visible().Agents, func(a agent.Agent) bool { return a.State != agent.Waiting || a.Muted })
					h.refreshStatus()
				}
			})
		}
		go func() {
			for ctx.Err() == nil {
				h.Watch(ctx, show)
				show(agent.Snapshot{})
				select {
				case <-ctx.Done():
				case <-time.After(watchAgain):
				}
			}
		}()
	case !wanted && h.stopWatching != nil:
		h.stopWatching()
		h.stopWatching, h.waiting = nil, nil
	}
}
