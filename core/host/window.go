package host

import (
	"slices"

	"perch/core/host/layout"
	"perch/core/host/options"
)

type window struct {
	id, index int
	name      string
	session   *session
	// panes is in order of index. visited has the active pane first, then the last one, and so on.
	panes, visited []*pane
	layout         *layout.Layout
	// size is the one asked for; the layout's is larger when the panes do not fit.
	size layout.Pair
	// preset is the last one chosen, and undo the layout before the last select-layout.
	preset, undo string
	// zoomed shows the active pane alone.
	zoomed, bell bool
	options      *options.Set
}

// newWindow makes a window around a pane, in no session yet.
func (h *host) newWindow(p *pane, index int, size layout.Pair) *window {
	w := &window{id: h.ids.window, index: index, panes: []*pane{p}, visited: []*pane{p}, size: size, layout: layout.New(p.id, size), options: h.options.Child()}
	h.ids.window++
	w.adopt(p)
	return w
}

func (w *window) adopt(p *pane) {
	p.window = w
	p.options.Inherit(w.options)
}

func (w *window) active() *pane { return w.visited[0] }

// activate unzooms, unless keepZoom moves the zoom to the pane.
func (w *window) activate(p *pane, keepZoom bool) {
	if p != w.active() {
		w.visited = toFront(w.visited, p)
		w.zoomed = w.zoomed && keepZoom
	}
}

func (w *window) remove(p *pane) {
	i := slices.Index(w.panes, p)
	w.layout.Remove(p.id)
	w.panes = without(w.panes, p)
	w.visited = without(w.visited, p)
	w.zoomed = false
	if len(w.visited) == 0 {
		w.visited = []*pane{w.panes[max(i-1, 0)]}
	}
}

func (w *window) rename(name string) {
	w.name = name
	_ = put(w.options, "automatic-rename", "off")
}

func (w *window) resize(size layout.Pair) {
	if size != w.size {
		w.size = size
		w.layout.Resize(size)
	}
}

// shown returns the panes that can be seen.
func (w *window) shown() []*pane {
	if w.zoomed {
		return w.visited[:1]
	}
	return w.panes
}

func (w *window) paneIDs() (ids []int) {
	for _, p := range w.panes {
		ids = append(ids, p.id)
	}
	return ids
}

func (p *pane) rect() layout.Rect {
	if w := p.window; w.zoomed && w.active() == p {
		return layout.Rect{Size: w.layout.Size()}
	}
	return p.window.layout.Rect(p.id)
}

func (p *pane) index() int {
	return slices.Index(p.window.panes, p) + p.window.options.Int("pane-base-index")
}

// neighbour returns the pane that touches this one in a direction, going round the window, or nil.
// Of several, it is the one that was active last.
func (p *pane) neighbour(a layout.Axis, forwards bool) *pane {
	w := p.window
	own := w.layout.Rect(p.id)
	round := w.layout.Size()[a] + 1
	return first(slices.Concat(w.visited, w.panes), func(other *pane) bool {
		before := w.layout.Rect(other.id)
		after := own
		if forwards {
			before, after = after, before
		}
		return other != p && (before.End(a)+1)%round == after.At[a] && before.At[1-a] < after.End(1-a) && after.At[1-a] < before.End(1-a)
	})
}

// flagLetters stand for a bell, the current window, the last one, the marked pane and zoom.
const flagLetters = "!*-MZ"

func (w *window) flags(h *host) (flags string) {
	for i, set := range []bool{w.bell, w == w.session.current(), w == second(w.session.visited), slices.Contains(w.panes, h.marked), w.zoomed} {
		if set {
			flags += flagLetters[i : i+1]
		}
	}
	return flags
}

// replaceVisited forgets a pane that has left. The one that came becomes active if that one was, or if asked.
func (w *window) replaceVisited(left, came *pane, activate bool) {
	if activate || w.active() == left {
		w.activate(came, true)
	}
	w.visited = without(w.visited, left)
}
