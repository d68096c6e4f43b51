package grid

// Text returns the rows, each ended by a newline, without the blanks at the right and at the bottom.
func (g *Grid) Text() string { return g.render(false) }

// Styled is Text with colours and attributes. It holds no other escape or control, and each row ends unstyled.
func (g *Grid) Styled() string { return g.render(true) }

func (g *Grid) render(styled bool) string {
	var out []byte
	end := 0
	for _, r := range g.rows {
		start := len(out)
		out = append(g.appendCells(out, trimmed(r.line().Cells, styled), styled), '\n')
		if len(out) > start+1 {
			end = len(out)
		}
	}
	return string(out[:end])
}

// Capture says which lines to return, and how.
type Capture struct {
	// First and Last count as Line does, and are brought within what there is.
	First, Last int
	Styled      bool
	// Join puts wrapped lines together again, and keeps the spaces that were written at the end of a line.
	Join bool
}

// Capture returns lines, each ended by a newline, the empty ones too.
func (g *Grid) Capture(c Capture) string {
	var out []byte
	last := clamp(c.Last, -g.History(), len(g.rows)-1)
	for y := clamp(c.First, -g.History(), last); y <= last; y++ {
		line := g.Line(y)
		if !c.Join {
			line.Cells = trimmed(line.Cells, c.Styled)
		}
		out = g.appendCells(out, line.Cells, c.Styled)
		if !c.Join || !line.Wrapped || y == last {
			out = append(out, '\n')
		}
	}
	return string(out)
}

func (g *Grid) appendCells(out []byte, cells Cells, styled bool) []byte {
	var pen Style
	for _, c := range cells {
		if s := c.common(); styled && s != pen {
			out = s.AppendSGR(out)
			pen = s
		}
		out = g.table.AppendText(out, c)
	}
	if pen != (Style{}) {
		out = Style{}.AppendSGR(out)
	}
	return out
}

// trimmed leaves out the cells at the end that show nothing.
func trimmed(cells Cells, styled bool) Cells {
	const showOnBlanks = 1<<underline | 1<<reverse | 1<<struckOut
	for ; len(cells) > 0; cells = cells[:len(cells)-1] {
		c := cells[len(cells)-1]
		if c.Char != Blank && c.Char != ' ' || styled && (c.background != 0 || c.attributes&showOnBlanks != 0) {
			break
		}
	}
	return cells
}

// Run is a stretch of one row in one style.
type Run struct {
	Text                 string
	Bold, Faint, Reverse bool
	// Foreground and Background are equal for equal colours, and zero for the terminal's own.
	Foreground, Background uint32
}

// Runs returns a row, counted from zero, from left to right. A row off the screen has none.
func (g *Grid) Runs(y int) []Run {
	if y < 0 || y >= len(g.rows) {
		return nil
	}
	var runs []Run
	for line := g.rows[y].Cells; len(line) > 0; {
		var text []byte
		pen := line[0].common()
		for ; len(line) > 0 && line[0].common() == pen; line = line[1:] {
			text = g.table.AppendText(text, line[0])
		}
		has := func(attribute int) bool { return pen.attributes&(1<<attribute) != 0 }
		runs = append(runs, Run{
			Text: string(text), Bold: has(bold), Faint: has(faint), Reverse: has(reverse),
			Foreground: uint32(pen.foreground), Background: uint32(pen.background),
		})
	}
	return runs
}
