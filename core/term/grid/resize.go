package grid

// Size returns the number of columns and rows.
func (g *Grid) Size() (columns, rows int) { return g.columns, len(g.rows) }

// Resize wraps the main screen and the scrollback anew, and keeps the cursor with its text.
// The alternate screen is cut, since its program draws it again.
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
		lost, cut := max(g.y+1-rows, 0), blankRows(columns, rows)
		for y, r := range g.rows[lost:min(lost+rows, len(g.rows))] {
			cut[y].set(Line{Cells: r.line().Cells})
		}
		g.rows, g.x, g.y = cut, min(g.x, columns-1), g.y-lost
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

	g.history.straighten()
	w := wrapper{columns: columns}
	if columns == g.columns {
		w.lines, g.history.lines = g.history.lines, nil
	}
	var line Line
	for _, packed := range g.history.lines {
		line = unpack(packed, line.Cells)
		w.add(line, -1)
	}
	top := 0
	for y, r := range old[:kept] {
		if y == 0 {
			top = len(w.lines)
		}
		if line = r.line(); y == at.y {
			w.add(line, at.x)
		} else {
			w.add(line, -1)
		}
	}
	if len(w.pending) > 0 || w.y == len(w.lines) {
		w.end(false)
	}
	// Lines come back from the scrollback only as far as the screen has grown or its text has shrunk.
	first := clamp(min(top, len(w.lines)+spare-height), max(len(w.lines)-height, 0), len(w.lines))
	first = min(first, w.y)
	rows := blankRows(columns, height)
	for y, packed := range w.lines[first:min(first+height, len(w.lines))] {
		line = unpack(packed, line.Cells)
		rows[y].set(line)
	}
	at.x, at.y = w.x, w.y-first
	g.history.lines = w.lines[:first]
	g.SetHistoryLimit(g.history.limit)
	return rows
}

// wrapper joins wrapped lines and breaks them at a new width.
type wrapper struct {
	columns int
	lines   [][]byte
	pending Cells
	// x and y are where the cursor has come to.
	x, y int
}

func (w *wrapper) end(wrapped bool) {
	w.lines, w.pending = append(w.lines, pack(nil, Line{w.pending, wrapped})), w.pending[:0]
}

// add takes a line, and the cursor's column if it is on that line.
func (w *wrapper) add(line Line, cursor int) {
	cells := line.Cells
	for !line.Wrapped && len(w.pending)+len(cells) > w.columns && len(cells) > 0 && cells[len(cells)-1].Char == Blank {
		cells = cells[:len(cells)-1]
	}
	for x, c := range cells {
		wide := x+1 < len(cells) && cells[x+1].Char == SecondHalf
		if c.Char != SecondHalf && len(w.pending) > 0 && (len(w.pending) == w.columns || wide && len(w.pending) == w.columns-1) {
			w.end(true)
		}
		if x == cursor {
			w.x, w.y = len(w.pending), len(w.lines)
		}
		if c.Char != SecondHalf || w.columns > 1 {
			w.pending = append(w.pending, c)
		}
	}
	if cursor >= len(cells) {
		w.x, w.y = min(len(w.pending)+cursor-len(cells), w.columns), len(w.lines)
	}
	if !line.Wrapped {
		w.end(false)
	}
}
