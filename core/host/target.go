package host

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"perch/core/host/format"
	"perch/core/host/layout"
)

// level is what a command acts on. It decides how a target with no : or . is read.
type level int

const (
	ofNothing level = iota
	ofSession
	ofWindow
	ofPane
)

// current is the pane that a command with no target acts on, or nil when there is none at all.
func (c *cmdContext) current() *pane {
	switch {
	case c.here != nil && !c.here.closed:
		return c.here
	case c.client != nil && c.client.attached():
		return c.client.pane()
	case len(c.sessions) > 0:
		return c.latestSession().current().active()
	}
	return nil
}

// find returns the pane that a target names: for a session or a window, its active one.
func (c *cmdContext) find(target string, of level) (*pane, error) {
	switch target {
	case "=", "{mouse}":
		if c.mouse == nil || c.mouse.pane == nil || c.mouse.pane.closed {
			return nil, errors.New("no mouse target")
		}
		return c.mouse.pane, nil
	case "~", "{marked}":
		if c.marked == nil {
			return nil, errors.New("no marked target")
		}
		return c.marked, nil
	}
	sessionPart, rest, colon := strings.Cut(target, ":")
	if !colon {
		sessionPart = ""
		rest = target
	}
	windowPart, panePart, period := strings.Cut(rest, ".")
	bare := !colon && !period && target != ""
	switch {
	case !bare:
	case target[0] == '%' || of == ofPane && target[0] != '@' && target[0] != '$':
		windowPart = ""
		panePart = target
	case target[0] == '$' || of == ofSession && target[0] != '@':
		sessionPart = target
		windowPart = ""
	}

	p := c.current()
	if sessionPart != "" {
		s := c.findSession(sessionPart)
		if s == nil {
			return nil, fmt.Errorf("can't find session: %s", strings.TrimPrefix(sessionPart, "="))
		}
		p = s.current().active()
	} else if p == nil {
		return nil, errors.New("no sessions")
	}
	if windowPart != "" {
		w := c.findWindow(p.window.session, windowPart, sessionPart == "")
		if w == nil {
			return nil, fmt.Errorf("can't find window: %s", strings.TrimPrefix(windowPart, "="))
		}
		p = w.active()
	}
	if panePart == "" {
		return p, nil
	}
	if found := c.findPane(p.window, panePart); found != nil {
		return found, nil
	}
	if w := c.findWindow(p.window.session, panePart, true); w != nil && bare && target[0] != '%' {
		return w.active(), nil
	}
	return nil, fmt.Errorf("can't find pane: %s", panePart)
}

// findIndex is find for a window that need not exist yet. The index is negative when the target names none.
func (c *cmdContext) findIndex(target string) (*session, int, error) {
	sessionPart, windowPart, colon := strings.Cut(target, ":")
	if !colon {
		sessionPart = ""
		windowPart = target
	}
	p, err := c.find(sessionPart+":", ofSession)
	if err != nil {
		return nil, 0, err
	}
	s := p.window.session
	if by, relative := offset(windowPart); relative && s.current().index+by >= 0 {
		return s, s.current().index + by, nil
	}
	if index, err := strconv.ParseUint(strings.TrimPrefix(windowPart, "="), 10, 31); err == nil {
		return s, int(index), nil
	}
	p, err = c.find(target, ofWindow)
	if err != nil {
		return nil, 0, err
	}
	if windowPart == "" || c.findWindow(s, windowPart, false) == nil && target[0] != '@' {
		return p.window.session, -1, nil
	}
	return p.window.session, p.window.index, nil
}

func (h *host) findSession(name string) *session {
	if strings.HasPrefix(name, "$") {
		return first(h.sessions, func(s *session) bool { return "$"+strconv.Itoa(s.id) == name })
	}
	return byName(h.sessions, name, func(s *session) string { return s.name })
}

