package grid

import "slices"

const tabWidth = 8

// erased is what erasing leaves: the background of the pen.
func (g *Grid) erased() Cell { return Cell{Style: Style{background: g.pen.background}} }

func (g *Grid) lineFeed(with Cell) {
	if g.y == g.bottom {
		g.scrollIntoHistory(1, with)
	} else if g.y < len(g.rows)-1 {
		g.y++
	}
}

func (g *Grid) reverseFeed() {
	if g.y == g.top {
		g.scrollDown(g.top, g.bottom, 1)
	} else if g.y > 0 {
		g.y--
	}
}

// scrollIntoHistory scrolls the region up, and keeps what leaves the top of the main screen.
func (g *Grid) scrollIntoHistory(n int, with Cell) {
	if g.top == 0 && g.main == nil {
		for _, r := range g.rows[:min(n, g.bottom+1)] {
			g.history.push(r.line(), g.columns)
		}
	}
	g.scrollUp(g.top, g.bottom, n, with)
}

// scrollUp rotates the rows from top to bottom, and copies no cells.
func (g *Grid) scrollUp(top, bottom, n int, with Cell) {
	region := g.rows[top : bottom+1]
	n = min(n, len(region))
	fillRows(region[:n], with)
	rotate(region, n)
}

func (g *Grid) scrollDown(top, bottom, n int) {
	region := g.rows[top : bottom+1]
	kept := max(len(region)-n, 0)
	fillRows(region[kept:], g.erased())
	rotate(region, kept)
}

// rotate moves the first n rows to the end.
func rotate(rows []*row, n int) {
	if n == 1 {
		first := rows[0]
		copy(rows, rows[1:])
		rows[len(rows)-1] = first
		return
	}
	slices.Reverse(rows[:n])
	slices.Reverse(rows[n:])
	slices.Reverse(rows)
}

func fillRows(rows []*row, with Cell) {
	for _, r := range rows {
		r.fill(0, len(r.Cells), with)
	}
}

func (g *Grid) inRegion() bool { return g.y >= g.top && g.y <= g.bottom }

// The parts of a row or of the screen that can be erased.
const (
	toEnd = iota
	toStart
	whole
	scrollback
)

func (g *Grid) eraseInRow(part int) {
	switch line := g.rows[g.y]; part {
	case toEnd:
		line.fill(g.x, g.columns, g.erased())
	case toStart:
		line.fill(0, min(g.x+1, g.columns), g.erased())
	case whole:
		line.fill(0, g.columns, g.erased())
	}
}

func (g *Grid) eraseInScreen(part int) {
	g.eraseInRow(part)
	if part == scrollback {
		g.ClearHistory()
	}
	if part == toStart || part == whole {
		fillRows(g.rows[:g.y], g.erased())
	}
	if part == toEnd || part == whole {
		fillRows(g.rows[g.y+1:], g.erased())
	}
}

func (g *Grid) goToColumn(x int) { g.x = clamp(x, 0, g.columns-1) }

func (g *Grid) goToRow(y int) {
	if g.origin {
		g.y = min(g.top+y, g.bottom)
	} else {
		g.y = min(y, len(g.rows)-1)
	}
}

// moveRows stops at the edge of the scroll region, unless the cursor is already past it.
func (g *Grid) moveRows(n int) {
	low, high := g.top, g.bottom
	if g.y < low {
		low = 0
	}
	if g.y > high {
		high = len(g.rows) - 1
	}
	g.y = clamp(g.y+n, low, high)
	g.goToColumn(g.x)
}

// tab moves by n stops; step is 1 or -1.
func (g *Grid) tab(n, step int) {
	for x := g.x + step; n > 0 && x >= 0 && x < g.columns; x += step {
		g.x = x
		if g.tabs[x] {
			n--
		}
	}
}

func (g *Grid) setRegion(top, bottom int) {
	bottom = min(bottom, len(g.rows)-1)
	if top < bottom {
		g.top, g.bottom = top, bottom
		g.x = 0
		g.goToRow(0)
	}
}

func (g *Grid) restore(c cursor) {
	g.cursor = c
	g.y = min(g.y, len(g.rows)-1)
	g.goToColumn(g.x)
}

func (g *Grid) useAlternate(on, withCursor bool) {
	switch {
	case on && g.main == nil:
		g.main = g.rows
		g.rows = blankRows(g.columns, len(g.rows))
		if withCursor {
			g.savedOnMain = new(g.cursor)
		}
	case !on:
		if g.main != nil {
			g.rows = g.main
			g.main = nil
			g.kitty[1] = kittyStack{}
		}
		if withCursor && g.savedOnMain != nil {
			g.restore(*g.savedOnMain)
		}
		g.goToColumn(g.x)
	}
}
