package layout

import "slices"

// slack is how much a cell can shrink.
func (c *cell) slack(a Axis) int {
	if len(c.children) == 0 {
		return max(c.Size[a]-1, 0)
	}
	total := c.children[0].slack(a)
	for _, child := range c.children[1:] {
		if c.axis == a {
			total += child.slack(a)
		} else {
			total = min(total, child.slack(a))
		}
	}
	return total
}

// adjust changes a cell's size. Along a run, the change is dealt out one at a time.
func (c *cell) adjust(a Axis, change int) {
	c.Size[a] += change
	if !c.runs(a) {
		for _, child := range c.children {
			child.adjust(a, change)
		}
		return
	}
	for before := 0; change != 0 && change != before; {
		before = change
		for _, child := range c.children {
			if change > 0 {
				child.adjust(a, 1)
				change--
			} else if change < 0 && child.slack(a) > 0 {
				child.adjust(a, -1)
				change++
			}
		}
	}
}

// Resize fits the whole to a size, as far as the panes can shrink.
func (l *Layout) Resize(size Pair) {
	for _, a := range []Axis{Across, Down} {
		l.root.adjust(a, max(size[a]-l.root.Size[a], -l.root.slack(a)))
	}
	l.place()
}

// along returns the cell that holds a pane in the nearest run along an axis, or nil.
func (l *Layout) along(pane int, a Axis) *cell {
	c := l.find(pane)
	for c != nil && !c.parent.runs(a) {
		c = c.parent
	}
	return c
}

func (c *cell) last() bool { return c.index() == len(c.parent.children)-1 }

// ResizeTo gives a pane a width or a height.
func (l *Layout) ResizeTo(pane int, a Axis, size int) {
	switch c := l.along(pane, a); {
	case c == nil:
	case c.last():
		l.Push(pane, a, c.Size[a]-size)
	default:
		l.Push(pane, a, size-c.Size[a])
	}
}

// Push moves the border after a pane, or before it if there is none after.
func (l *Layout) Push(pane int, a Axis, change int) {
	if c := l.along(pane, a); c != nil {
		c.parent.push(min(c.index(), len(c.parent.children)-2), change, true)
		l.place()
	}
}

// Drag moves the border that lies at a place towards another place.
func (l *Layout) Drag(from, to Pair) {
	for c := l.root; c != nil && len(c.children) > 0; {
		run := c
		c = nil
		for i, child := range run.children {
			if child.Holds(from) {
				c = child
			} else if from[run.axis] == child.End(run.axis) && !child.last() {
				run.push(i, to[run.axis]-from[run.axis], false)
			}
		}
	}
	l.place()
}

// push moves the border after child i. With fromBehind, a cell that cannot grow forwards grows backwards.
func (c *cell) push(i, change int, fromBehind bool) {
	behind := slices.Clone(c.children[:i+1])
	slices.Reverse(behind)
	taker := c.children[i+1]
	givers := behind
	if change > 0 {
		taker = c.children[i]
		givers = slices.Clone(c.children[i+1:])
		if fromBehind {
			givers = append(givers, behind[1:]...)
		}
	}
	needed := max(change, -change)
	for _, giver := range givers {
		amount := min(giver.slack(c.axis), needed)
		taker.adjust(c.axis, amount)
		giver.adjust(c.axis, -amount)
		needed -= amount
	}
}

// Spread evens out the nearest run around a pane that is uneven.
func (l *Layout) Spread(pane int) {
	run := l.find(pane).parent
	for run != nil && !run.spread() {
		run = run.parent
	}
	l.place()
}

// spread leaves alone a run in which some cell cannot shrink to its share.
func (c *cell) spread() (changed bool) {
	count := len(c.children)
	room := c.Size[c.axis] - (count - 1)
	changes := make([]int, count)
	for i, child := range c.children {
		// The first cells get what does not divide.
		changes[i] = (room+count-1-i)/count - child.Size[c.axis]
		if -changes[i] > child.slack(c.axis) {
			return false
		}
	}
	for i, child := range c.children {
		child.adjust(c.axis, changes[i])
		changed = changed || changes[i] != 0
	}
	return changed
}
