package copymode

import (
	"strings"

	"perch/core/term/grid"
)

// page is the frozen text, read as a stream of places: each character, and one more at the end of a line that does not wrap.
type page struct {
	grid          *grid.Grid
	columns, rows int
	first, last   int
	// recent spares unpacking a line of the scrollback for each of its cells.
	recent map[int]grid.Line
}

func newPage(g *grid.Grid) page {
	columns, rows := g.Size()
	return page{g, columns, rows, -g.History(), rows - 1, map[int]grid.Line{}}
}

func (p *page) line(y int) grid.Line {
	line, ok := p.recent[y]
	if !ok {
		if len(p.recent) > 16 {
			clear(p.recent)
		}
		line = p.grid.Line(y)
		p.recent[y] = line
	}
	return line
}

func (p *page) char(at point) rune {
	if cells := p.line(at.y).Cells; at.x >= 0 && at.x < len(cells) && cells[at.x].Char != grid.Blank {
		return cells[at.x].Char
	}
	return ' '
}

// length leaves out the spaces at the end.
func (p *page) length(y int) int {
	n := len(p.line(y).Cells)
	for n > 0 && p.char(point{n - 1, y}) == ' ' {
		n--
	}
	return n
}

// extent is length, with the spaces at the end if the line goes on.
func (p *page) extent(y int) int {
	if line := p.line(y); line.Wrapped {
		return len(line.Cells)
	}
	return p.length(y)
}

func (p *page) text(y, from, to int) string {
	var b []byte
	cells := p.line(y).Cells
	for x := from; x < min(to, len(cells)); x++ {
		b = p.grid.Table().AppendText(b, cells[x])
	}
	return string(b)
}

// whole moves from the second half of a wide character to the first.
func (p *page) whole(at point) point {
	if p.char(at) == grid.SecondHalf {
		at.x--
	}
	return at
}

// past returns the column after a character.
func (p *page) past(at point) point {
	at.x++
	if p.char(at) == grid.SecondHalf {
		at.x++
	}
	return at
}

// step returns the next place (by 1) or the one before (by -1), and false at an end of the text.
func (p *page) step(at point, by int) (point, bool) {
	lastPlace := func(y int) int {
		if p.line(y).Wrapped {
			return max(p.extent(y)-1, 0)
		}
		return p.length(y)
	}
	switch {
	case by > 0 && p.past(at).x <= lastPlace(at.y):
		return p.past(at), true
	case by > 0 && at.y < p.last:
		return point{0, at.y + 1}, true
	case by < 0 && at.x > 0:
		return p.whole(point{at.x - 1, at.y}), true
	case by < 0 && at.y > p.first:
		return p.whole(point{lastPlace(at.y - 1), at.y - 1}), true
	}
	return at, false
}

// lineStart and lineEnd take wrapped lines as one.
func (p *page) lineStart(y int) point {
	for p.grid.Wrapped(y - 1) {
		y--
	}
	return point{0, y}
}

func (p *page) lineEnd(y int) point {
	for y < p.last && p.grid.Wrapped(y) {
		y++
	}
	return point{p.length(y), y}
}

type class int

const (
	space class = iota
	separator
	letter
)

func (p *page) class(at point, separators string) class {
	switch char := p.char(p.whole(at)); {
	case char == ' ':
		return space
	case strings.ContainsRune(separators, char):
		return separator
	}
	return letter
}

// skip steps while the place is of a class.
func (p *page) skip(at point, by int, c class, separators string) point {
	for ok := true; ok && p.class(at, separators) == c; {
		at, ok = p.step(at, by)
	}
	return at
}

// edge returns the last place that is of the same class as this one.
func (p *page) edge(at point, by int, separators string) point {
	for c := p.class(at, separators); c != space; {
		next, ok := p.step(at, by)
		if !ok || p.class(next, separators) != c {
			break
		}
		at = next
	}
	return at
}
