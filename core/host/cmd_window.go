package host

import (
	"errors"

	"perch/core/host/layout"
	"perch/core/sys/text"
)

// paneAddress is what -P prints.
const paneAddress = "#{session_name}:#{window_index}.#{pane_index}"

func windowCommands() map[string]handler {
	return map[string]handler{
		"new-window":      {"abdkPSceFnt", ofNothing, newWindow},
		"kill-window":     {"at", ofWindow, killWindow},
		"rename-window":   {"t", ofWindow, renameWindow},
		"select-window":   {"lnpTt", ofWindow, selectWindow},
		"next-window":     {"at", ofSession, func(c *cmdContext) error { return c.stepWindow(1, "no next window") }},
		"previous-window": {"at", ofSession, func(c *cmdContext) error { return c.stepWindow(-1, "no previous window") }},
		"last-window":     {"t", ofSession, lastWindow},
		"swap-window":     {"dst", ofWindow, swapWindow},
		"break-pane":      {"abdPFnst", ofNothing, breakPane},
	}
}

// openWindow starts the command's program in a new window of a session.
func (c *cmdContext) openWindow(s *session, index int, size layout.Pair, dir string) (*window, error) {
	p, err := c.spawn(s, size, dir)
	if err != nil {
		return nil, err
	}
	w := c.newWindow(p, index, size)
	s.add(w)
	c.nameNewWindow(w)
	return w, nil
}

func (c *cmdContext) nameNewWindow(w *window) {
	w.name = w.active().program
	if c.Has('n') {
		w.rename(text.Line(c.expand(c.Get('n'), w.active())))
	}
}

// destination reads -t, -a and -b for a new window.
func (c *cmdContext) destination() (*session, int, error) {
	s, index, err := c.findIndex(c.Get('t'))
	if err != nil || !c.Has('a') && !c.Has('b') {
		return s, index, err
	}
	if index < 0 {
		index = s.current().index
	}
	if s.window(index) != nil && !c.Has('b') {
		index++
	}
	s.makeRoomAt(index)
	return s, index, nil
}

func newWindow(c *cmdContext) error {
	s, index, err := c.destination()
	if err != nil {
		return err
	}
	if same := first(s.windows, func(w *window) bool { return w.name == c.Get('n') }); same != nil && c.Has('S') && index < 0 {
		c.goToWindow(same)
		return nil
	}
	replaced := s.window(index)
	if replaced == nil || !c.Has('k') {
		index, err = s.indexFor(index)
		if err != nil {
			return err
		}
	}
	w, err := c.openWindow(s, index, c.sizeFor(s), c.folder(s.current().active()))
	if err != nil {
		return err
	}
	if replaced != nil {
		if s.current() == replaced {
			s.show(w)
		}
		c.killWindow(replaced)
	}
	c.goToWindow(w)
	c.printTarget(w.active(), paneAddress)
	return nil
}

// goToWindow selects a window, unless -d says to stay.
func (c *cmdContext) goToWindow(w *window) {
	if !c.Has('d') {
		w.session.show(w)
		c.follow(w.active())
	}
}

func killWindow(c *cmdContext) error {
	closing := []*window{c.window}
	if c.Has('a') {
		closing = without(c.session.windows, c.window)
	}
	for _, w := range closing {
		c.killWindow(w)
	}
	return nil
}

func selectWindow(c *cmdContext) error {
	switch {
	case c.Has('n'):
		return c.stepWindow(1, "no next window")
	case c.Has('p'):
		return c.stepWindow(-1, "no previous window")
	case c.Has('l'), c.Has('T') && c.window == c.session.current():
		return lastWindow(c)
	}
	c.goToWindow(c.window)
	return nil
}

func (c *cmdContext) stepWindow(by int, none string) error {
	s := c.session
	for w := step(s.windows, s.current(), by); w != s.current(); w = step(s.windows, w, by) {
		if w.bell || !c.Has('a') {
			c.goToWindow(w)
			return nil
		}
	}
	return errors.New(none)
}

func lastWindow(c *cmdContext) error {
	w := second(c.session.visited)
	if w == nil {
		return errors.New("no last window")
	}
	c.goToWindow(w)
	return nil
}

// swapWindow leaves each session on the same index, unless -d has it follow.
func swapWindow(c *cmdContext) error {
	p, err := c.source(ofWindow)
	if err != nil {
		return err
	}
	a := p.window
	b := c.window
	for _, s := range append(without([]*session{a.session}, b.session), b.session) {
		exchange(s.windows, a, b)
		exchange(s.visited, a, b)
	}
	a.index, b.index = b.index, a.index
	a.session, b.session = b.session, a.session
	if c.Has('d') && a != b {
		if b.session != a.session {
			b.session.show(b)
		}
		a.session.show(a)
	}
	return nil
}

func breakPane(c *cmdContext) error {
	p, err := c.find(c.Get('s'), ofPane)
	if err != nil {
		return err
	}
	if len(p.window.panes) == 1 {
		return errors.New("can't break with only one pane: moving a window is not supported by perch's host")
	}
	s, index, err := c.destination()
	if err != nil {
		return err
	}
	index, err = s.indexFor(index)
	if err != nil {
		return err
	}
	p.window.remove(p)
	w := c.newWindow(p, index, p.window.size)
	s.add(w)
	c.nameNewWindow(w)
	c.goToWindow(w)
	c.printTarget(p, paneAddress)
	return nil
}

func renameWindow(c *cmdContext) error {
	c.window.rename(text.Line(c.expand(c.Arg(0), c.pane)))
	return nil
}
