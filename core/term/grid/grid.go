// Package grid is a terminal's screen: it takes a program's output and says what that leaves on show.
// Answers to queries wait in TakeEffects, so writing never blocks.
package grid

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/parser"
)

// maxSide bounds the memory that a false size can claim.
const maxSide = 2048

// Grid is one screen. It is not safe for concurrent use.
type Grid struct {
	parser *ansi.Parser
	// partial holds the first bytes of a character that has not all arrived.
	partial []byte
	scratch [maxClusterBytes + utf8.UTFMax]byte
	// osc holds the command that is arriving, and naming says that ESC k has begun a window's name.
	osc     []byte
	naming  bool
	table   Table
	history history
	effects Effects
	colors  Colors
	title   string
	titles  []string
	columns int
	screen
}

// screen is all that a reset puts back.
type screen struct {
	rows []*row
	// main holds the main screen while the alternate one is on show.
	main []*row
	cursor
	saved       cursor
	savedOnMain *cursor
	// top and bottom are the first and last rows of the scroll region.
	top, bottom    int
	tabs           []bool
	insert, noWrap bool
	// last is the character that a repeat repeats.
	last rune
	// link is the one that characters are written in. It outlasts a change of pen.
	link  uint16
	modes Modes
	kitty [2]kittyStack
}

// cursor is all that saving the cursor saves.
type cursor struct {
	// x is one past the last column when the row is full and the next character wraps.
	x, y int
	pen  Style
	// origin makes rows count from the top of the scroll region.
	origin bool
	// drawing says which of the two character sets is the line-drawing one, and set which is in use.
	drawing [2]bool
	set     int
}

// New returns a blank screen. Each side is brought within 1 to 2048.
func New(columns, rows int) *Grid {
	g := &Grid{parser: new(ansi.Parser), columns: clamp(columns, 1, maxSide)}
	g.parser.SetParamsSize(parser.MaxParamsSize)
	g.parser.SetDataSize(1) // Write keeps the only strings that matter
	g.parser.SetHandler(ansi.Handler{Print: g.printASCII, Execute: g.control, HandleEsc: g.escape, HandleCsi: g.sequence, HandleOsc: g.command})
	g.reset(clamp(rows, 1, maxSide))
	return g
}

// FromCapture returns the screen that a multiplexer's capture shows: rows of styled text, joined by newlines.
func FromCapture(capture string) *Grid {
	lines := strings.Split(capture, "\n")
	columns := 0
	for _, line := range lines {
		columns = max(columns, len(line)+tabWidth*strings.Count(line, "\t"))
	}
	g := New(columns, len(lines))
	g.drawing[1] = true // tmux (3.3a, 3.6a) shifts out for line drawing, and designates no set
	_, _ = g.Write([]byte(strings.Join(lines, "\r\n")))
	return g
}

func (g *Grid) reset(height int) {
	g.screen = screen{rows: blankRows(g.columns, height), bottom: height - 1}
	g.resetTabs()
}

func (g *Grid) resetTabs() {
	g.tabs = make([]bool, g.columns)
	for x := tabWidth; x < g.columns; x += tabWidth {
		g.tabs[x] = true
	}
}

// Write takes output, cut anywhere. It never fails.
//
// The parser gets ASCII only. That of x/ansi 0.12 would take the byte 0x9C inside "✳" for the end of a title and
// spill the rest onto the screen, and it lets a broken character swallow the escape that follows.
func (g *Grid) Write(output []byte) (int, error) {
	for i := 0; i < len(output); i++ {
		b := output[i]
		if len(g.partial) > 0 && utf8.RuneStart(b) {
			g.partial = g.partial[:0]
			g.print(utf8.RuneError)
		}
		switch state := g.parser.State(); {
		case state == parser.GroundState && printable(b):
			i += g.printRun(output[i:]) - 1
		case state == parser.OscStringState && b >= ' ':
			if len(g.osc) < maxCommand {
				g.osc = append(g.osc, b)
			}
		case b < utf8.RuneSelf:
			if g.parser.Advance(b) == parser.StartAction {
				g.osc = g.osc[:0]
			} else if g.naming { // the parser does not know that a string follows
				g.naming = false
				g.parser.Advance(ansi.ESC)
				g.parser.Advance('_')
			}
		case state == parser.GroundState:
			g.partial = append(g.partial, b)
			if utf8.FullRune(g.partial) {
				r, _ := utf8.DecodeRune(g.partial)
				g.partial = g.partial[:0]
				g.print(r)
			}
		}
	}
	return len(output), nil
}

// Cursor returns the cursor's place, counted from zero.
func (g *Grid) Cursor() (column, row int) { return min(g.x, g.columns-1), g.y }

func clamp(n, low, high int) int { return min(max(n, low), high) }
