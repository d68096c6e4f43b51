package ui

import "perch/core/term/frame"

// sideBySide is the least width at which the panel stands beside the list.
const sideBySide = 110

// layout is where the parts lie. The first line of the screen is the header, and the last the footer.
type layout struct {
	// list is empty while the panel has the whole screen.
	list frame.Rect
	// rowHeight is the lines that an agent takes in the list.
	rowHeight int
	// title is the panel's first line, and content the rest of it.
	title, content frame.Rect
}

func (l layout) beside() bool { return l.title.X > 0 }

// room is how many agents the list can show.
func (l layout) room() int { return max(l.list.Height/l.rowHeight, 1) }

func (m *model) layout() layout {
	l := m.browsingLayout()
	if m.zoomed || !l.beside() && m.mode != browsing && m.mode != filtering {
		return withPanel(layout{rowHeight: 1}, frame.Rect{Y: 1, Width: m.columns, Height: m.lines - 2})
	}
	return l
}

func (m *model) browsingLayout() layout {
	height := max(m.lines-2, 0)
	if m.columns >= sideBySide {
		// The panel keeps the 80 columns that agents are drawn for, where it can.
		width := min(max(m.columns-82, 32), 46)
		l := layout{list: frame.Rect{Y: 2, Width: width, Height: height - 1}, rowHeight: 2}
		return withPanel(l, frame.Rect{X: width + 2, Y: 1, Width: m.columns - width - 2, Height: height})
	}
	listed := min(max(len(m.list.Agents), 1), max(height*2/5, 1))
	l := layout{list: frame.Rect{Y: 1, Width: m.columns, Height: listed}, rowHeight: 1}
	return withPanel(l, frame.Rect{Y: 1 + listed, Width: m.columns, Height: height - listed})
}

func withPanel(l layout, panel frame.Rect) layout {
	l.title = frame.Rect{X: panel.X, Y: panel.Y, Width: panel.Width, Height: 1}
	l.content = frame.Rect{X: panel.X, Y: panel.Y + 1, Width: max(panel.Width, 1), Height: max(panel.Height-1, 1)}
	return l
}
