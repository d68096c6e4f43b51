// Package layout divides a window among its panes, and arrives at the same cells as tmux 3.6 does.
package layout

import (
	"iter"
	"slices"
)

// Axis is a direction in which cells follow one another.
type Axis int

// The axes, which also index a Pair.
const (
	Across Axis = iota
	Down
)

func (a Axis) other() Axis { return 1 - a }

// Pair is a size or a place: columns, then rows.
type Pair [2]int

// Rect is a pane's part of the window. Borders lie between rects.
type Rect struct{ At, Size Pair }

// Holds reports whether a place lies inside.
func (r Rect) Holds(p Pair) bool {
	return p[0] >= r.At[0] && p[0] < r.End(Across) && p[1] >= r.At[1] && p[1] < r.End(Down)
}

// End is the first column or row past the rect.
func (r Rect) End(a Axis) int { return r.At[a] + r.Size[a] }

// cell is a pane, or a run of cells along an axis.
type cell struct {
	Rect
	pane     int
	axis     Axis
	parent   *cell
	children []*cell
}

// Layout is the panes of one window, which are known by their ids.
type Layout struct{ root *cell }

// New returns a layout of one pane.
func New(pane int, size Pair) *Layout {
	return &Layout{root: &cell{Rect: Rect{Size: size}, pane: pane}}
}

// Size is that of the whole, which exceeds the window's when the panes cannot shrink further.
func (l *Layout) Size() Pair { return l.root.Size }

// Rect returns a pane's part.
func (l *Layout) Rect(pane int) Rect { return l.find(pane).Rect }

// Rename gives each cell to another pane.
func (l *Layout) Rename(to func(pane int) int) {
	for c := range l.root.leaves() {
		c.pane = to(c.pane)
	}
}

// Remove gives a pane's room to its neighbour. The last pane stays.
func (l *Layout) Remove(pane int) {
	c := l.find(pane)
	run := c.parent
	if run == nil {
		return
	}
	i := c.index()
	run.children = slices.Delete(run.children, i, i+1)
	run.children[max(i-1, 0)].adjust(run.axis, c.Size[run.axis]+1)
	if len(run.children) == 1 {
		l.replace(run, run.children[0])
	}
	l.place()
}

func (l *Layout) find(pane int) *cell {
	for c := range l.root.leaves() {
		if c.pane == pane {
			return c
		}
	}
	return nil
}

func (l *Layout) replace(old, with *cell) {
	with.parent = old.parent
	if old.parent == nil {
		l.root = with
	} else {
		old.parent.children[old.index()] = with
	}
}

// place works out where the cells lie from their sizes.
func (l *Layout) place() { l.root.placeAt(Pair{}) }

func (c *cell) placeAt(at Pair) {
	c.At = at
	for _, child := range c.children {
		child.placeAt(at)
		at[c.axis] += child.Size[c.axis] + 1
	}
}

func (c *cell) runs(a Axis) bool { return c != nil && len(c.children) > 0 && c.axis == a }

func (c *cell) index() int { return slices.Index(c.parent.children, c) }

func (c *cell) insert(i int, child *cell) {
	c.children = slices.Insert(c.children, i, child)
	child.parent = c
}

func (c *cell) add(child *cell) { c.insert(len(c.children), child) }

func (c *cell) leaves() iter.Seq[*cell] {
	return func(yield func(*cell) bool) { c.walk(yield) }
}

func (c *cell) walk(yield func(*cell) bool) bool {
	if len(c.children) == 0 {
		return yield(c)
	}
	for _, child := range c.children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}
