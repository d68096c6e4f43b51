package grid

import (
	"maps"
	"slices"
	"unicode/utf8"
)

// Table numbers what does not fit in a cell: characters of several runes, and links. The zero Table is empty.
type Table struct {
	texts   []string
	numbers map[string]uint16
	bytes   int
	// free holds the numbers that a sweep has taken back.
	free []uint16
	// refused counts the texts that found no room.
	refused int
}

// Past these limits marks and links are dropped. The longest emoji has 35 bytes.
const (
	maxTexts        = 1 << 14
	maxTableBytes   = 1 << 20
	maxClusterBytes = 64
	maxLinkBytes    = 2048
)

// number counts from 1, and is 0 when the table is full.
func (t *Table) number(text string) uint16 {
	if n, ok := t.numbers[text]; ok {
		return n
	}
	if len(t.numbers) == maxTexts || t.bytes+len(text) > maxTableBytes {
		t.refused++
		return 0
	}
	if t.numbers == nil {
		t.numbers = map[string]uint16{}
	}
	if len(t.free) == 0 {
		t.texts = append(t.texts, "")
		t.free = append(t.free, uint16(len(t.texts)))
	}
	n := t.free[len(t.free)-1]
	t.free = t.free[:len(t.free)-1]
	t.texts[n-1] = text
	t.numbers[text] = n
	t.bytes += len(text)
	return n
}

func (t *Table) clone() Table {
	return Table{texts: slices.Clone(t.texts), numbers: maps.Clone(t.numbers), bytes: t.bytes, free: slices.Clone(t.free)}
}

// Empty reports whether every cell that goes with the table is Plain.
func (t *Table) Empty() bool { return len(t.numbers) == 0 }

// AppendText writes a cell's text: a space for a blank, and nothing for a second half.
func (t *Table) AppendText(b []byte, c Cell) []byte {
	switch {
	case c.Char == SecondHalf:
		return b
	case c.Char == Blank:
		return append(b, ' ')
	case c.Char > firstCluster:
		return append(b, t.texts[c.Char-firstCluster-1]...)
	}
	return utf8.AppendRune(b, c.Char)
}

// Link returns the parameters and address of a cell's link as OSC 8 takes them, or nothing.
func (t *Table) Link(s Style) string {
	if s.link == 0 {
		return ""
	}
	return t.texts[s.link-1]
}

// Adopt renumbers cells that were copied from the owner of another table.
func (t *Table) Adopt(cells Cells, from *Table) {
	if from.Empty() {
		return
	}
	for x := range cells {
		c := &cells[x]
		if c.link != 0 {
			c.link = t.number(from.Link(c.Style))
		}
		if c.Char > firstCluster {
			text := from.texts[c.Char-firstCluster-1]
			c.Char = firstCluster + rune(t.number(text))
			if c.Char == firstCluster {
				c.Char, _ = utf8.DecodeRuneInString(text)
			}
		}
	}
}

// Same reports whether a cell looks like one that goes with another table.
func (t *Table) Same(c Cell, other *Table, d Cell) bool {
	if t.Link(c.Style) != other.Link(d.Style) {
		return false
	}
	c.link = 0
	d.link = 0
	if c.Char > firstCluster && d.Char > firstCluster {
		return c.Style == d.Style && t.texts[c.Char-firstCluster-1] == other.texts[d.Char-firstCluster-1]
	}
	return c == d
}

// number is the table's, after a sweep if that is full. A table that stays full gets one only now and then.
func (g *Grid) number(text string) uint16 {
	const refusalsPerSweep = 1024
	if n := g.table.number(text); n != 0 || g.table.refused%refusalsPerSweep != 1 {
		return n
	}
	g.sweep()
	n := g.table.number(text)
	if len(g.table.numbers) > maxTexts*3/4 || g.table.bytes > maxTableBytes*3/4 {
		g.table.refused = 1
	}
	return n
}

// sweep drops the texts that no cell has any more. The others keep their numbers, so it need not read the scrollback.
func (g *Grid) sweep() {
	t := &g.table
	used := make([]bool, len(t.texts)+1)
	used[g.link] = true
	mark := func(cells Cells) {
		for _, c := range cells {
			used[c.link] = true
			used[c.cluster()] = true
		}
	}
	for _, r := range slices.Concat(g.rows, g.main) {
		mark(r.Cells)
	}
	for i, b := range g.history.blocks {
		if i > 0 {
			for _, n := range b.texts {
				used[n] = true
			}
			continue
		}
		// The oldest block still lists the texts of lines that are forgotten.
		for n := g.history.oldest; n < b.end(); n++ {
			mark(unpack(b.line(n), nil).Cells)
		}
	}
	for text, n := range t.numbers {
		if !used[n] {
			delete(t.numbers, text)
			t.texts[n-1] = ""
			t.bytes -= len(text)
			t.free = append(t.free, n)
		}
	}
	t.refused = 0
}
