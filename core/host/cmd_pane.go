package host

import (
	"errors"
	"fmt"
	"slices"

	"perch/core/host/layout"
	"perch/core/host/options"
	"perch/core/sys/text"
)

func paneCommands() map[string]handler {
	return map[string]handler{
		"split-window":  {"bdfhPvZceFlpt", ofPane, splitWindow},
		"kill-pane":     {"at", ofPane, killPane},
		"select-pane":   {"DdeLlMmRUZTt", ofPane, selectPane},
		"last-pane":     {"deZt", ofWindow, selectPane},
		"swap-pane":     {"dDUZst", ofPane, swapPane},
		"rotate-window": {"DUZt", ofWindow, rotateWindow},
	}
}

func splitWindow(c *cmdContext) (err error) {
	w := c.window
	split := layout.Split{Axis: layout.Down, Size: -1, Before: c.Has('b'), Full: c.Has('f')}
	if c.Has('h') {
		split.Axis = layout.Across
	}
	whole := w.layout.Rect(c.pane.id).Size
	if split.Full {
		whole = w.layout.Size()
	}
	if c.Has('l') {
		split.Size, err = options.Length(c.Get('l'), whole[split.Axis])
	} else if c.Has('p') {
		split.Size, err = options.Length(c.Get('p')+"%", whole[split.Axis])
	}
	if err != nil {
		return fmt.Errorf("the size %w", err)
	}
	id := c.ids.pane
	if err := w.layout.Split(c.pane.id, id, split); err != nil {
		return err
	}
	p, err := c.spawn(c.session, w.layout.Rect(id).Size, c.folder(c.pane))
	if err != nil {
		w.layout.Remove(id)
		return err
	}
	at := slices.Index(w.panes, c.pane) + 1
	switch {
	case split.Full && split.Before:
		at = 0
	case split.Full:
		at = len(w.panes)
	case split.Before:
		at--
	}
	w.adopt(p)
	w.panes = slices.Insert(w.panes, at, p)
	w.zoomed = c.Has('Z')
	if !c.Has('d') {
		w.activate(p, true)
		c.follow(p)
	}
	c.printTarget(p, paneAddress)
	return nil
}

func killPane(c *cmdContext) error {
	closing := []*pane{c.pane}
	if c.Has('a') {
		closing = without(c.window.panes, c.pane)
	}
	for _, p := range closing {
		c.killPane(p)
	}
	return nil
}

// direction reads -L, -R, -U or -D.
func (c *cmdContext) direction() (a layout.Axis, forwards, given bool) {
	i := slices.IndexFunc([]byte("LRUD"), c.Has)
	return layout.Axis(i / 2), i%2 == 1, i >= 0
}

func selectPane(c *cmdContext) error {
	p := c.pane
	w := c.window
	if c.Has('l') || c.Name == "last-pane" {
		p = second(w.visited)
		if p == nil && len(w.panes) == 2 {
			p = step(w.panes, w.active(), 1)
		} else if p == nil {
			return errors.New("no last pane")
		}
	} else if a, forwards, given := c.direction(); given {
		p = p.neighbour(a, forwards)
	}
	switch {
	case p == nil:
	case c.Has('M'), c.Has('m') && c.marked == p:
		c.marked = nil
	case c.Has('m'):
		c.marked = p
	case c.Has('d'), c.Has('e'):
		p.inputOff = !c.Has('e')
	case c.Has('T'):
		p.grid.SetTitle(text.Line(c.expand(c.Get('T'), p)))
	default:
		w.activate(p, c.Has('Z'))
		c.follow(p)
	}
	return nil
}

func swapPane(c *cmdContext) error {
	to := c.pane
	w := c.window
	from, err := c.source(ofPane)
	switch {
	case err != nil:
		return err
	case c.Has('D'):
		from = step(w.panes, to, 1)
	case c.Has('U'):
		from = step(w.panes, to, -1)
	}
	other := from.window
	for _, each := range append(without([]*window{other}, w), w) {
		each.zoomed = each.zoomed && c.Has('Z')
		exchange(each.panes, from, to)
		each.layout.Rename(func(id int) int {
			if id == from.id || id == to.id {
				return from.id + to.id - id
			}
			return id
		})
	}
	w.adopt(from)
	other.adopt(to)
	switch {
	case from == to:
	case other != w:
		w.replaceVisited(to, from, !c.Has('d'))
		other.replaceVisited(from, to, !c.Has('d'))
	case !c.Has('d'):
		w.activate(to, true)
	default:
		if w.active() == from {
			w.activate(to, true)
		}
		if w.active() == to {
			w.activate(from, true)
		}
	}
	return nil
}

func rotateWindow(c *cmdContext) error {
	w := c.window
	by := 1
	if c.Has('D') {
		by = -1
	}
	before := slices.Clone(w.panes)
	successor := map[int]int{}
	for i, p := range before {
		w.panes[i] = step(before, p, by)
		successor[p.id] = w.panes[i].id
	}
	w.layout.Rename(func(id int) int { return successor[id] })
	w.activate(step(before, w.active(), by), c.Has('Z'))
	c.follow(w.active())
	return nil
}
