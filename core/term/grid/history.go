package grid

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

// maxHistory bounds the scrollback whatever is asked for.
const maxHistory = 1_000_000

// Line is a row of the screen or of the scrollback.
type Line struct {
	// Cells may leave out the blanks at the right.
	Cells Cells
	// Wrapped says that the text goes on in the next line.
	Wrapped bool
}

// history is a ring of packed lines.
type history struct {
	lines         [][]byte
	oldest, limit int
	// packing is reused, so that each line is given only the room that it needs.
	packing []byte
}

func (h *history) push(line Line) {
	if h.limit == 0 {
		return
	}
	h.packing = pack(h.packing[:0], line)
	if len(h.lines) < h.limit {
		h.lines = append(h.lines, bytes.Clone(h.packing))
		return
	}
	h.lines[h.oldest] = append(h.lines[h.oldest][:0], h.packing...)
	if h.oldest++; h.oldest == len(h.lines) {
		h.oldest = 0
	}
}

// straighten puts the oldest line first.
func (h *history) straighten() {
	if h.oldest > 0 {
		h.lines, h.oldest = slices.Concat(h.lines[h.oldest:], h.lines[:h.oldest]), 0
	}
}

// A packed line is its wrap mark, then a byte for each ASCII cell, and these marks with their values for the rest.
const (
	markChar = utf8.RuneSelf + iota
	markSecondHalf
	markStyle
)

func pack(b []byte, line Line) []byte {
	if b = append(b, 0); line.Wrapped {
		b[0] = 1
	}
	var pen Style
	for i := range line.Cells {
		c := &line.Cells[i]
		if c.Style != pen {
			pen = c.Style
			b = binary.LittleEndian.AppendUint64(append(b, markStyle), uint64(pen.foreground)|uint64(pen.background)<<32)
			b = binary.LittleEndian.AppendUint32(b, uint32(pen.attributes)|uint32(pen.link)<<16)
		}
		switch {
		case c.Char == SecondHalf:
			b = append(b, markSecondHalf)
		case c.Char < utf8.RuneSelf:
			b = append(b, byte(c.Char))
		default:
			b = binary.LittleEndian.AppendUint32(append(b, markChar), uint32(c.Char))
		}
	}
	return b
}

// unpack reuses the room of cells.
func unpack(b []byte, cells Cells) Line {
	line := Line{cells[:0], b[0] == 1}
	var pen Style
	for b = b[1:]; len(b) > 0; b = b[1:] {
		switch b[0] {
		case markStyle:
			colors, rest := binary.LittleEndian.Uint64(b[1:]), binary.LittleEndian.Uint32(b[9:])
			pen, b = Style{color(colors), color(colors >> 32), uint16(rest), uint16(rest >> 16)}, b[12:]
		case markChar:
			line.Cells, b = append(line.Cells, Cell{rune(binary.LittleEndian.Uint32(b[1:])), pen}), b[4:]
		case markSecondHalf:
			line.Cells = append(line.Cells, Cell{SecondHalf, pen})
		default:
			line.Cells = append(line.Cells, Cell{rune(b[0]), pen})
		}
	}
	return line
}

// SetHistoryLimit says how many lines of scrollback to keep, up to a million. A new grid keeps none.
func (g *Grid) SetHistoryLimit(lines int) {
	h := &g.history
	h.straighten()
	h.limit = clamp(lines, 0, maxHistory)
	h.lines = slices.Delete(h.lines, 0, max(len(h.lines)-h.limit, 0))
}

// History returns the number of lines in the scrollback.
func (g *Grid) History() int { return len(g.history.lines) }

// ClearHistory empties the scrollback.
func (g *Grid) ClearHistory() { g.history = history{limit: g.history.limit} }

// Line returns a row of the screen, counted from zero, or of the scrollback, counted back from -1. Any other is empty.
// The cells are for reading, until the grid next changes.
func (g *Grid) Line(y int) Line {
	switch h := &g.history; {
	case y >= len(g.rows) || y < -len(h.lines):
		return Line{}
	case y >= 0:
		return g.rows[y].line()
	default:
		packed := h.lines[(h.oldest+len(h.lines)+y)%len(h.lines)]
		return unpack(packed, make(Cells, 0, min(len(packed), g.columns)))
	}
}

// Version is equal for two readings of a line only if its cells are, apart from their numbers in the Table.
// The zero Version promises nothing.
type Version struct {
	row     *row
	changes uint64
}

// Version returns that of a line, without reading its cells.
func (g *Grid) Version(y int) Version {
	if y < 0 || y >= len(g.rows) {
		return Version{}
	}
	return Version{g.rows[y], g.rows[y].changes}
}

// Table returns what the grid's cells go with.
func (g *Grid) Table() *Table { return &g.table }

// Snapshot returns a grid with the lines and the cursor that this one has now.
func (g *Grid) Snapshot() *Grid {
	s := New(g.Size())
	s.table, s.x, s.y, s.history = g.table.clone(), g.x, g.y, history{limit: maxHistory}
	for y, r := range g.rows {
		s.rows[y].set(r.line())
	}
	for i := range g.history.lines {
		s.history.lines = append(s.history.lines, bytes.Clone(g.history.lines[(g.history.oldest+i)%g.History()]))
	}
	return s
}
