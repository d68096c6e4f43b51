package grid

import "slices"

// Size returns the number of columns and rows.
func (g *Grid) Size() (columns, rows int) { return g.columns, len(g.rows) }

// Resize wraps the main screen and the scrollback anew, and keeps the cursor with its text.
// The alternate screen is cut, since its program draws it again. Of a Long scrollback it wraps only the newest part,
// and leaves the rest to Rewrap.
func (g *Grid) Resize(columns, rows int) {
	columns, rows = clamp(columns, 1, maxSide), clamp(rows, 1, maxSide)
	if columns == g.columns && rows == len(g.rows) {
		return
	}
	if g.main == nil {
		g.rows = g.reflow(g.rows, &g.cursor, columns, rows)
	} else {
		onMain := g.savedOnMain
		if onMain == nil {
			onMain = &cursor{y: len(g.main) - 1}
		}
		g.main = g.reflow(g.main, onMain, columns, rows)
		lost := max(g.y+1-rows, 0)
		cut := blankRows(columns, rows)
		for y, r := range g.rows[lost:min(lost+rows, len(g.rows))] {
			cut[y].set(Line{Cells: r.line().Cells})
		}
		g.rows = cut
		g.x = min(g.x, columns-1)
		g.y -= lost
	}
	if columns != g.columns {
		g.columns = columns
		g.resetTabs()
	}
	g.top, g.bottom = 0, rows-1
}

func (g *Grid) reflow(old []*row, at *cursor, columns, height int) []*row {
	at.y = min(at.y, len(old)-1)
	// Empty rows under the cursor give way first.
	kept := len(old)
	for kept > at.y+1 && old[kept-1].used == 0 {
		kept--
	}
	spare := max(len(old)-kept-max(len(old)-height, 0), 0)

	// As much of the scrollback as could come on screen is wrapped along with it.
	h := &g.history
	h.rewrap(columns, maxHistory, shortBlocks)
	h.rewrap(columns, height, len(h.blocks))
	w := wrapper{block: block{columns: columns}}
	var line Line
	for _, packed := range h.pop(height) {
		line = unpack(packed, line.Cells)
		if columns == g.columns {
			w.add(line)
		} else {
			w.wrap(line, -1)
		}
	}
	top := w.end()
	for y, r := range old[:kept] {
		if y == at.y {
			w.wrap(r.line(), at.x)
		} else {
			w.wrap(r.line(), -1)
		}
	}
	if len(w.pending) > 0 || w.y == w.end() {
		w.endLine(false)
	}

	// Lines come back from the scrollback only as far as the screen has grown or its text has shrunk.
	first := clamp(min(top, w.end()+spare-height), max(w.end()-height, 0), w.end())
	first = min(first, w.y)
	rows := blankRows(columns, height)
	for n := range min(first+height, w.end()) {
		line = unpack(w.line(n), line.Cells)
		if n < first {
			h.push(line, columns)
		} else {
			rows[n-first].set(line)
		}
	}
	h.trim()
	at.x, at.y = w.x, w.y-first
	return rows
}

// Rewrap does a moment's worth of what Resize has left, newest first, and reports whether it found any to do in so many
// of the newest lines. Until it finds none, older lines hold all their text but break where they used to.
func (g *Grid) Rewrap(lines int) bool {
	const blocksInAStep = 4
	found := g.history.rewrap(g.columns, lines, blocksInAStep)
	g.history.trim()
	return found
}

// rewrap brings a number of blocks at most to a width, among those that hold the newest lines.
func (h *history) rewrap(columns, lines, most int) (found bool) {
	// Numbers count back from the end, which stays, so a block that changes its length renumbers the older ones.
	end := h.end
	for i := len(h.blocks) - 1; i >= 0; i-- {
		b := &h.blocks[i]
		forgotten := 0
		if i == 0 {
			forgotten = h.oldest - b.first
		}
		if b.columns != columns && most > 0 && h.end-end < lines {
			*b = b.rewrapped(columns, b.first+forgotten)
			forgotten = 0
			found = true
			most--
		}
		b.first = end - len(b.starts)
		end = b.first
		if i == 0 {
			h.oldest = b.first + forgotten
		}
	}
	return found
}

// rewrapped returns the block's lines from a number on, at a width.
func (b *block) rewrapped(columns, from int) block {
	w := wrapper{block: block{packed: make([]byte, 0, max(len(b.packed), blockSize)), columns: columns}}
	var line Line
	for n := from; n < b.end(); n++ {
		packed := b.line(n)
		// A cell takes a byte at least, so a whole line with few enough of those fits as it is.
		if len(w.pending) == 0 && !isWrapped(packed) && len(packed)-1 <= columns {
			w.starts = append(w.starts, uint32(len(w.packed)))
			w.packed = append(w.packed, packed...)
			continue
		}
		line = unpack(packed, line.Cells)
		w.wrap(line, -1)
	}
	if len(w.pending) > 0 || w.end() == 0 {
		w.endLine(true)
	}
	w.texts = slices.Clip(b.texts)
	return w.block
}

// wrapper joins wrapped lines and breaks them at the width of its block.
type wrapper struct {
	block
	pending Cells
	// x and y are where the cursor has come to.
	x, y int
}

func (w *wrapper) endLine(wrapped bool) {
	w.add(Line{w.pending, wrapped})
	w.pending = w.pending[:0]
}

// wrap takes a line, and the cursor's column if it is on that line.
func (w *wrapper) wrap(line Line, cursor int) {
	cells := line.Cells
	for !line.Wrapped && len(w.pending)+len(cells) > w.columns && len(cells) > 0 && cells[len(cells)-1].Char == Blank {
		cells = cells[:len(cells)-1]
	}
	for x, c := range cells {
		wide := x+1 < len(cells) && cells[x+1].Char == SecondHalf
		if c.Char != SecondHalf && len(w.pending) > 0 && (len(w.pending) == w.columns || wide && len(w.pending) == w.columns-1) {
			w.endLine(true)
		}
		if x == cursor {
			w.x, w.y = len(w.pending), w.end()
		}
		if c.Char != SecondHalf || w.columns > 1 {
			w.pending = append(w.pending, c)
		}
	}
	if cursor >= len(cells) {
		w.x, w.y = min(len(w.pending)+cursor-len(cells), w.columns), w.end()
	}
	if !line.Wrapped {
		w.endLine(false)
	}
}
