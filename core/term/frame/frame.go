// Package frame composes a whole screen of cells, and works out the bytes that take a terminal from one to the next.
package frame

import (
	"perch/core/term/grid"
)

// maxSide is the grid's.
const maxSide = 2048

// Frame is a screen to show. What is drawn outside it is cut off, and what is drawn later lies on top.
type Frame struct {
	Cursor Cursor
	// Mouse is what the terminal is to report.
	Mouse grid.Tracking
	// Title is the terminal's. An empty one leaves it alone.
	Title string

	columns, rows int
	cells         grid.Cells
	table         grid.Table
	// scratch lays out text.
	scratch *grid.Grid
}

// Cursor is hidden in a new frame.
type Cursor struct {
	X, Y    int
	Visible bool
	// Shape is grid.Modes.CursorShape.
	Shape int
}

// Rect is an area, counted from zero.
type Rect struct{ X, Y, Width, Height int }

// Contains reports whether a cell is in the area.
func (r Rect) Contains(x, y int) bool {
	return x >= r.X && x < r.X+r.Width && y >= r.Y && y < r.Y+r.Height
}

// New returns a blank frame. Each side is brought within 1 to 2048. Painter.Blank is cheaper.
func New(columns, rows int) *Frame {
	columns, rows = min(max(columns, 1), maxSide), min(max(rows, 1), maxSide)
	return &Frame{columns: columns, rows: rows, cells: make(grid.Cells, columns*rows)}
}

// Size returns the number of columns and rows.
func (f *Frame) Size() (columns, rows int) { return f.columns, f.rows }

func (f *Frame) row(y int) grid.Cells { return f.cells[y*f.columns : (y+1)*f.columns] }

// span returns the cells of a stretch that are in the frame, with no wide character across either end,
// and how many were cut off at the left.
func (f *Frame) span(x, y, width int) (grid.Cells, int) {
	from, to := max(x, 0), min(x+width, f.columns)
	if y < 0 || y >= f.rows || from >= to {
		return nil, 0
	}
	row := f.row(y)
	row.Cut(from)
	row.Cut(to)
	return row[from:to], from - x
}

// put fills a stretch with cells, and with blanks after them.
func (f *Frame) put(x, y, width int, cells grid.Cells, table *grid.Table) {
	span, skipped := f.span(x, y, width)
	cells = cells[min(skipped, len(cells)):]
	n := copy(span, cells)
	clear(span[n:])
	if n == 0 {
		return
	}
	if span[0].Char == grid.SecondHalf {
		span[0].Char = grid.Blank
	}
	if n < len(cells) && cells[n].Char == grid.SecondHalf {
		span[n-1].Char = grid.Blank
	}
	f.table.Adopt(span[:n], table)
}

// Blit fills an area with a grid, from its line top on: 0 for the screen, and less for the scrollback.
func (f *Frame) Blit(area Rect, g *grid.Grid, top int) {
	for y := max(-area.Y, 0); y < min(area.Height, f.rows-area.Y); y++ {
		f.put(area.X, area.Y+y, area.Width, g.Line(top+y).Cells, g.Table())
	}
}

// CursorFrom takes the cursor of a grid that Blit drew with the same area and top.
func (f *Frame) CursorFrom(area Rect, g *grid.Grid, top int) {
	x, y := g.Cursor()
	x += area.X
	y += area.Y - top
	modes := g.Modes()
	f.Cursor = Cursor{}
	if area.Contains(x, y) {
		f.Cursor = Cursor{x, y, !modes.HideCursor, modes.CursorShape}
	}
}

// Text draws one line, cut to width, and returns the columns that it took. The text may hold colours and attributes
// as escape sequences; nothing else in it can reach the terminal.
func (f *Frame) Text(x, y, width int, text string) int {
	if f.scratch == nil {
		f.scratch = grid.New(maxSide, 1)
	}
	// Cancel, reset, no wrapping, and an empty row.
	_, _ = f.scratch.Write([]byte("\x18\x1b[!p\x1b[?7l\r\x1b[2K" + text))
	cells := f.scratch.Line(0).Cells
	width = max(min(width, len(cells)), 0)
	f.put(x, y, width, cells, f.scratch.Table())
	return width
}

// Fill covers an area with a character that is one column wide. grid.StyleOf makes a style.
func (f *Frame) Fill(area Rect, char rune, style grid.Style) {
	for y := max(area.Y, 0); y < min(area.Y+area.Height, f.rows); y++ {
		span, _ := f.span(area.X, y, area.Width)
		for x := range span {
			span[x] = grid.Cell{Char: char, Style: style}
		}
	}
}

// Restyle changes the style of a stretch of one row, and of all of a wide character that it takes half of.
func (f *Frame) Restyle(x, y, width int, style grid.Style) {
	from, to := max(x, 0), min(x+width, f.columns)
	if y < 0 || y >= f.rows || from >= to {
		return
	}
	row := f.row(y)
	if row[from].Char == grid.SecondHalf {
		from--
	}
	for x := from; x < to || x < f.columns && row[x].Char == grid.SecondHalf; x++ {
		row[x].Style = style
	}
}

// String returns the text that the frame shows, as grid.Text does.
func (f *Frame) String() string {
	g := grid.New(f.columns, f.rows)
	_, _ = g.Write(new(Painter).Paint(f))
	return g.Text()
}

// Joint returns the piece of a line that reaches to those sides.
func Joint(up, down, left, right bool) rune {
	i := 0
	for bit, reaches := range [...]bool{up, down, left, right} {
		if reaches {
			i |= 1 << bit
		}
	}
	return [...]rune{' ', '│', '│', '│', '─', '┘', '┐', '┤', '─', '└', '┌', '├', '─', '┴', '┬', '┼'}[i]
}
