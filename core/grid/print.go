package grid

import (
	"unicode"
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

// print takes a rune outside ASCII. Controls and direction overrides never reach a cell.
func (g *Grid) print(r rune) {
	if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || g.join(r) {
		return
	}
	if _, width := ansi.FirstGraphemeCluster(utf8.AppendRune(g.scratch[:0], r), ansi.GraphemeWidth); width > 0 {
		g.last = r
		g.put(r, min(width, 2))
	}
}

// join adds a rune to the character before the cursor, if together they are one.
func (g *Grid) join(r rune) bool {
	line, x := g.rows[g.y], g.x-1
	if x > 0 && line[x].char == secondHalf {
		x--
	}
	if x < 0 {
		return false
	}
	text := utf8.AppendRune(g.clusters.appendText(g.scratch[:0], line[x].char), r)
	first, width := ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
	if len(first) < len(text) {
		return false
	}
	char, ok := g.clusters.number(text)
	if !ok {
		return true
	}
	line[x].char = char
	// A variation selector, or the second letter of a flag, widens what it joins.
	if width > 1 && x == g.x-1 && g.x < g.columns && line[g.x].char != secondHalf {
		line.cut(g.x + 1)
		line[g.x] = cell{secondHalf, line[x].style}
		g.x++
	}
	return true
}

func (g *Grid) put(char rune, width int) {
	if g.x+width > g.columns {
		if g.noWrap || width > g.columns {
			return
		}
		g.x = 0
		g.lineFeed(cell{})
	}
	line := g.rows[g.y]
	if g.insert {
		line.open(g.x, width, cell{})
	}
	line.cut(g.x)
	line.cut(g.x + width)
	line[g.x] = cell{char, g.pen}
	if width == 2 {
		line[g.x+1] = cell{secondHalf, g.pen}
	}
	if g.x += width; g.noWrap {
		g.x = min(g.x, g.columns-1)
	}
}

// repeat stops at the end of the row, which bounds the work that a few bytes can ask for.
func (g *Grid) repeat(n int) {
	for range min(n, g.columns-g.x) {
		switch {
		case g.last >= utf8.RuneSelf:
			g.print(g.last)
		case g.last != blank:
			g.printASCII(g.last)
		}
	}
}
