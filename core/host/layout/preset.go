package layout

import (
	"slices"
	"strings"
)

// Presets names the preset layouts, in the order that next-layout takes them.
func Presets() []string {
	return []string{
		"even-horizontal", "even-vertical", "main-horizontal", "main-horizontal-mirrored",
		"main-vertical", "main-vertical-mirrored", "tiled",
	}
}

// PresetOptions is the options that shape the presets. Zero leaves a size to the preset.
type PresetOptions struct {
	// Main is the main pane's width and height, Other that of the rest.
	Main, Other Pair
	MaxColumns  int
}

// Preset lays panes out in one of the Presets. The first is the main one.
func Preset(name string, panes []int, size Pair, o PresetOptions) *Layout {
	l := New(panes[0], size)
	switch {
	case len(panes) == 1:
	case name == "even-horizontal":
		l.root = even(panes, Across, size)
	case name == "even-vertical":
		l.root = even(panes, Down, size)
	case name == "tiled":
		l.root = tiled(panes, size, o.MaxColumns)
	default:
		a := Across
		if strings.Contains(name, "horizontal") {
			a = Down
		}
		l.root = withMain(panes, a, size, o)
		if strings.HasSuffix(name, "mirrored") {
			slices.Reverse(l.root.children)
		}
	}
	l.place()
	return l
}

// row returns panes of one length along an axis, or the one pane at the full size.
func row(panes []int, a Axis, size Pair, length int) *cell {
	c := &cell{Rect: Rect{Size: size}, pane: panes[0], axis: a}
	size[a] = length
	if len(panes) > 1 {
		for _, pane := range panes {
			c.add(&cell{Rect: Rect{Size: size}, pane: pane})
		}
	}
	return c
}

func even(panes []int, a Axis, size Pair) *cell {
	size[a] = max(size[a], 2*len(panes)-1)
	c := row(panes, a, size, 1)
	c.spread()
	return c
}

func withMain(panes []int, a Axis, size Pair, o PresetOptions) *cell {
	room := size[a] - 1
	main := max(min(o.Main[a], room-1), 1)
	if main+1 < room && o.Other[a] > 0 {
		main = max(main, room-o.Other[a])
	}
	size[a] = max(room-main, 1)
	others := even(panes[1:], a.other(), size)
	first := &cell{Rect: others.Rect, pane: panes[0]}
	first.Size[a] = main
	root := &cell{Rect: others.Rect, axis: a}
	root.Size[a] += main + 1
	root.add(first)
	root.add(others)
	return root
}

func tiled(panes []int, size Pair, maxColumns int) *cell {
	rows, columns := 1, 1
	for rows*columns < len(panes) {
		rows++
		if rows*columns < len(panes) && (maxColumns == 0 || columns < maxColumns) {
			columns++
		}
	}
	size = Pair{max(size[0], 2*columns-1), max(size[1], 2*rows-1)}
	width, height := (size[0]+1)/columns-1, (size[1]+1)/rows-1
	root := &cell{Rect: Rect{Size: size}, axis: Down}
	for some := range slices.Chunk(panes, columns) {
		r := row(some, Across, Pair{size[0], height}, width)
		r.stretchLast()
		root.add(r)
	}
	root.stretchLast()
	return root
}

// stretchLast gives the last cell of a run the room that is left over.
func (c *cell) stretchLast() {
	left := c.Size[c.axis] + 1
	for i, child := range c.children {
		left -= child.Size[c.axis] + 1
		if i == len(c.children)-1 {
			child.adjust(c.axis, left)
		}
	}
}
