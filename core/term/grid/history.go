package grid

import (
	"encoding/binary"
	"slices"
	"sort"
	"unicode/utf8"
)

const (
	// maxHistory bounds the scrollback whatever is asked for.
	maxHistory = 1_000_000
	// blockSize is the room that a block starts with. It ends with the first whole line of text past blockFull,
	// and in the middle of one past blockLimit.
	blockSize  = 32 << 10
	blockFull  = blockSize - 2<<10
	blockLimit = 4 * blockSize
	// shortBlocks is as many as can be read in one go with nobody noticing.
	shortBlocks = 16
)

// Line is a row of the screen or of the scrollback.
type Line struct {
	// Cells may leave out the blanks at the right.
	Cells Cells
	// Wrapped says that the text goes on in the next line.
	Wrapped bool
}

// history is the scrollback, in blocks with the oldest first. A line that is in a block never changes, so a snapshot
// shares the blocks, and a resize can leave most of them for later.
type history struct {
	blocks []block
	// oldest and end are the numbers of the first line that is kept, and of the one that comes next.
	oldest, end int
	limit       int
}

// block is a run of packed lines.
type block struct {
	packed []byte
	// starts is where each line begins in packed, and first the number of the first.
	starts []uint32
	first  int
	// columns is the width that the lines are wrapped at.
	columns int
	// texts holds every number of the Table that a cell has, and perhaps more.
	texts []uint16
}

func (b *block) end() int { return b.first + len(b.starts) }

// line returns a packed line by its number.
func (b *block) line(n int) []byte {
	if n+1 == b.end() {
		return b.packed[b.starts[n-b.first]:]
	}
	return b.packed[b.starts[n-b.first]:b.starts[n+1-b.first]]
}

func (b *block) full() bool {
	return len(b.packed) >= blockLimit || len(b.packed) >= blockFull && !isWrapped(b.line(b.end()-1))
}

// clip makes the next append copy, since a snapshot may hold what lies past the ends.
func (b *block) clip() {
	b.packed = slices.Clip(b.packed)
	b.starts = slices.Clip(b.starts)
	b.texts = slices.Clip(b.texts)
}

// A packed line is its wrap mark, then a byte for each ASCII cell, and these marks with their values for the rest.
const (
	markChar = utf8.RuneSelf + iota
	markSecondHalf
	markStyle
)

func isWrapped(packed []byte) bool { return packed[0] == 1 }

// add packs a line.
func (b *block) add(line Line) {
	b.starts = append(b.starts, uint32(len(b.packed)))
	var wrapMark byte
	if line.Wrapped {
		wrapMark = 1
	}
	packed := b.packed
	packed = append(packed, wrapMark)
	var pen Style
	for i := range line.Cells {
		c := &line.Cells[i]
		if c.Style != pen {
			pen = c.Style
			packed = binary.LittleEndian.AppendUint64(append(packed, markStyle), uint64(pen.foreground)|uint64(pen.background)<<32)
			packed = binary.LittleEndian.AppendUint32(packed, uint32(pen.attributes)|uint32(pen.link)<<16)
			b.keep(pen.link)
		}
		switch {
		case c.Char == SecondHalf:
			packed = append(packed, markSecondHalf)
		case c.Char < utf8.RuneSelf:
			packed = append(packed, byte(c.Char))
		default:
			packed = binary.LittleEndian.AppendUint32(append(packed, markChar), uint32(c.Char))
			b.keep(c.cluster())
		}
	}
	b.packed = packed
}

// keep notes a number of the Table. Those that repeat mostly do so close together.
func (b *block) keep(number uint16) {
	if number != 0 && !slices.Contains(b.texts[max(len(b.texts)-16, 0):], number) {
		b.texts = append(b.texts, number)
	}
}

// unpack reuses the room of cells.
func unpack(b []byte, cells Cells) Line {
	line := Line{cells[:0], isWrapped(b)}
	var pen Style
	for b = b[1:]; len(b) > 0; b = b[1:] {
		switch b[0] {
		case markStyle:
			colors := binary.LittleEndian.Uint64(b[1:])
			rest := binary.LittleEndian.Uint32(b[9:])
			pen = Style{color(colors), color(colors >> 32), uint16(rest), uint16(rest >> 16)}
			b = b[12:]
		case markChar:
			line.Cells = append(line.Cells, Cell{rune(binary.LittleEndian.Uint32(b[1:])), pen})
			b = b[4:]
		case markSecondHalf:
			line.Cells = append(line.Cells, Cell{SecondHalf, pen})
		default:
			line.Cells = append(line.Cells, Cell{rune(b[0]), pen})
		}
	}
	return line
}

