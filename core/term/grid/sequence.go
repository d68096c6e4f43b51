package grid

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

func (g *Grid) control(b byte) {
	switch b {
	case ansi.BEL:
		g.effects.Bell = true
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
	case '=', '>':
		g.modes.Keypad = cmd.Final() == '='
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
	case 'k':
		g.naming = true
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
	switch prefix, final, n := cmd.Prefix(), cmd.Final(), arg(params, 0, 0); {
	case cmd.Intermediate() == ' ' && final == 'q' && n <= 6:
		g.modes.CursorShape = n
	case cmd.Intermediate() == '!' && final == 'p':
		g.softReset()
	case cmd.Intermediate() == '$' && final == 'p':
		g.answer(fmt.Sprintf("\x1b[%s%d;%d$y", strings.Trim(string(prefix), "\x00"), n, g.modeState(prefix, n)))
	case cmd.Intermediate() != 0:
	case final == 'm' && prefix == 0:
		g.pen.apply(params)
	case final == 'h' || final == 'l':
		for i := range params {
			g.setMode(prefix, arg(params, i, 0), final == 'h')
		}
	case prefix == '>' && (final == 'm' || final == 'n') && (n == 4 || len(params) == 0):
		g.modes.OtherKeys = min(arg(params, 1, 0), 2)
	case final == 'u' && prefix != 0 && prefix != '?':
		g.keyboard().change(prefix, n, arg(params, 1, 1))
	case prefix != 0 || final == 'c' || final == 'n':
		g.query(cmd, n)
	case final == 't':
		g.query(cmd, n)
		g.stackTitle(n)
	default:
		g.move(final, params)
		g.edit(final, params)
	}
}

func (g *Grid) move(final byte, params ansi.Params) {
	switch n := arg(params, 0, 1); final {
	case 'A':
		g.moveRows(-n)
	case 'B', 'e':
		g.moveRows(n)
	case 'C', 'a':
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
		g.scrollIntoHistory(n, g.erased())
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
