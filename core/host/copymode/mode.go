// Package copymode is tmux's copy mode over a snapshot of a pane: a cursor, a selection and a search,
// driven by the commands of `send-keys -X`. It does no I/O.
package copymode

import (
	"cmp"
	"strconv"

	"perch/core/term/grid"
)

// Options are those of tmux that bear on copy mode. They may be changed between commands.
type Options struct {
	// Vi is mode-keys vi: a selection includes the cell at its end.
	Vi             bool
	WordSeparators string
	WrapSearch     bool
	// ExitAtBottom is copy-mode -e, and HidePosition copy-mode -H.
	ExitAtBottom, HidePosition bool
}

// Mode is one visit to copy mode.
type Mode struct {
	Options
	// Pane is what the command refresh-from-pane reads.
	Pane *grid.Grid
	page
	// top is the first line in view. Lines count as grid.Line does, so it is zero or less.
	top    int
	cursor point
	// wanted is the column that moving up and down returns to, and wantedEnd the end of the line that it was on.
	wanted, wantedEnd int
	selection         *selection
	rectangle         bool
	mark              *point
	search            search
	jump              jump
}

type point struct{ x, y int }

func (p point) before(q point) bool { return cmp.Or(p.y-q.y, p.x-q.x) < 0 }

// New enters copy mode at the pane's cursor. Only New and the command refresh-from-pane read the pane.
func New(pane *grid.Grid, options Options) *Mode {
	m := &Mode{Options: options, Pane: pane, page: newPage(pane.Snapshot())}
	m.cursor.x, m.cursor.y = pane.Cursor()
	return m
}

// Long reports whether there is so much text that a command or a resize can take more than a moment.
func (m *Mode) Long() bool { return m.grid.Long() }

// Clone returns a copy that another goroutine can change while this one is drawn.
func (m *Mode) Clone() *Mode {
	clone := *m
	clone.page = newPage(m.grid)
	if m.selection != nil {
		clone.selection = new(*m.selection)
	}
	return &clone
}

// Resize wraps the text anew and drops the selection. It does nothing at the same size.
func (m *Mode) Resize(columns, rows int) {
	if columns == m.columns && rows == m.rows {
		return
	}
	above := 0
	row := m.cursor.y - m.top
	for y := m.first; y < m.cursor.y; y++ {
		if !m.grid.Wrapped(y) {
			above++
		}
	}
	// A clone shares the grid.
	resized := m.grid.Snapshot()
	resized.Resize(columns, rows)
	for more := true; more; {
		more = resized.Rewrap(resized.History())
	}
	m.page = newPage(resized)
	m.selection = nil
	m.mark = nil
	m.search.origin = nil
	for m.cursor.y = m.first; above > 0 && m.cursor.y < m.last; m.cursor.y++ {
		if !m.grid.Wrapped(m.cursor.y) {
			above--
		}
	}
	m.top = m.cursor.y - row
	m.goTo(m.cursor)
}

// Point puts the cursor on a cell of the view, as the mouse does.
func (m *Mode) Point(x, y int) {
	m.goTo(point{min(x, m.columns-1), m.top + clamp(y, 0, m.rows-1)})
}

// Drag is Point, and scrolls by a line when the mouse is at the top or the bottom or past it.
func (m *Mode) Drag(x, y int) {
	if moved := m.top+y != m.cursor.y; y < 0 || y == 0 && moved {
		m.top = max(m.top-1, m.first)
	} else if y >= m.rows || y == m.rows-1 && moved {
		m.top = min(m.top+1, 0)
	}
	m.Point(x, y)
}

// goTo moves the cursor, and the view as little as keeps it in sight.
func (m *Mode) goTo(p point) {
	m.cursor = point{clamp(p.x, 0, m.columns), clamp(p.y, m.first, m.last)}
	m.top = clamp(clamp(m.top, m.cursor.y-m.rows+1, m.cursor.y), m.first, 0)
}

// goFarTo is goTo for a far place, which it shows with a quarter of the view below it.
func (m *Mode) goFarTo(p point) {
	if p.y < m.top || p.y >= m.top+m.rows {
		m.top = p.y + m.rows/4 - m.rows
		if p.y-m.first < m.rows {
			m.top = m.first
		}
	}
	m.goTo(p)
}

// Variable returns one of tmux's format variables for copy mode.
func (m *Mode) Variable(name string) (string, bool) {
	flag := map[bool]string{false: "0", true: "1"}
	switch name {
	case "scroll_position":
		return strconv.Itoa(-m.top), true
	case "copy_cursor_x":
		return strconv.Itoa(m.cursor.x), true
	case "copy_cursor_y":
		return strconv.Itoa(m.cursor.y - m.top), true
	case "copy_cursor_line":
		return m.text(m.cursor.y, 0, m.length(m.cursor.y)), true
	case "copy_cursor_word":
		if m.class(m.cursor, m.WordSeparators) != letter {
			return "", true
		}
		from, to := m.word(m.cursor)
		return m.between(from, point{to.x + 1, to.y}), true
	case "selection_present":
		return flag[m.hasSelected()], true
	case "selection_active":
		return flag[m.selection != nil && m.selection.stopped == nil], true
	case "rectangle_toggle":
		return flag[m.rectangle], true
	case "search_present":
		return flag[m.search.shown], true
	case "pane_search_string":
		return m.search.text, true
	}
	return "", false
}

func clamp(n, low, high int) int { return min(max(n, low), high) }
