package grid

import "github.com/charmbracelet/x/ansi"

func (g *Grid) control(b byte) {
	switch b {
	case ansi.BS:
		g.x = max(g.x-1, 0)
	case ansi.HT:
		g.tab(1, 1)
	case ansi.LF, ansi.VT, ansi.FF:
		g.lineFeed(g.erased())
	case ansi.CR:
		g.x = 0
	case ansi.SO:
		g.set = 1
	case ansi.SI:
		g.set = 0
	}
}

func (g *Grid) escape(cmd ansi.Cmd) {
	if set := cmd.Intermediate(); set != 0 {
		if set == '(' || set == ')' {
			g.drawing[set-'('] = cmd.Final() == '0'
		}
		return
	}
	switch cmd.Final() {
	case '7':
		g.saved = g.cursor
	case '8':
		g.restore(g.saved)
	case 'D':
		g.lineFeed(g.erased())
	case 'E':
		g.x = 0
		g.lineFeed(g.erased())
	case 'H':
		g.setTab(true)
	case 'M':
		g.reverseFeed()
	case 'c':
		g.reset(len(g.rows))
	}
}

func (g *Grid) setTab(on bool) {
	if g.x < g.columns {
		g.tabs[g.x] = on
	}
}

// arg returns a parameter, raised to least. One that overflowed in the parser comes back within bounds too.
func arg(params ansi.Params, i, least int) int {
	n, _, _ := params.Param(i, least)
	return clamp(n, least, 1<<16)
}

func (g *Grid) sequence(cmd ansi.Cmd, params ansi.Params) {
	final := cmd.Final()
	switch {
	case cmd.Intermediate() != 0:
	case final == 'h' || final == 'l':
		for i := range params {
			g.setMode(cmd.Prefix(), arg(params, i, 0), final == 'h')
		}
	case cmd.Prefix() != 0: // keyboard protocols and queries, which share final letters with those below
	case final == 'm':
		g.pen.apply(params)
	default:
		g.move(final, params)
		g.edit(final, params)
	}
}

func (g *Grid) move(final byte, params ansi.Params) {
	switch n := arg(params, 0, 1); final {
	case 'A':
		g.moveRows(-n)
	case 'B':
		g.moveRows(n)
	case 'C':
		g.goToColumn(g.x + n)
	case 'D':
		g.goToColumn(g.x - n)
	case 'E':
		g.x = 0
		g.moveRows(n)
	case 'F':
		g.x = 0
		g.moveRows(-n)
	case 'G', '`':
		g.goToColumn(n - 1)
	case 'H', 'f':
		g.goToRow(n - 1)
		g.goToColumn(arg(params, 1, 1) - 1)
	case 'I':
		g.tab(n, 1)
	case 'Z':
		g.goToColumn(g.x)
		g.tab(n, -1)
	case 'd':
		g.goToRow(n - 1)
	case 's':
		g.saved = g.cursor
	case 'u':
		g.restore(g.saved)
	}
}

func (g *Grid) edit(final byte, params ansi.Params) {
	switch n, line := arg(params, 0, 1), g.rows[g.y]; final {
	case '@':
		line.open(g.x, n, g.erased())
	case 'J':
		g.eraseInScreen(arg(params, 0, 0))
	case 'K':
		g.eraseInRow(arg(params, 0, 0))
	case 'L':
		if g.inRegion() {
			g.scrollDown(g.y, g.bottom, n)
		}
	case 'M':
		if g.inRegion() {
			g.scrollUp(g.y, g.bottom, n, g.erased())
		}
	case 'P':
		line.remove(g.x, n, g.erased())
	case 'S':
		g.scrollUp(g.top, g.bottom, n, g.erased())
	case 'T':
		g.scrollDown(g.top, g.bottom, n)
	case 'X':
		line.fill(g.x, min(g.x+n, g.columns), g.erased())
	case 'b':
		g.repeat(n)
	case 'g':
		switch arg(params, 0, 0) {
		case 0:
			g.setTab(false)
		case 3:
			clear(g.tabs)
		}
	case 'r':
		bottom := arg(params, 1, 0)
		if bottom == 0 {
			bottom = len(g.rows)
		}
		g.setRegion(n-1, bottom-1)
	}
}

const (
	modeInsert          = 4
	modeOrigin          = 6
	modeWrap            = 7
	modeAlternateOld    = 47
	modeAlternate       = 1047
	modeAlternateCursor = 1049
)

func (g *Grid) setMode(prefix byte, mode int, on bool) {
	if prefix == 0 && mode == modeInsert {
		g.insert = on
	}
	if prefix != '?' {
		return
	}
	switch mode {
	case modeOrigin:
		g.origin, g.x = on, 0
		g.goToRow(0)
	case modeWrap:
		g.noWrap = !on
	case modeAlternateOld, modeAlternate, modeAlternateCursor:
		g.useAlternate(on, mode == modeAlternateCursor)
	}
}
