package copymode

import (
	"regexp"
	"strings"

	"perch/core/term/grid"
)

type search struct {
	text    string
	pattern *regexp.Regexp
	by      int
	// shown says that the matches are marked.
	shown bool
	// origin is where an incremental search began.
	origin *view
}

type view struct {
	cursor point
	top    int
}

type match struct{ from, to point }

// set ignores case in a text without capitals. One that is no valid expression is looked for as it stands.
func (s *search) set(text string, expression bool, by int) {
	flags := ""
	if text == strings.ToLower(text) {
		flags = "(?i)"
	}
	s.text = text
	s.by = by
	s.pattern = nil
	if expression && text != "" {
		s.pattern, _ = regexp.Compile(flags + text)
	}
	if s.pattern == nil && text != "" {
		s.pattern, _ = regexp.Compile(flags + regexp.QuoteMeta(text))
	}
}

// matches returns those in the line, wrapped or not, that a row is part of.
func (m *Mode) matches(y int) []match { return m.matchesIn(m.lineStart(y).y, m.lineEnd(y).y) }

// matchesNear is matches for a row in view. It reads no more of a line than lies near the view, since one can fill the
// whole scrollback and this is asked for every frame.
func (m *Mode) matchesNear(y int) []match {
	const reach = 200
	return m.matchesIn(max(m.lineStart(y).y, m.top-reach), min(m.lineEnd(y).y, m.top+m.rows+reach))
}

// matchesIn returns those in some rows of one line.
func (m *Mode) matchesIn(first, last int) []match {
	var text []byte
	for y := first; y <= last; y++ {
		for _, c := range m.line(y).Cells[:m.extent(y)] {
			text = m.grid.Table().AppendText(text, c)
		}
	}
	spans := m.search.pattern.FindAllIndex(text, -1)
	at := point{0, first}
	offset := 0
	// place walks on to the cell at an offset in the text. An end stays on the row that its match ends on.
	place := func(want int, isEnd bool) point {
		for {
			cells := m.line(at.y).Cells
			switch {
			case at.x >= len(cells) && (at.y == last || isEnd && offset >= want):
				return at
			case at.x >= len(cells):
				at = point{0, at.y + 1}
			case offset >= want && cells[at.x].Char != grid.SecondHalf:
				return at
			default:
				offset += len(m.grid.Table().AppendText(text[:0], cells[at.x]))
				at.x++
			}
		}
	}
	var found []match
	for _, span := range spans {
		if span[1] > span[0] {
			found = append(found, match{place(span[0], false), place(span[1], true)})
		}
	}
	return found
}

// find goes to the next match: to its start, or forward in emacs to its end. skipHere passes over one at the cursor.
func (m *Mode) find(by int, skipHere bool) {
	m.search.shown = false
	if m.search.pattern == nil {
		return
	}
	start, end := m.first, m.last
	if by < 0 {
		start, end = end, start
	}
	found, ok := m.scan(m.cursor.y, end, by, func(from point) bool {
		if from == m.cursor {
			return !skipHere
		}
		return from.before(m.cursor) == (by < 0)
	})
	if !ok && m.WrapSearch {
		found, ok = m.scan(start, m.cursor.y, by, func(point) bool { return true })
	}
	m.search.shown = ok
	if ok && by > 0 && !m.Vi {
		m.goFarTo(found.to)
	} else if ok {
		m.goFarTo(found.from)
	}
}

// scan goes from one row to another, and returns the first match that is wanted.
func (m *Mode) scan(y, end, by int, wanted func(from point) bool) (match, bool) {
	for by > 0 && y <= end || by < 0 && y >= end {
		found := m.matches(y)
		for i := range found {
			if by < 0 {
				i = len(found) - 1 - i
			}
			if wanted(found[i].from) {
				return found[i], true
			}
		}
		if by < 0 {
			y = m.lineStart(y).y - 1
		} else {
			y = m.lineEnd(y).y + 1
		}
	}
	return match{}, false
}

func (m *Mode) findNext(by int) { m.find(by, by < 0 || m.Vi) }

// findAsTyped takes the prompt's text after a sign: = as it is typed, + for the next match and - for the one before.
func (m *Mode) findAsTyped(signed string, by int) {
	if signed == "" {
		return
	}
	sign := signed[0]
	text := signed[1:]
	if origin := m.search.origin; origin == nil {
		m.search.origin = &view{m.cursor, m.top}
	} else if text != m.search.text {
		m.cursor = origin.cursor
		m.top = origin.top
	}
	switch sign {
	case '+':
		by = 1
	case '-':
		by = -1
	}
	m.search.set(text, false, by)
	m.findNext(by)
}

// matchHere returns the marked match that the cursor is in, or forward in emacs just past.
func (m *Mode) matchHere() (match, bool) {
	if !m.search.shown {
		return match{}, false
	}
	for _, found := range m.matchesNear(m.cursor.y) {
		if !m.cursor.before(found.from) && (m.cursor.before(found.to) || !m.Vi && m.cursor == found.to && m.search.by > 0) {
			return found, true
		}
	}
	return match{}, false
}
