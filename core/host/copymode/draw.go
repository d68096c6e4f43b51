package copymode

import (
	"fmt"

	"perch/core/term/frame"
	"perch/core/term/grid"
)

// Styles are escape sequences, for tmux's options copy-mode-selection-style, -position-style, -match-style,
// -current-match-style and -mark-style.
type Styles struct{ Selection, Position, Match, CurrentMatch, Mark string }

// Draw shows the view in an area, and returns its cursor, for the frame if the pane is the active one.
func (m *Mode) Draw(f *frame.Frame, area frame.Rect, styles Styles) frame.Cursor {
	f.Blit(area, m.grid, m.top)
	bottom := min(m.top+min(area.Height, m.rows)-1, m.last)
	paint := func(y, left, right int, style grid.Style) {
		if y >= m.top && y <= bottom {
			f.Restyle(area.X+left, area.Y+y-m.top, min(right, area.Width)-left, style)
		}
	}
	if m.mark != nil {
		paint(m.mark.y, 0, m.columns, grid.StyleOf(styles.Mark))
	}
	if m.search.shown {
		here, _ := m.matchHere()
		style := map[bool]grid.Style{false: grid.StyleOf(styles.Match), true: grid.StyleOf(styles.CurrentMatch)}
		for y := m.top; y <= bottom; y = m.lineEnd(y).y + 1 {
			for _, found := range m.matchesNear(y) {
				for y := max(found.from.y, m.top); y <= min(found.to.y, bottom); y++ {
					left, right := m.columnsOn(y, found.from, found.to, false)
					paint(y, left, right, style[found == here])
				}
			}
		}
	}
	if m.selection != nil {
		from, to := m.bounds()
		style := grid.StyleOf(styles.Selection)
		for y := m.top; y <= bottom; y++ {
			left, right := m.columnsOn(y, from, to, m.rectangle)
			paint(y, left, right, style)
		}
	}
	if position := fmt.Sprintf("[%d/%d]", -m.top, -m.first); !m.HidePosition && len(position) <= area.Width && area.Height > 0 {
		f.Text(area.X+area.Width-len(position), area.Y, len(position), styles.Position+position)
	}
	x, y := area.X+min(m.cursor.x, m.columns-1), area.Y+m.cursor.y-m.top
	return frame.Cursor{X: x, Y: y, Visible: area.Contains(x, y)}
}
