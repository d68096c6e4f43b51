package host

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"perch/core/host/layout"
	"perch/core/host/options"
)

type session struct {
	id        int
	name, dir string
	// windows is in order of index. visited has the current window first, then the last one, and so on.
	windows, visited  []*window
	options           *options.Set
	env               environment
	created, activity time.Time
}

func (s *session) current() *window { return s.visited[0] }

func (s *session) window(index int) *window {
	return first(s.windows, func(w *window) bool { return w.index == index })
}

func (s *session) show(w *window) {
	s.visited = toFront(s.visited, w)
	w.bell = false
}

func (s *session) add(w *window) {
	w.session = s
	s.windows = append(s.windows, w)
	s.sort()
	if len(s.visited) == 0 {
		s.show(w)
	}
}

func (s *session) sort() {
	slices.SortFunc(s.windows, func(a, b *window) int { return cmp.Compare(a.index, b.index) })
}

// remove falls back on the last window, or else the previous one.
func (s *session) remove(w *window) {
	previous := step(s.windows, w, -1)
	s.windows = without(s.windows, w)
	s.visited = without(s.visited, w)
	if len(s.visited) == 0 && previous != w {
		s.show(previous)
	}
}

func (s *session) freeIndex(from int) int {
	for s.window(from) != nil {
		from++
	}
	return from
}

// makeRoomAt moves windows up, so that an index is free.
func (s *session) makeRoomAt(index int) {
	for i := s.freeIndex(index); i > index; i-- {
		s.window(i - 1).index = i
	}
}

// indexFor returns the index for a new window: the one wanted, or for a negative one the first that is free.
func (s *session) indexFor(index int) (int, error) {
	if index < 0 {
		return s.freeIndex(s.options.Int("base-index")), nil
	}
	if s.window(index) != nil {
		return 0, fmt.Errorf("create window failed: index %d in use", index)
	}
	return index, nil
}

func (h *host) sessionNamed(name string) *session {
	return first(h.sessions, func(s *session) bool { return s.name == name })
}

func (h *host) sortSessions() {
	slices.SortFunc(h.sessions, func(a, b *session) int { return cmp.Compare(a.name, b.name) })
}

// latestSession returns the one most recently used, or nil.
func (h *host) latestSession() *session {
	if len(h.sessions) == 0 {
		return nil
	}
	return slices.MaxFunc(h.sessions, func(a, b *session) int { return a.activity.Compare(b.activity) })
}

// sizeFor is the size of a new window.
func (h *host) sizeFor(s *session) (size layout.Pair) {
	if viewers := h.viewers(s); len(viewers) > 0 {
		return latest(viewers).area().Size
	}
	_, _ = fmt.Sscanf(s.options.Text("default-size"), "%dx%d", &size[0], &size[1])
	return size
}

func (h *host) killSession(s *session) {
	for _, w := range slices.Clone(s.windows) {
		h.killWindow(w)
	}
}

func (h *host) killWindow(w *window) {
	for _, p := range w.panes {
		p.close()
	}
	s := w.session
	s.remove(w)
	if s.options.On("renumber-windows") {
		for i, other := range s.windows {
			other.index = s.options.Int("base-index") + i
		}
	}
	if len(s.windows) > 0 {
		return
	}
	h.sessions = without(h.sessions, s)
	for _, c := range h.viewers(s) {
		if next := h.latestSession(); next != nil && !s.options.On("detach-on-destroy") {
			c.session = next
		} else {
			h.detach(c, "exited")
		}
	}
}

func (h *host) killPane(p *pane) {
	if w := p.window; len(w.panes) == 1 {
		h.killWindow(w)
	} else {
		p.close()
		w.remove(p)
	}
}

func (h *host) windows() (all []*window) {
	for _, s := range h.sessions {
		all = append(all, s.windows...)
	}
	return all
}

func (h *host) panes() (all []*pane) {
	for _, w := range h.windows() {
		all = append(all, w.panes...)
	}
	return all
}

func (h *host) killAll() {
	for _, c := range slices.Clone(h.clients) {
		h.detach(c, "server exited")
	}
	for _, s := range slices.Clone(h.sessions) {
		h.killSession(s)
	}
}
