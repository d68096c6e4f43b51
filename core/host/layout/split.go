package layout

import "errors"

// errNoSpace means that a pane is too small to split.
var errNoSpace = errors.New("no space for new pane")

// Split says where a new pane goes.
type Split struct {
	Axis Axis
	// Size is the new pane's; a negative one halves.
	Size int
	// Before puts it on the left or above. Full splits the window rather than the pane.
	Before, Full bool
}

// Split makes room for a new pane beside an old one.
func (l *Layout) Split(pane, newPane int, s Split) error {
	a := s.Axis
	old := l.find(pane)
	if s.Full {
		old = l.root
	}
	whole := old.Size[a]
	if whole < 3 {
		return errNoSpace
	}
	second := s.Size
	if s.Size < 0 {
		second = (whole+1)/2 - 1
	} else if s.Before {
		second = whole - s.Size - 1
	}
	second = min(max(second, 1), whole-2)
	kept := whole - 1 - second
	if s.Before {
		kept = second
	}
	// Scaling deals out the other axis afresh too, and can squeeze a crowded cell there.
	if !old.fits(a, kept) || !old.fits(1-a, old.Size[1-a]) {
		return errNoSpace
	}

	added := &cell{Rect: old.Rect, pane: newPane}
	after := 1
	added.Size[a] = whole - 1 - kept
	if s.Before {
		after = 0
	}
	if !old.runs(a) && !old.parent.runs(a) {
		run := &cell{Rect: old.Rect, axis: a}
		l.replace(old, run)
		run.add(old)
	}
	old.Size[a] = kept
	old.scale()
	if old.runs(a) {
		old.Size[a] = whole
		old.insert(after*len(old.children), added)
	} else {
		old.parent.insert(old.index()+after, added)
	}
	l.place()
	return nil
}

// shares returns the sizes that the cells of a run take, in proportion, when it is given a new size.
func (c *cell) shares(size int) []int {
	a := c.axis
	count := len(c.children)
	previous := count - 1
	for _, child := range c.children {
		previous += child.Size[a]
	}
	shares := make([]int, count)
	left := size
	for i, child := range c.children[:count-1] {
		reserved := max(2*(count-1-i), child.Size[a]-child.slack(a))
		shares[i] = max(min(child.Size[a]*size/previous, left-reserved), 1)
		left -= shares[i] + 1
	}
	shares[count-1] = left
	return shares
}

// fits reports whether scaling to a size leaves every pane some room.
func (c *cell) fits(a Axis, size int) bool {
	for i, child := range c.children {
		share := size
		if c.axis == a {
			share = c.shares(size)[i]
		}
		if !child.fits(a, share) {
			return false
		}
	}
	return size >= 1
}

// scale fits what is inside a cell to the size that it has been given.
func (c *cell) scale() {
	if len(c.children) == 0 {
		return
	}
	for i, share := range c.shares(c.Size[c.axis]) {
		child := c.children[i]
		child.Size = c.Size
		child.Size[c.axis] = share
		child.scale()
	}
}
