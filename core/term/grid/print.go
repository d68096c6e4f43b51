package grid

import (
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// lineDrawing is the DEC special graphics set, from '`' to '~'.
var lineDrawing = [...]rune{
	'◆', '▒', '␉', '␌', '␍', '␊', '°', '±', '␤', '␋', '┘', '┐', '┌', '└', '┼', '⎺',
	'⎻', '─', '⎼', '⎽', '├', '┤', '┴', '┬', '│', '≤', '≥', 'π', '≠', '£', '·',
}

func (g *Grid) printASCII(r rune) {
	g.last = r
	if g.drawing[g.set] && r >= '`' {
		r = lineDrawing[r-'`']
	}
	g.put(r, 1)
}

func printable(b byte) bool { return b >= ' ' && b < ansi.DEL }

// printRun takes as much of the ASCII at the start of text as it can in one go, and says how much that was.
func (g *Grid) printRun(text []byte) int {
	if g.x == g.columns || g.insert || g.noWrap || g.drawing[g.set] {
		g.printASCII(rune(text[0]))
		return 1
	}
	line := g.rows[g.y]
	n := 1
	for room := min(len(text), g.columns-g.x); n < room && printable(text[n]); {
		n++
	}
	line.Cut(g.x)
	line.Cut(g.x + n)
	pen := g.printStyle()
	cells := line.Cells[g.x : g.x+n]
	for i := range cells {
		cells[i].Char = rune(text[i])
		cells[i].Style = pen
	}
	g.x += n
	g.last = rune(text[n-1])
	line.used = max(line.used, g.x)
	return n
}

func (g *Grid) printStyle() Style {
	return Style{g.pen.foreground, g.pen.background, g.pen.attributes, g.link}
}

// print takes a rune outside ASCII. Controls and direction overrides never reach a cell.
func (g *Grid) print(r rune) {
	var width int
	switch {
	case r >= '─' && r <= '▟': // lines and blocks, like ideographs, come in bulk and join nothing
		width = 1
	case r >= 0x4e00 && r <= 0x9fff:
		width = 2
	case !invisible(r) && !g.join(r):
		_, width = ansi.FirstGraphemeCluster(utf8.AppendRune(g.scratch[:0], r), ansi.GraphemeWidth)
	}
	if width > 0 {
		g.last = r
		g.put(r, min(width, 2))
	}
}

// join adds a rune to the character before the cursor, if together they are one.
func (g *Grid) join(r rune) bool {
	line := g.rows[g.y].Cells
	x := g.x - 1
	if x > 0 && line[x].Char == SecondHalf {
		x--
	}
	if x < 0 {
		return false
	}
	text := utf8.AppendRune(g.table.AppendText(g.scratch[:0], line[x]), r)
	first, width := ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
	if len(first) < len(text) {
		return false
	}
	if len(text) > maxClusterBytes {
		return true
	}
	n := g.number(string(text))
	if n == 0 {
		return true
	}
	line[x].Char = firstCluster + rune(n)
	// A variation selector, or the second letter of a flag, widens what it joins.
	if width > 1 && x == g.x-1 && g.x < g.columns && line[g.x].Char != SecondHalf {
		line.Cut(g.x + 1)
		line[g.x] = Cell{SecondHalf, line[x].Style}
		g.x++
	}
	g.rows[g.y].used = max(g.rows[g.y].used, g.x)
	return true
}

func (g *Grid) put(char rune, width int) {
	if g.x+width > g.columns {
		if g.noWrap || width > g.columns {
			return
		}
		g.x = 0
		g.rows[g.y].wrapped = true
		g.lineFeed(Cell{})
	}
	line := g.rows[g.y]
	if g.insert {
		line.open(g.x, width, Cell{})
	}
	line.Cut(g.x)
	line.Cut(g.x + width)
	line.Cells[g.x] = Cell{char, g.printStyle()}
	if width == 2 {
		line.Cells[g.x+1] = Cell{SecondHalf, g.printStyle()}
	}
	line.used = max(line.used, g.x+width)
	g.x += width
	if g.noWrap {
		g.x = min(g.x, g.columns-1)
	}
}

// repeat stops at the end of the row, which bounds the work that a few bytes can ask for.
func (g *Grid) repeat(n int) {
	for range min(n, g.columns-g.x) {
		switch {
		case g.last >= utf8.RuneSelf:
			g.print(g.last)
		case g.last != Blank:
			g.printASCII(g.last)
		}
	}
}