// push adds a line of a screen that is so wide.
func (h *history) push(line Line, columns int) {
	if h.limit == 0 {
		return
	}
	if last := len(h.blocks) - 1; last < 0 || h.blocks[last].full() || h.blocks[last].columns != columns {
		h.blocks = append(h.blocks, block{packed: make([]byte, 0, blockSize), first: h.end, columns: columns})
	}
	h.blocks[len(h.blocks)-1].add(line)
	h.end++
	h.trim()
}

// trim forgets the lines past the limit.
func (h *history) trim() {
	h.oldest = max(h.oldest, h.end-h.limit)
	for len(h.blocks) > 0 && h.blocks[0].end() <= h.oldest {
		h.blocks[0] = block{}
		h.blocks = h.blocks[1:]
	}
}

// pop takes away the newest lines, as many as there are, and returns them packed.
func (h *history) pop(count int) (lines [][]byte) {
	from := max(h.end-count, h.oldest)
	for n := from; n < h.end; n++ {
		lines = append(lines, h.line(n))
	}
	h.end = from
	h.blocks = slices.DeleteFunc(h.blocks, func(b block) bool { return b.first >= from })
	if len(h.blocks) > 0 {
		if b := &h.blocks[len(h.blocks)-1]; b.end() > from {
			b.packed = b.packed[:b.starts[from-b.first]]
			b.starts = b.starts[:from-b.first]
			b.clip()
		}
	}
	return lines
}

// line returns a packed line by its number.
func (h *history) line(n int) []byte {
	i := sort.Search(len(h.blocks), func(i int) bool { return h.blocks[i].end() > n })
	return h.blocks[i].line(n)
}

// SetHistoryLimit says how many lines of scrollback to keep, up to a million. A new grid keeps none.
func (g *Grid) SetHistoryLimit(lines int) {
	g.history.limit = clamp(lines, 0, maxHistory)
	g.history.trim()
}

// History returns the number of lines in the scrollback.
func (g *Grid) History() int { return g.history.end - g.history.oldest }

// Long reports whether reading all of the scrollback takes more than a moment. Do that on a Snapshot.
func (g *Grid) Long() bool { return len(g.history.blocks) > shortBlocks }

// ClearHistory empties the scrollback.
func (g *Grid) ClearHistory() { g.history = history{limit: g.history.limit} }

// Line returns a row of the screen, counted from zero, or of the scrollback, counted back from -1. Any other is empty.
// The cells are for reading, until the grid next changes.
func (g *Grid) Line(y int) Line {
	switch {
	case y >= len(g.rows) || y < -g.History():
		return Line{}
	case y >= 0:
		return g.rows[y].line()
	}
	packed := g.history.line(g.history.end + y)
	return unpack(packed, make(Cells, 0, min(len(packed), g.columns)))
}

// Wrapped is that of Line, without reading the cells.
func (g *Grid) Wrapped(y int) bool {
	if y < 0 && y >= -g.History() {
		return isWrapped(g.history.line(g.history.end + y))
	}
	return g.Line(y).Wrapped
}

// Table returns what the grid's cells go with.
func (g *Grid) Table() *Table { return &g.table }

// Snapshot returns a grid with the lines and the cursor that this one has now. It copies none of the scrollback,
// and may be used by another goroutine than this grid's.
func (g *Grid) Snapshot() *Grid {
	s := New(g.Size())
	s.table = g.table.clone()
	s.x, s.y = g.x, g.y
	for y, r := range g.rows {
		s.rows[y].set(r.line())
	}
	h := &g.history
	s.history = history{blocks: slices.Clone(h.blocks), oldest: h.oldest, end: h.end, limit: maxHistory}
	for i := range s.history.blocks {
		s.history.blocks[i].clip()
	}
	return s
}
