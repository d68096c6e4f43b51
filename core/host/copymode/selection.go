package copymode

import "strings"

// selection runs from its anchor to the cursor, in whole units.
type selection struct {
	anchor point
	unit   unit
	// stopped is the far end once that no longer follows the cursor.
	stopped *point
}

type unit int

const (
	characters unit = iota
	words
	lines
)

func (m *Mode) selectWord() {
	first, last := m.word(m.cursor)
	m.selection = &selection{anchor: first, unit: words}
	m.rectangle = false
	if !m.Vi {
		last = m.past(last)
	}
	m.goTo(last)
}

func (m *Mode) selectLines(count int) {
	m.selection = &selection{anchor: m.lineStart(m.cursor.y), unit: lines}
	m.rectangle = false
	end := m.lineEnd(m.cursor.y)
	for ; count > 1 && end.y < m.last; count-- {
		end = m.lineEnd(end.y + 1)
	}
	m.goTo(end)
}

func (m *Mode) clearSelection() {
	m.cursor.x = min(m.cursor.x, m.length(m.cursor.y))
	m.selection = nil
}

func (m *Mode) otherEnd() {
	if s := m.selection; s != nil {
		far := s.anchor
		s.anchor = m.head()
		s.stopped = nil
		m.goTo(far)
	}
}

func (m *Mode) head() point {
	if m.selection.stopped != nil {
		return *m.selection.stopped
	}
	return m.cursor
}

// bounds returns the first cell and the one after the last: of the text, or of the rectangle's corners.
func (m *Mode) bounds() (from, to point) {
	anchor := m.selection.anchor
	head := m.head()
	from, to = anchor, head
	if to.before(from) {
		from, to = to, from
	}
	switch {
	case m.rectangle:
		from.x, to.x = min(anchor.x, head.x), max(anchor.x, head.x)
		if m.Vi || head.x <= anchor.x {
			to.x++
		}
		return from, to
	case m.selection.unit == lines:
		from, to = m.lineStart(from.y), m.lineEnd(to.y)
	case m.selection.unit == words:
		if !m.Vi && to == head && to != from && to.x > 0 {
			to.x--
		}
		from, _ = m.word(from)
		_, to = m.word(to)
		return from, m.past(to)
	}
	to.x = min(to.x, m.extent(to.y))
	if m.Vi {
		to.x++
	}
	return from, to
}

// columnsOn returns the cells of a line that lie between two places.
func (m *Mode) columnsOn(y int, from, to point, rectangle bool) (left, right int) {
	if y < from.y || y > to.y {
		return 0, 0
	}
	right = m.columns + 1
	if rectangle || y == to.y {
		right = to.x
	}
	if rectangle || y == from.y {
		left = from.x
	}
	return left, right
}

// hasSelected reports whether there is text to copy, without reading a selection of many lines.
func (m *Mode) hasSelected() bool {
	if m.selection == nil {
		return false
	}
	from, to := m.bounds()
	return to.y-from.y > 1 || m.selected() != ""
}

func (m *Mode) selected() string {
	if m.selection == nil {
		return ""
	}
	from, to := m.bounds()
	if !m.rectangle {
		return m.between(from, to)
	}
	var out strings.Builder
	for y := from.y; y <= to.y; y++ {
		end := m.extent(y)
		out.WriteString(m.text(y, from.x, min(to.x, end)))
		joined := m.line(y).Wrapped && to.x >= end
		if !joined && (y < to.y || m.Vi && to.x > end) {
			out.WriteByte('\n')
		}
	}
	return out.String()
}

// between joins wrapped lines. The end of a line counts as a cell, which holds a newline.
func (p *page) between(from, to point) string {
	var out strings.Builder
	for y, x := from.y, from.x; y <= to.y; y, x = y+1, 0 {
		end := p.extent(y)
		if y == to.y && to.x <= end {
			out.WriteString(p.text(y, x, to.x))
			break
		}
		out.WriteString(p.text(y, x, end))
		if !p.line(y).Wrapped {
			out.WriteByte('\n')
		}
	}
	return out.String()
}
