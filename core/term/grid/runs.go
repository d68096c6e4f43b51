package grid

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