// findWindow with orSession falls back on the current window of a session with that name.
func (h *host) findWindow(s *session, name string, orSession bool) *window {
	if by, relative := offset(name); relative {
		return step(s.windows, s.current(), by)
	}
	switch name {
	case "!", "{last}":
		return second(s.visited)
	case "^", "{start}":
		return s.windows[0]
	case "$", "{end}":
		return s.windows[len(s.windows)-1]
	}
	if name[0] == '@' {
		return first(h.windows(), func(w *window) bool { return "@"+strconv.Itoa(w.id) == name && (orSession || w.session == s) })
	}
	if index, err := strconv.Atoi(strings.TrimPrefix(name, "=")); err == nil && s.window(index) != nil {
		return s.window(index)
	}
	w := byName(s.windows, name, func(w *window) string { return w.name })
	if other := h.findSession(name); w == nil && orSession && other != nil {
		return other.current()
	}
	return w
}

func (h *host) findPane(w *window, name string) *pane {
	if by, relative := offset(name); relative {
		return step(w.panes, w.active(), by)
	}
	if index, err := strconv.Atoi(name); err == nil {
		return first(w.panes, func(p *pane) bool { return p.index() == index })
	}
	if name[0] == '%' {
		return first(h.panes(), func(p *pane) bool { return p.name() == name })
	}
	if name == "!" || name == "{last}" {
		return second(w.visited)
	}
	if i := slices.Index([]string{"{left-of}", "{right-of}", "{up-of}", "{down-of}"}, name); i >= 0 {
		return w.active().neighbour(layout.Axis(i/2), i%2 == 1)
	}
	i := slices.Index([]string{"top-left", "top", "top-right", "left", "", "right", "bottom-left", "bottom", "bottom-right"}, strings.Trim(name, "{}"))
	size := w.layout.Size()
	spot := layout.Pair{min(i%3*size[0]/2, size[0]-1), min(i/3*size[1]/2, size[1]-1)}
	return first(w.shown(), func(p *pane) bool {
		// A border counts as the pane before it.
		r := p.rect()
		return i >= 0 && layout.Rect{At: r.At, Size: layout.Pair{r.Size[0] + 1, r.Size[1] + 1}}.Holds(spot)
	})
}

// offset reads +, -, +2 and the like.
func offset(name string) (by int, relative bool) {
	switch name {
	case "+", "{next}":
		return 1, true
	case "-", "{previous}":
		return -1, true
	}
	by, err := strconv.Atoi(name)
	return by, err == nil && name[0] < '0'
}

// byName tries the whole name, then its start, then a pattern; after = only the first. Two matches are none.
func byName[T any](all []T, wanted string, nameOf func(T) string) (none T) {
	wanted, exact := strings.CutPrefix(wanted, "=")
	for _, fits := range []func(string) bool{
		func(name string) bool { return name == wanted },
		func(name string) bool { return !exact && strings.HasPrefix(name, wanted) },
		func(name string) bool { return !exact && format.Match(wanted, name) },
	} {
		found := filter(all, func(item T) bool { return fits(nameOf(item)) })
		if len(found) == 1 {
			return found[0]
		}
		if len(found) > 1 {
			break
		}
	}
	return none
}

// findClient with no name returns the caller if it is attached, or the client last used, on the current session if possible.
func (c *cmdContext) findClient(name string) (*client, error) {
	name = strings.TrimSuffix(name, ":")
	if name != "" {
		if found := first(c.clients, func(cl *client) bool { return cl.name == name || cl.name == "/dev/"+name }); found != nil {
			return found, nil
		}
		return nil, fmt.Errorf("can't find client: %s", name)
	}
	if c.client != nil && c.client.attached() {
		return c.client, nil
	}
	if p := c.current(); p != nil {
		anywhere := filter(c.clients, func(cl *client) bool { return cl.solo == nil })
		if found := cmp.Or(latest(c.viewers(p.window.session)), latest(anywhere)); found != nil {
			return found, nil
		}
	}
	return nil, errors.New("no current client")
}
