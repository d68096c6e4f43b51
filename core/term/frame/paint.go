package frame

import (
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"perch/core/term/grid"
)

// Painter knows what one terminal shows. The zero Painter knows nothing, and so paints everything.
type Painter struct {
	// Indexed is for a terminal with 256 colours and no more.
	Indexed bool

	// shown is on the terminal, and spare is the frame before it.
	shown, spare *Frame
	stale        bool
	out          []byte
	// x and y are where the terminal's cursor is; x is negative when that is not certain.
	x, y int
	pen  grid.Style
	link string
}

// Blank is New for the next frame to paint, in the memory of an earlier one.
func (p *Painter) Blank(columns, rows int) *Frame {
	old := p.spare
	p.spare = nil
	if old == nil || old == p.shown || old.columns != columns || old.rows != rows {
		return New(columns, rows)
	}
	clear(old.cells)
	return &Frame{columns: columns, rows: rows, cells: old.cells, scratch: old.scratch}
}

// Forget makes the next Paint draw everything, for a terminal that something else may have written to.
func (p *Painter) Forget() { p.stale = true }

// Paint returns the bytes that make the terminal show the frame, and none if it does already.
// All of them have to be sent, and the frame is the Painter's from then on.
func (p *Painter) Paint(f *Frame) []byte {
	p.out = append(make([]byte, 0, 256), ansi.SetModeSynchronizedOutput+ansi.HideCursor...)
	opening := len(p.out)
	old := p.shown
	whole := old == nil || p.stale || old.columns != f.columns || old.rows != f.rows
	if whole {
		p.out = append(p.out, "\x1b[m"+ansi.EraseEntireScreen...)
		old = New(f.columns, f.rows)
		p.x = -1
		old.Mouse = -1
		old.Cursor.Shape = -1
	}
	changed := 0
	for y := range f.rows {
		if p.paintRow(old, f, y) {
			changed++
		}
	}
	p.setPen(grid.Style{}, "")
	// An echoed key is not worth hiding the cursor for.
	bracketed := whole || changed > 1 || len(p.out) > opening+64
	if !bracketed {
		p.out = p.out[opening:]
	}
	p.paintModes(old, f, old.Cursor.Visible && !bracketed)
	if bracketed {
		p.out = append(p.out, ansi.ResetModeSynchronizedOutput...)
	}
	p.spare = p.shown
	p.shown = f
	out := p.out
	p.out = nil
	p.stale = false
	return out
}

// paintModes sets all that is not cells.
func (p *Painter) paintModes(old, f *Frame, cursorVisible bool) {
	if f.Mouse != old.Mouse {
		p.out = append(p.out, "\x1b[?1003l\x1b[?1002l\x1b[?1000l"...)
		if f.Mouse != grid.NoMouse {
			p.out = append(p.out, ansi.SetModeMouseExtSgr+ansi.SetMode(ansi.DECMode(f.Mouse))...)
		}
	}
	if f.Title != old.Title && f.Title != "" {
		cleaner := grid.New(1, 1)
		cleaner.SetTitle(f.Title)
		p.out = append(p.out, ansi.SetWindowTitle(cleaner.Title())...)
	}
	if f.Cursor.Shape != old.Cursor.Shape {
		p.out = append(p.out, ansi.SetCursorStyle(f.Cursor.Shape)...)
	}
	// A hidden cursor is placed too: input methods and screen readers follow it.
	inside := Rect{Width: f.columns, Height: f.rows}.Contains(f.Cursor.X, f.Cursor.Y)
	f.Cursor.Visible = f.Cursor.Visible && inside
	if inside {
		p.moveTo(f.Cursor.X, f.Cursor.Y)
	}
	if f.Cursor.Visible && !cursorVisible {
		p.out = append(p.out, ansi.ShowCursor...)
	} else if !f.Cursor.Visible && cursorVisible {
		p.out = append(p.out, ansi.HideCursor...)
	}
}

func (p *Painter) paintRow(old, f *Frame, y int) (changed bool) {
	was := old.row(y)
	row := f.row(y)
	if f.table.Empty() && slices.Equal(was, row) {
		return false
	}
	same := func(x int) bool {
		if row[x].Plain() {
			return row[x] == was[x]
		}
		return f.table.Same(row[x], &old.table, was[x])
	}
	end := len(row)
	for end > 0 && row[end-1] == (grid.Cell{}) {
		end--
	}
	for x, width := 0, 0; x < len(row); x += width {
		width = 1
		if x+1 < len(row) && row[x+1].Char == grid.SecondHalf {
			width = 2
		}
		if same(x) && (width == 1 || same(x+1)) {
			continue
		}
		changed = true
		p.moveTo(x, y)
		if x >= end {
			p.setPen(grid.Style{}, "")
			p.out = append(p.out, ansi.EraseLineRight...)
			break
		}
		p.setPen(row[x].Unlinked(), f.table.Link(row[x].Style))
		p.out = f.table.AppendText(p.out, row[x])
		p.x += width
		if p.x == len(row) || !widthIsAgreed(row[x].Char) {
			p.x = -1
		}
	}
	return changed
}

// widthIsAgreed reports whether every terminal moves its cursor alike. After any other character the next is placed
// anew, so that a terminal with other ideas spoils one cell and not the row.
func widthIsAgreed(char rune) bool {
	return char < utf8.RuneSelf || char >= '─' && char <= '▟' || char >= 0x4e00 && char <= 0x9fff
}

func (p *Painter) moveTo(x, y int) {
	if x == p.x && y == p.y {
		return
	}
	p.out = append(p.out, ansi.ESC, '[')
	if y == p.y && p.x >= 0 {
		p.out = append(strconv.AppendInt(p.out, int64(x+1), 10), 'G')
	} else {
		p.out = append(strconv.AppendInt(p.out, int64(y+1), 10), ';')
		p.out = append(strconv.AppendInt(p.out, int64(x+1), 10), 'H')
	}
	p.x, p.y = x, y
}

func (p *Painter) setPen(style grid.Style, link string) {
	if style != p.pen {
		p.pen = style
		if p.Indexed {
			style = style.Indexed()
		}
		p.out = style.AppendSGR(p.out)
	}
	if link != p.link {
		p.link = link
		if link == "" {
			link = ";"
		}
		p.out = append(p.out, "\x1b]8;"+link+"\x1b\\"...)
	}
}
