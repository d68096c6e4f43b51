package host

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"perch/core/host/layout"
	"perch/core/host/options"
)

func layoutCommands() map[string]handler {
	return map[string]handler{
		"select-layout":   {"Enopt", ofPane, selectLayout},
		"next-layout":     {"t", ofWindow, selectLayout},
		"previous-layout": {"t", ofWindow, selectLayout},
		"resize-pane":     {"DLMRUZxyt", ofPane, resizePane},
		"resize-window":   {"DLRUxyt", ofWindow, resizeWindow},
	}
}

func selectLayout(c *cmdContext) error {
	w := c.window
	presets := layout.Presets()
	name := cmp.Or(c.Arg(0), w.preset)
	before := w.layout.String()
	switch at := slices.Index(presets, w.preset); {
	case c.Has('n') || c.Name == "next-layout":
		name = presets[(at+1)%len(presets)]
	case c.Has('p') || c.Name == "previous-layout":
		name = presets[(max(at, 0)+len(presets)-1)%len(presets)]
	case c.Has('E'):
		name = ""
		w.layout.Spread(c.pane.id)
	case c.Has('o'):
		name = cmp.Or(c.Arg(0), w.undo)
	}
	w.zoomed = false
	if preset := byName(presets, name, func(name string) string { return name }); preset != "" {
		w.layout = layout.Preset(preset, w.paneIDs(), w.layout.Size(), w.presetOptions())
		w.preset = preset
	} else if name != "" {
		custom, err := layout.Parse(name, w.paneIDs())
		if err != nil {
			return fmt.Errorf("%w: %s", err, name)
		}
		w.size = custom.Size()
		w.layout = custom
	}
	w.undo = before
	return nil
}

func (w *window) presetOptions() layout.PresetOptions {
	set := layout.PresetOptions{MaxColumns: w.options.Int("tiled-layout-max-columns")}
	for a, side := range []string{"width", "height"} {
		room := w.layout.Size()[a] - 1
		set.Main[a], _ = options.Length(w.options.Text("main-pane-"+side), room)
		set.Other[a], _ = options.Length(w.options.Text("other-pane-"+side), room)
	}
	return set
}

// resizing reads -x and -y, which are zero if not given, and the direction and its adjustment.
func (c *cmdContext) resizing() (to, by layout.Pair, err error) {
	amount, err := strconv.ParseUint(cmp.Or(c.Arg(0), "1"), 10, 16)
	if err != nil || amount == 0 {
		return to, by, fmt.Errorf("the adjustment must be a number from 1, not %q", c.Arg(0))
	}
	if a, forwards, given := c.direction(); given && forwards {
		by[a] = int(amount)
	} else if given {
		by[a] = -int(amount)
	}
	for a, flag := range []byte("xy") {
		if c.Has(flag) {
			to[a], err = options.Length(c.Get(flag), c.window.layout.Size()[a])
			if err != nil {
				return to, by, fmt.Errorf("-%c %w", flag, err)
			}
			to[a] = max(to[a], 1)
		}
	}
	return to, by, nil
}

func resizePane(c *cmdContext) error {
	w := c.window
	switch {
	case c.Has('M') && c.mouse != nil:
		from := c.mouse.at
		c.client.drag = func(m *mouse) {
			w.layout.Drag(from, m.at)
			from = m.at
		}
		return nil
	case c.Has('Z'):
		w.zoomed = !w.zoomed && len(w.panes) > 1
		if w.zoomed {
			w.activate(c.pane, true)
		}
		return nil
	}
	to, by, err := c.resizing()
	if err != nil {
		return err
	}
	w.zoomed = false
	for a, size := range to {
		if size > 0 {
			w.layout.ResizeTo(c.pane.id, layout.Axis(a), size)
		}
		w.layout.Push(c.pane.id, layout.Axis(a), by[a])
	}
	return nil
}

func resizeWindow(c *cmdContext) error {
	to, by, err := c.resizing()
	if err != nil {
		return err
	}
	for a := range to {
		to[a] = max(cmp.Or(to[a], c.window.layout.Size()[a])+by[a], 1)
		if to[a] > layout.MaxSide {
			return fmt.Errorf("a window has at most %d columns and rows", layout.MaxSide)
		}
	}
	c.window.resize(to)
	return put(c.window.options, "window-size", "manual")
}
