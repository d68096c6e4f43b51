package copymode

import (
	"strings"
	"unicode/utf8"
)

func (m *Mode) inRectangle() bool { return m.selection != nil && m.rectangle }

func (m *Mode) left(at point) point {
	if at.x == 0 && at.y > m.first {
		return point{m.length(at.y - 1), at.y - 1}
	}
	return m.whole(point{max(at.x-1, 0), at.y})
}

func (m *Mode) right(at point) point {
	end := m.length(at.y)
	if m.inRectangle() {
		end = m.columns
	}
	if at.x < end {
		return m.past(at)
	}
	if at.y < m.last {
		return point{0, at.y + 1}
	}
	return at
}

// moveLines moves the cursor and the view. The cursor keeps to its column, or to the ends of lines if it was at one.
func (m *Mode) moveLines(cursor, view int) {
	if end := m.length(m.cursor.y); !m.inRectangle() && m.cursor.x != end {
		m.wanted = m.cursor.x
		m.wantedEnd = end
	}
	m.top = clamp(m.top+view, m.first, 0)
	m.goTo(point{m.cursor.x, m.cursor.y + cursor})
	switch end := m.length(m.cursor.y); {
	case m.inRectangle():
	case m.selection != nil && m.selection.unit == lines:
		m.cursor.x = end
		if m.cursor.y < m.selection.anchor.y {
			m.cursor.x = 0
		}
	case m.wanted >= m.wantedEnd || m.wanted > end:
		m.cursor.x = end
	default:
		m.cursor.x = m.wanted
	}
}

// scroll leaves the cursor on its row of the view.
func (m *Mode) scroll(lines int) {
	lines = clamp(m.top+lines, m.first, 0) - m.top
	m.moveLines(lines, lines)
}

func (m *Mode) pageLines(half bool) int {
	if half {
		return max(m.rows/2, 1)
	}
	return max(m.rows-2, 1)
}

// turnPage moves the cursor too once the view can go no further.
func (m *Mode) turnPage(lines int) {
	if view := clamp(m.top+lines, m.first, 0) - m.top; view != lines {
		m.moveLines(view+lines, view)
	} else {
		m.moveLines(lines, lines)
	}
}

// placeView scrolls so that the cursor's line is on a row, if there is text enough.
func (m *Mode) placeView(row int) {
	if top := m.cursor.y - row; top >= m.first && top <= 0 {
		m.top = top
	}
}

func (m *Mode) endOfLine() point {
	end := m.lineEnd(m.cursor.y)
	if m.inRectangle() {
		end.x = m.columns
	}
	return end
}

func (m *Mode) indentation() point {
	start := m.lineStart(m.cursor.y)
	if at := m.skip(start, 1, space, ""); at.before(m.lineEnd(start.y)) {
		return at
	}
	return m.cursor
}

func (m *Mode) nextWord(separators string) point {
	at := m.cursor
	if c := m.class(at, separators); c != space {
		at = m.skip(at, 1, c, separators)
	}
	return m.skip(at, 1, space, separators)
}

func (m *Mode) nextWordEnd(separators string) point {
	at := m.cursor
	if m.Vi && m.class(at, separators) != space {
		at, _ = m.step(at, 1)
	}
	at = m.skip(at, 1, space, separators)
	if m.class(at, separators) == space {
		return at
	}
	at = m.edge(at, 1, separators)
	if !m.Vi {
		at, _ = m.step(at, 1)
	}
	return at
}

func (m *Mode) previousWord(separators string) point {
	at, _ := m.step(m.cursor, -1)
	return m.edge(m.skip(at, -1, space, separators), -1, separators)
}

// word returns the first and last characters of the word at a place.
func (m *Mode) word(at point) (first, last point) {
	at = m.whole(at)
	return m.edge(at, -1, m.WordSeparators), m.edge(at, 1, m.WordSeparators)
}

func (m *Mode) paragraph(by int) point {
	y := m.cursor.y
	for _, empty := range [...]bool{true, false} {
		for y+by >= m.first && y+by <= m.last && (m.length(y) == 0) == empty {
			y += by
		}
	}
	if by < 0 {
		return point{0, y}
	}
	return point{m.length(y), y}
}

const opening, closing = "([{", ")]}"

// matchingBracket goes forward (by 1) from an opening bracket or back from a closing one.
// Forward in vi, it takes the first bracket of either kind on the rest of the line.
func (m *Mode) matchingBracket(by int) point {
	at := m.cursor
	own := opening
	other := closing
	if m.Vi && by > 0 {
		for end := m.lineEnd(at.y); at.before(end) && !strings.ContainsRune(opening+closing, m.char(at)); {
			var ok bool
			at, ok = m.step(at, 1)
			if !ok {
				break
			}
		}
		if strings.ContainsRune(closing, m.char(at)) {
			by = -1
		}
	}
	if by < 0 {
		own = closing
		other = opening
	}
	if !m.Vi && !strings.ContainsRune(own, m.char(at)) {
		at.x += by
	}
	kind := strings.IndexRune(own, m.char(at))
	if kind < 0 && !m.Vi && by < 0 {
		return m.previousWord(closing)
	}
	if kind < 0 && !m.Vi {
		return m.nextWordEnd(opening)
	}
	for depth, ok := 0, kind >= 0; ok; at, ok = m.step(at, by) {
		switch m.char(at) {
		case rune(own[kind]):
			depth++
		case rune(other[kind]):
			depth--
			if depth == 0 {
				return at
			}
		}
	}
	return m.cursor
}

// jump is a search for one character within a line.
type jump struct {
	char rune
	by   int
	// short stops beside the character.
	short bool
}

func (m *Mode) startJump(text string, by int, short bool) {
	if char, size := utf8.DecodeRuneInString(text); size > 0 {
		m.jump = jump{char, by, short}
		m.goTo(m.jumpTarget(by))
	}
}

func (m *Mode) jumpTarget(by int) point {
	start := m.lineStart(m.cursor.y)
	end := m.lineEnd(m.cursor.y)
	before := m.cursor
	for at, ok := m.step(before, by); ok && !at.before(start) && at.before(end); at, ok = m.step(at, by) {
		if found := m.char(at) == m.jump.char; found && !m.jump.short {
			return at
		} else if found && before != m.cursor {
			return before
		}
		before = at
	}
	return m.cursor
}
